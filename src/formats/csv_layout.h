// What the start of a delimited file says about the rest: its delimiter and its columns.
#pragma once

#include <string>
#include <vector>

#include "edgemill/job.h"
#include "formats/csv_scan.h"
#include "formats/csv_window.h"

namespace edgemill {

inline constexpr std::string_view likely_delimiters = ",;\t|";

struct CsvLayout {
  CsvDialect dialect;
  std::vector<std::string> names;  // distinct and not empty; none if the file has no rows at all
  std::size_t padded_width = 0;    // a row may have up to this many cells, if those past the names are empty
  std::string header_text;         // empty if the file has no header row
  std::int64_t header_line = 0;    // of the header, or else of the first row
  bool names_are_made_up = false;
  std::vector<std::string> notes;
};

// What becomes of a space after every delimiter. Only a draft may guess, since it writes the guess down: a
// load that did would change its mind, and its ids, as the file grows.
enum class Spaces { stay, join_delimiter };

// Moves the window to the first row. `expected` is as for Source::describe. Throws DataError for a header
// that cannot be read.
CsvLayout read_layout(CsvWindow& window, const SourceSpec& spec, const std::vector<std::string>& expected,
                      Spaces spaces = Spaces::stay);

// The option `delimiter: ...`, if the text has one of the usual delimiters other than the dialect's and,
// unless `width` is 0, that would give it so many cells. Otherwise nothing.
std::string other_delimiter(std::string_view text, const CsvDialect& dialect, std::size_t width);

}  // namespace edgemill
