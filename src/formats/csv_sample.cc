#include "formats/csv_sample.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "core/names.h"
#include "core/parse_number.h"
#include "formats/csv_records.h"
#include "formats/text_input.h"

namespace edgemill {
namespace {

constexpr std::size_t most_rows = 100;
constexpr std::size_t most_title_rows = 30;

using SampleRows = std::span<const SampleRow>;

enum class Kind { empty, word, year, number, time };

Kind kind_of(std::string_view cell) {
  if (cell.empty()) return Kind::empty;
  take(cell, "-");
  if (cell.empty() || !is_digit(cell[0])) return Kind::word;
  int year = 0;
  if (cell.size() == 4 && parse_number(cell, year) == Parsed::ok && year >= 1800 && year < 2100)
    return Kind::year;
  if (cell.find_first_not_of("0123456789.,") == std::string_view::npos) return Kind::number;
  return cell.find_first_not_of("0123456789.,-+/: TZ") == std::string_view::npos ? Kind::time : Kind::word;
}

// Whether the first row has a number or a time, and each of its cells is of a kind that the column also has
// below it. So years or dates that head columns of amounts are names.
bool starts_with_data(SampleRows rows) {
  const std::vector<std::string>& cells = rows.front().cells;
  const auto is_word = [](const std::string& cell) { return kind_of(cell) == Kind::word; };
  const auto word_count = static_cast<std::size_t>(std::ranges::count_if(cells, is_word));
  // An empty corner is the mark of a table with row names.
  if (word_count == rows.front().filled || cells.front().empty()) return false;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    std::set<Kind> below;
    for (const SampleRow& row : rows.subspan(1)) {
      if (row.cells.size() == cells.size()) below.insert(kind_of(row.cells[column]));
    }
    below.erase(Kind::empty);
    if (below.contains(Kind::year)) below.insert(Kind::number);
    if (below.contains(Kind::number) && word_count == 0) below.insert(Kind::year);
    const Kind kind = kind_of(cells[column]);
    if (kind != Kind::empty && !below.contains(kind) && (!below.empty() || kind == Kind::year)) return false;
  }
  return true;
}

std::size_t count_agreeing(SampleRows rows) {
  const SampleRow& header = rows.front();
  return std::ranges::count_if(rows, [&](const SampleRow& row) {
    return !row.has_text_after_quote && row.cells.size() >= header.used && row.used <= header.cells.size();
  });
}

std::size_t count_matches(const SampleRow& row, const std::set<std::string>& folded_names) {
  std::set<std::string> found;
  for (const std::string& cell : row.cells) {
    if (std::string name = fold_name(cell); folded_names.contains(name)) found.insert(std::move(name));
  }
  return found.size();
}

// Whether the rows above a row that the job's names show to be the header can be dropped.
bool is_title_of(SampleRows rows, std::size_t header) {
  const auto is_sparse = [&](const SampleRow& row) {
    return row.filled < rows[header].filled || row.cells.size() != rows[header].cells.size();
  };
  return rows[header].follows_gap || std::ranges::all_of(rows.first(header), is_sparse);
}

// Whether the first row has distinct words that do not come back in their columns.
bool starts_with_names(SampleRows rows) {
  const SampleRow& header = rows.front();
  if (header.filled < 2) return false;
  for (std::size_t column = 0; column < header.used; ++column) {
    const std::string& name = header.cells[column];
    const auto repeats = [&](const SampleRow& row) {
      return column < row.cells.size() && row.cells[column] == name && row.text != header.text;
    };
    if (kind_of(name) == Kind::number || (!name.empty() && std::ranges::any_of(rows, repeats))) return false;
  }
  return true;
}

// With no names to go by, a title is a run of rows that are clearly narrower than the table below them.
std::size_t find_header_by_shape(SampleRows rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const SampleRow& row : rows.subspan(rows.size() / 2)) ++counts[row.used];
  // Rows may end in nulls, so the table is as wide as the widest common row.
  std::size_t width = 0;
  for (const auto& [used, count] : counts) {
    if (8 * count >= rows.size()) width = used;
  }
  const std::size_t limit = std::min(rows.size(), most_title_rows + 1);
  const auto is_narrow = [&](std::size_t i) {
    const bool is_set_apart = i + 1 < rows.size() && rows[i + 1].follows_gap && rows[i].cells.size() < width;
    return (rows[i].used == 1 && width > 1) || rows[i].used + 2 <= width || is_set_apart;
  };
  std::size_t header = 0;
  while (header < limit && is_narrow(header)) ++header;
  if (header == 0 || header == limit) return 0;
  const SampleRows table = rows.subspan(header);
  const std::size_t agreeing = count_agreeing(table);
  if (agreeing < 2 || 2 * agreeing <= table.size()) return 0;
  return starts_with_data(table) || starts_with_names(table) ? header : 0;
}

}  // namespace

std::vector<SampleRow> sample_rows(std::string_view text, const CsvDialect& dialect) {
  CsvTokens tokens;
  const CsvRecords records(text, dialect, tokens);
  std::vector<SampleRow> rows;
  for (std::int32_t record = 0; record < records.count() && rows.size() < most_rows; ++record) {
    if (records.is_no_row(record)) continue;
    SampleRow row{.text = records.text(record)};
    if (!rows.empty()) row.follows_gap = count_lines({rows.back().text.end(), row.text.begin()}) > 1;
    const auto stray = std::ranges::lower_bound(tokens.after_quotes, row.text.data() - text.data());
    row.has_text_after_quote = stray != tokens.after_quotes.end() && text.begin() + *stray < row.text.end();
    const std::int32_t first = records.first_cell(record);
    const std::int32_t width = std::min(records.width(record), static_cast<std::int32_t>(max_columns) + 1);
    for (std::int32_t cell = first; cell < first + width; ++cell) {
      std::string store;
      const std::string_view raw = records.raw_cell(cell);
      const bool is_quoted = records.is_quoted(raw);
      const std::string& value =
          row.cells.emplace_back(trim_blanks(is_quoted ? records.unquote(raw, store) : raw));
      if (value.empty()) continue;
      row.has_padded_cell |= !is_quoted && value.size() < raw.size();
      ++row.filled;
      row.used = row.cells.size();
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

HeaderGuess guess_header(const std::vector<SampleRow>& rows, const std::vector<std::string>& expected,
                         bool may_have_title) {
  std::set<std::string> names;
  for (const std::string& name : expected) names.insert(fold_name(name));
  HeaderGuess guess;
  for (std::size_t i = 0; i < std::min(rows.size(), may_have_title ? most_title_rows + 1 : 1); ++i) {
    const std::size_t matches = count_matches(rows[i], names);
    if (matches <= guess.matches) continue;
    const bool has_title = i == 0 || is_title_of(rows, i);
    // One name that turns up among data is most likely a value.
    if (!has_title && matches < std::min<std::size_t>(2, rows[i].filled)) continue;
    guess = {.row = i, .matches = matches, .below_data = !has_title};
  }
  if (guess.matches == 0) {
    guess.row = may_have_title ? find_header_by_shape(rows) : 0;
    guess.is_data = starts_with_data(SampleRows(rows).subspan(guess.row));
  }
  guess.agreeing = count_agreeing(SampleRows(rows).subspan(guess.row));
  return guess;
}

}  // namespace edgemill
