#include <algorithm>
#include <cstdlib>

#include <arrow/adapters/orc/adapter.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>

#include "core/arrow_status.h"
#include "core/library_folder.h"
#include "formats/columnar_file.h"

namespace edgemill {
namespace {

class OrcFile final : public GroupedFile {
 public:
  explicit OrcFile(const std::shared_ptr<arrow::io::RandomAccessFile>& file)
      : reader_(require(arrow::adapters::orc::ORCFileReader::Open(file, unpacking_pool()))),
        schema_(require(reader_->ReadSchema())) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  void select(const std::vector<int>& columns, std::int64_t block_bytes) override {
    columns_ = columns;
    total_rows = std::max(static_cast<double>(reader_->NumberOfRows()), 1.0);
    block_rows = rows_per_block(block_bytes, static_cast<double>(reader_->GetContentLength()) / total_rows,
                                columns.size());
  }

 private:
  std::optional<Group> next_group() override {
    if (next_stripe_ == reader_->NumberOfStripes()) return std::nullopt;
    const auto stripe = reader_->GetStripeInformation(next_stripe_++);
    Group group{.rows = stripe.num_rows};
    if (stripe.num_rows == 0) return group;
    for (const int index : columns_) {
      // The file has one position, so only this thread may open columns.
      require(reader_->Seek(stripe.first_row_id));
      group.columns.emplace_back([file = reader_, column = require(reader_->NextStripeReader(
                                                      block_rows, {index}))] { return column; });
    }
    return group;
  }

  std::shared_ptr<arrow::adapters::orc::ORCFileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<int> columns_;
  std::int64_t next_stripe_ = 0;
};

}  // namespace

std::unique_ptr<ColumnarFile> open_orc(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  // ORC's library reads zone files, which small containers lack. An installation has its own.
  [[maybe_unused]] static const bool has_zones =
      std::filesystem::exists("/usr/share/zoneinfo/GMT") ||
      setenv("TZDIR", (library_folder(open_orc) / "zoneinfo").c_str(), 0) == 0;
  return std::make_unique<OrcFile>(file);
}

}  // namespace edgemill
