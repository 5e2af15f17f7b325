// Rows from JSON: one object on each line, objects in sequence, or arrays of objects; docs/files.md has the
// rules. With a `header`, a row may also be an array, whose items it names.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/convert.h"
#include "core/source.h"
#include "formats/json_tree.h"
#include "formats/text_input.h"

namespace edgemill {

std::unique_ptr<BlockReader> read_json(std::unique_ptr<TextInput> input,
                                       const std::vector<std::string>& header, const Converter& converter,
                                       const ReadRequest& request);

// The first rows of a source, which may come from several files.
class JsonSample {
 public:
  // `expected` is as for Source::describe.
  JsonSample(std::vector<std::string> header, std::vector<std::string> expected)
      : header_(std::move(header)), expected_(std::move(expected)) {}

  void add(std::unique_ptr<TextInput> input);
  bool has_rows() const { return !rows_.empty(); }
  bool is_full() const;
  // Throws DataError if the files hold text, but no row that can be read.
  SourceDescription describe(const Converter& converter) const;

 private:
  std::vector<std::string> header_;
  std::vector<std::string> expected_;
  std::string last_file_;
  JsonTree tree_;
  std::vector<JsonIndex> rows_;
  std::size_t files_ = 0;
  std::size_t bytes_ = 0;
  std::optional<Problem> first_fault_;
  std::vector<std::string> notes_;
};

}  // namespace edgemill
