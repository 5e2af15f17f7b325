// The unread part of a delimited file, and cutting whole records off it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

#include "formats/csv_scan.h"
#include "formats/text_input.h"

namespace edgemill {

// Whole records.
struct CsvChunk {
  std::shared_ptr<arrow::Buffer> owner;
  std::string_view text;
  std::int64_t first_line = 1;
};

// The input must outlive the window. A last line that has no line break is given one.
class CsvWindow {
 public:
  explicit CsvWindow(TextInput& input) : input_(input) {}

  const std::string& name() const { return input_.name(); }
  bool holds_text() const { return !unread_.empty(); }
  // The line on which the unread text starts.
  std::int64_t line() const { return line_; }

  // The next `size` bytes, or fewer at the end of the input. They are valid until the next call.
  std::string_view peek(std::size_t size);
  // Moves past bytes that have been peeked at and that end with a line break.
  void skip(std::size_t size);
  // Moves past one line, whatever its quotes. False at the end of the input.
  bool skip_line();

  // At least one record and about `size` bytes, or nothing at the end. Throws DataError for an unclosed quote
  // or an overlong record, once the records before it have been taken.
  std::optional<CsvChunk> take_records(const CsvDialect& dialect, std::size_t size);

 private:
  void fill(std::size_t size);
  void advance(std::size_t size, std::int64_t lines);
  [[noreturn]] void fail(std::string_view text, const CsvCut& cut) const;

  TextInput& input_;
  std::shared_ptr<arrow::Buffer> buffer_;  // never written again once filled, since chunks share it
  std::string_view unread_;
  bool ended_ = false;
  bool after_return_ = false;  // so an LF that comes next is the rest of a CRLF
  std::int64_t line_ = 1;
};

}  // namespace edgemill
