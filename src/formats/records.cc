// The records are joined into one text for the usual reader. If its rows are not those records, as where a
// quote is left open, each half is tried alone.
#include "formats/records.h"

#include <arrow/api.h>
#include <nlohmann/json.hpp>

#include "core/arrow_status.h"
#include "formats/csv.h"
#include "formats/json.h"
#include "formats/lines.h"

namespace edgemill {
namespace {

// It counts as growing, which makes each line of JSON a record and keeps an open quote from being an error.
class JoinedInput final : public TextInput {
 public:
  explicit JoinedInput(std::string_view text) : rest_(text) {}

  const std::string& name() const override { return name_; }
  bool is_growing() const override { return true; }
  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string name_;
  std::string_view rest_;
};

class RecordRows final : public Rows {
 public:
  RecordRows(std::vector<Problem> records, std::string layout, SourceSpec spec, ReadRequest request)
      : records_(std::move(records)),
        layout_(std::move(layout)),
        spec_(std::move(spec)),
        request_(std::move(request)),
        is_json_(layout_ == json_layout || layout_ == columnar_layout),
        pieces_(request_.columns.size()) {
    if (layout_ == columnar_layout) spec_.spelling.blob_format = "base64";
    if (!is_json_) {
      const auto parts = nlohmann::json::parse(layout_);
      spec_.delimiter = parts.at("delimiter");
      spec_.header = parts.at("names");
      spec_.skip_lines = 0;
    }
    // Empty records are set apart first, as a topic may have many and halving finds them slowly.
    for (std::span<const Problem> rest = records_; !rest.empty();) {
      const auto empty =
          std::ranges::find_if(rest, [](const Problem& record) { return record.text.empty(); });
      const auto some = rest.first(std::max<std::size_t>(empty - rest.begin(), 1));
      decode(some);
      rest = rest.subspan(some.size());
    }
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      columns.push_back(require(pieces_[i].empty() ? arrow::MakeEmptyArray(request_.columns[i].type)
                                                   : arrow::Concatenate(pieces_[i])));
    }
    pieces_.clear();
  }

  Problem locate(std::int64_t row, int request) override {
    Problem problem = records_[row];
    if (request >= 0) problem.column_name = request_.columns[request].name;
    return problem;
  }

  std::string layout() const override { return layout_; }

 private:
  // A line break means nothing between JSON's values and is a mistake inside them. So is a tab.
  std::string as_line(std::string text) const {
    while (text.ends_with('\n') || text.ends_with('\r')) text.pop_back();
    if (!is_json_) return text;
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, '\t');
    text.erase(text.find_last_not_of(" \t") + 1);
    return text.erase(0, text.find_first_not_of(" \t"));
  }

  std::unique_ptr<Rows> read(std::span<const Problem> records) {
    std::string text;
    for (const Problem& record : records) text += as_line(record.text) + '\n';
    request_.block_bytes = std::ssize(text) + 1;
    auto input = std::make_unique<JoinedInput>(text);
    const auto reader =
        is_json_ ? read_json(std::move(input), spec_.header, Converter(spec_.spelling), request_)
                 : (spec_.format == "lines" ? read_lines : read_csv)(std::move(input), spec_, request_);
    const auto block = reader->next();
    auto rows = block ? block->decode() : nullptr;
    if (!rows || rows->count != std::ssize(records)) return nullptr;
    for (std::int64_t row = 0; row < rows->count; ++row) {
      if (rows->locate(row, -1).text != as_line(records[row].text)) return nullptr;
    }
    return rows;
  }

  void decode(std::span<const Problem> records) {
    RowFault fault{
        .row = count, .what = "this is not one whole row", .fix = "check its quotes and line breaks"};
    std::unique_ptr<Rows> rows;
    try {
      if (records[0].text.empty()) {
        fault = {.row = count, .what = "this has no value, as a tombstone has none"};
      } else {
        rows = read(records);
      }
    } catch (const DataError& error) {
      std::tie(fault.what, fault.fix) = std::tie(error.problems()[0].what, error.problems()[0].fix);
    }
    if (!rows && records.size() > 1) {
      decode(records.first(records.size() / 2));
      return decode(records.subspan(records.size() / 2));
    }
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      pieces_[i].push_back(rows ? rows->columns[i]
                                : require(arrow::MakeArrayOfNull(request_.columns[i].type, 1)));
    }
    if (rows && unrequested.empty()) unrequested = rows->unrequested;
    if (!rows) faults.push_back(std::move(fault));
    for (std::size_t i = 0; rows && i < rows->faults.size(); ++i)
      faults.emplace_back(std::move(rows->faults[i])).row += count;
    count += std::ssize(records);
  }

  std::vector<Problem> records_;
  std::string layout_;
  SourceSpec spec_;
  ReadRequest request_;
  bool is_json_;
  std::vector<arrow::ArrayVector> pieces_;  // by request
};

}  // namespace

std::string delimited_layout(const std::string& delimiter, const std::vector<std::string>& names) {
  return nlohmann::json({{"delimiter", delimiter}, {"names", names}})
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::unique_ptr<Rows> decode_records(std::vector<Problem> records, const std::string& layout,
                                     const SourceSpec& spec, const ReadRequest& request) {
  return std::make_unique<RecordRows>(std::move(records), layout, spec, request);
}

}  // namespace edgemill
