// Finds where the rows of a JSON file start and end, without parsing them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text_input.h"

namespace edgemill {

struct JsonRecord {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::int64_t line = 0;
};

// Whole records, with json_padding bytes after the last.
class JsonChunk {
 public:
  // Each line that is not blank is a record.
  JsonChunk(std::string_view lines, std::int64_t first_line);
  JsonChunk(std::string_view text, std::vector<JsonRecord> records);

  // The first call splits the lines, so that the reading thread need not.
  const std::vector<JsonRecord>& records();
  std::string_view text(const JsonRecord& record) const { return {&bytes_[record.offset], record.length}; }

 private:
  std::string bytes_;
  std::vector<JsonRecord> records_;
  std::optional<std::int64_t> first_unsplit_line_;
};

class JsonCutter {
 public:
  // `wanted` names the columns in use, which tell whether a file's only object is a row or wraps the rows.
  JsonCutter(std::unique_ptr<TextInput> input, const std::vector<std::string>& wanted,
             bool arrays_can_be_rows);

  // About `bytes` of records. Throws DataError for a bracket that is never closed, or too long a record.
  std::optional<JsonChunk> next(std::size_t bytes);

  const std::string& name() const { return input_->name(); }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Extent {
    std::size_t length = 0;
    bool is_cut_off = false;  // by the start of the next record
  };

  std::string_view pending() const { return std::string_view(buffer_).substr(start_); }
  bool read_more();
  void advance(std::size_t count);
  std::size_t skip_blanks(std::size_t offset);
  void choose_layout(const std::vector<std::string>& wanted, bool arrays_can_be_rows);
  void enter_wrapper(std::size_t length, const std::vector<std::string>& wanted);
  std::optional<Extent> find_end(std::string_view text) const;
  Extent measure_record();
  bool seek_record();
  std::optional<JsonChunk> next_lines(std::size_t bytes);
  std::optional<JsonChunk> next_records(std::size_t bytes);
  [[noreturn]] void fail_unclosed(std::int64_t line) const;
  void check_length(std::size_t length) const;

  std::unique_ptr<TextInput> input_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t step_ = 4 << 10;
  bool input_ended_ = false;

  // Where pending() starts.
  std::int64_t line_ = 1;
  std::size_t column_ = 0;
  std::optional<std::int64_t> line_of_open_array_;

  char newline_ = '\n';
  bool is_lines_ = false;
  bool arrays_are_rows_ = false;
  std::vector<std::string> notes_;
};

}  // namespace edgemill
