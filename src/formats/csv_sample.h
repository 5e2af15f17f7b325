// The first rows of a file under one delimiter, and which of them is the header.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv_scan.h"

namespace edgemill {

struct SampleRow {
  std::string_view text;
  std::vector<std::string> cells;  // unquoted, with no blanks around them; at most max_columns + 1
  std::size_t filled = 0;          // how many cells are not empty
  std::size_t used = 0;            // how many there are up to the last of those
  bool follows_gap = false;        // an empty row or a comment lies above it
  bool has_text_after_quote = false;
  bool has_padded_cell = false;  // blanks lie around an unquoted value
};

// The first rows that are whole, as views of the text.
std::vector<SampleRow> sample_rows(std::string_view text, const CsvDialect& dialect);

struct HeaderGuess {
  std::size_t row = 0;       // the rows above it are a title
  std::size_t matches = 0;   // how many expected names it has
  bool is_data = false;      // the file has no header, and `row` is where its table starts
  bool below_data = false;   // it has expected names, but the rows above it do not look like a title
  std::size_t agreeing = 0;  // how many rows from it on are as wide as it is
};

// There is at least one row. Unless `may_have_title`, only the first can be the header.
HeaderGuess guess_header(const std::vector<SampleRow>& rows, const std::vector<std::string>& expected,
                         bool may_have_title);

}  // namespace edgemill
