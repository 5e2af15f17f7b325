#include "formats/csv_records.h"

namespace edgemill {

CsvRecords::CsvRecords(std::string_view text, const CsvDialect& dialect, CsvTokens& tokens)
    : text_(text.data()),
      dialect_(&dialect),
      tokens_(&tokens),
      delimiter_excess_(dialect.delimiter.size() - 1),
      quote_(dialect.quote ? *dialect.quote : -1),
      delimiter_start_(dialect.delimiter[0]),
      comment_start_(dialect.comment.empty() ? ' ' : dialect.comment[0]) {
  tokenise_csv(text, dialect, tokens);
  ends_ = tokens.ends.data();
  first_cells_ = tokens.first_cells.data();
}

bool CsvRecords::is_no_row(std::int32_t record) const {
  if (!dialect_->comment.empty() && text(record).starts_with(dialect_->comment)) return true;
  // Old DOS programs end a file with Ctrl-Z.
  constexpr std::string_view blanks = " \t\x1A";
  for (std::int32_t cell = first_cell(record); cell < first_cell(record + 1); ++cell) {
    if (raw_cell(cell).find_first_not_of(blanks) != std::string_view::npos) return false;
  }
  return true;
}

std::string_view CsvRecords::undouble(std::string_view inner, std::string& store) const {
  const char quote = *dialect_->quote;
  std::size_t at = inner.find(quote);
  if (at == std::string_view::npos) return inner;
  const std::size_t start = store.size();
  for (; at != std::string_view::npos; at = inner.find(quote)) {
    store += inner.substr(0, at + 1);
    inner.remove_prefix(std::min(at + 2, inner.size()));
  }
  store += inner;
  return std::string_view(store).substr(start);
}

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  char before = 0;
  for (const char c : text) {
    lines += c == '\r' || (c == '\n' && before != '\r') ? 1 : 0;
    before = c;
  }
  return lines;
}

}  // namespace edgemill
