#pragma once

#include <memory>
#include <optional>

#include "connectors/files/unpacker.h"
#include "core/convert.h"
#include "formats/columnar.h"

namespace edgemill {

// How the files of one source are read.
struct FileOptions {
  SourceSpec spec;
  std::optional<FileFormat> format;
  Converter converter;
  std::optional<avro::Schema> avro_schema;
};

std::optional<ColumnarFormat> as_columnar(FileFormat format);
bool is_json(FileFormat format);
SourceSpec delimited_spec(SourceSpec spec, FileFormat format);

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

class FileSplit final : public Split {
 public:
  FileSplit(ListedFile file, std::shared_ptr<const FileOptions> options)
      : file_(std::move(file)), options_(std::move(options)) {}

  const ListedFile& file() const { return file_; }
  const std::string& name() const override { return file_.name; }
  const std::string& shown() const override { return file_.shown; }
  std::int64_t bytes() const override { return file_.bytes; }
  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override;
  std::string stamp() const override;
  bool is_settled() const override { return file_.is_settled; }
  bool is_present() const override;
  bool can_grow() const override;

 private:
  ListedFile file_;
  std::shared_ptr<const FileOptions> options_;
};

}  // namespace edgemill
