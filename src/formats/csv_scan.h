// Finds where the records and cells of delimited text end, with vector instructions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace edgemill {

// The options have passed check_csv_options().
struct CsvDialect {
  std::string delimiter = ",";
  std::optional<char> quote = '"';
  std::string comment;
};

// How much of a text is whole records. A record ends at any CR or LF outside quotes, so a CRLF also ends an
// empty one.
struct CsvCut {
  std::size_t size = 0;
  std::int64_t lines = 0;  // line breaks in those records, a CRLF being one
  // Where a quoted cell opens that is still open at the end of the text, or that ran away.
  std::optional<std::size_t> open_quote;
  // Where text follows the closing quote of a cell of several lines. That quote most likely opens a later
  // cell, so the scan stops there.
  std::optional<std::size_t> runaway_end;
};

// The vectors only ever grow, so that they can be reused without clearing.
struct CsvTokens {
  // Cell i starts after ends[i], and ends[i + 1] is the last byte of its delimiter, or its line break.
  // ends[0] is -1. A comment line is one cell.
  std::vector<std::int32_t> ends;
  // Record r has the cells from first_cells[r] up to first_cells[r + 1].
  std::vector<std::int32_t> first_cells;
  std::int32_t record_count = 0;
  std::vector<std::int32_t> after_quotes;  // where text follows a closing quote, ascending
  bool has_quoted_cells = false;
  bool has_doubled_quotes = false;
};

// For both, the text starts with a record and is shorter than 2 GiB.
CsvCut cut_csv(std::string_view text, const CsvDialect& dialect);
void tokenise_csv(std::string_view text, const CsvDialect& dialect, CsvTokens& tokens);

}  // namespace edgemill
