// The records and cells of a tokenised text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/csv_scan.h"

namespace edgemill {

// A view: the text, the dialect and the tokens must outlive it. Cells are numbered through the whole text.
class CsvRecords {
 public:
  CsvRecords(std::string_view text, const CsvDialect& dialect, CsvTokens& tokens);

  std::int32_t count() const { return tokens_->record_count; }
  std::int32_t first_cell(std::int32_t record) const { return first_cells_[record]; }
  std::int32_t width(std::int32_t record) const { return first_cells_[record + 1] - first_cells_[record]; }

  // Without its line break.
  std::string_view text(std::int32_t record) const {
    return {text_ + ends_[first_cells_[record]] + 1, text_ + ends_[first_cells_[record + 1]]};
  }

  // As it was written, with any quotes.
  std::string_view raw_cell(std::int32_t cell) const {
    const char* end = text_ + ends_[cell + 1];
    if (delimiter_excess_ != 0 && *end != '\n' && *end != '\r') end -= delimiter_excess_;
    return {text_ + ends_[cell] + 1, end};
  }

  bool is_quoted(std::string_view raw) const {
    return raw.size() >= 2 && static_cast<unsigned char>(raw.front()) == quote_;
  }

  // The text of a quoted cell. If it has doubled quotes, it is a view of what this appends to `store`.
  std::string_view unquote(std::string_view raw, std::string& store) const {
    const std::string_view inner(raw.data() + 1, raw.size() - 2);
    return tokens_->has_doubled_quotes ? undouble(inner, store) : inner;
  }

  // Whether the record is a comment, or has nothing but blanks and delimiters.
  bool is_no_row(std::int32_t record) const;
  // A cheap test that is true wherever is_no_row() is.
  bool may_be_no_row(std::string_view record_text) const {
    if (record_text.empty()) return true;
    const char first = record_text.front();
    return static_cast<unsigned char>(first) <= ' ' || first == delimiter_start_ || first == comment_start_;
  }

 private:
  std::string_view undouble(std::string_view inner, std::string& store) const;

  const char* text_;
  const CsvDialect* dialect_;
  const CsvTokens* tokens_;
  const std::int32_t* ends_;
  const std::int32_t* first_cells_;
  std::size_t delimiter_excess_;
  int quote_;
  char delimiter_start_;
  char comment_start_;
};

// The line breaks in a text, a CRLF being one.
std::int64_t count_lines(std::string_view text);

}  // namespace edgemill
