#include "formats/csv_layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include <fmt/format.h>
#include <simdjson.h>

#include "core/names.h"
#include "core/parse.h"
#include "formats/csv_records.h"
#include "formats/csv_sample.h"

namespace edgemill {
namespace {

constexpr std::size_t sample_bytes = 64 << 10;

// UTF-16 and UTF-32 text is full of NULs. A stray one costs nothing.
void reject_wide_text(CsvWindow& window) {
  const std::string_view start = window.peek(sample_bytes).substr(0, 512);
  const auto nuls = static_cast<std::size_t>(std::ranges::count(start, '\0'));
  if (nuls < 2 || nuls * 5 < start.size()) return;
  const bool is_big_endian = start.find('\0') % 2 == 0;
  throw DataError(
      Problem{.file = window.name(),
              .line = 1,
              .what = "the text is full of NUL bytes, as UTF-16 is",
              .fix = fmt::format("add encoding: UTF-16{} to the source", is_big_endian ? "BE" : "LE")});
}

// The delimiter in a first line such as `sep=;`, which Excel reads and some programs write for it.
std::optional<char> read_separator_line(CsvWindow& window) {
  std::string_view line = window.peek(256);
  line = line.substr(0, line.find_first_of("\r\n"));
  const bool is_quoted = take(line, "\"");
  if (!(take(line, "sep=") || take(line, "SEP=")) || line.empty()) return std::nullopt;
  const char delimiter = line.front();
  line.remove_prefix(1);
  if (is_quoted && !take(line, "\"")) return std::nullopt;
  const bool is_usable = static_cast<signed char>(delimiter) > 0 && delimiter != '"';
  return is_usable && line.find_first_not_of(delimiter) == line.npos ? std::optional(delimiter)
                                                                     : std::nullopt;
}

// One way to read the sample.
struct Reading {
  CsvDialect dialect;
  std::vector<SampleRow> rows;
  HeaderGuess header;

  auto rank() const {
    const std::size_t width = rows.empty() ? 0 : rows[header.row].cells.size();
    const bool is_table = width > 1 && !rows[header.row].has_text_after_quote;
    // A delimiter that does not split the header earns nothing by leaving the rows whole as well.
    return std::tuple(header.matches, is_table, is_table ? header.agreeing : 0, width);
  }
};

class LayoutReader {
 public:
  LayoutReader(CsvWindow& window, const SourceSpec& spec, const std::vector<std::string>& expected,
               Spaces spaces)
      : window_(window), spec_(spec), expected_(expected), spaces_(spaces) {}

  CsvLayout read() {
    reject_wide_text(window_);
    const std::optional<char> stated = read_separator_line(window_);
    for (int left = std::max(spec_.skip_lines.value_or(0), stated ? 1 : 0); left > 0 && window_.skip_line();)
      --left;

    const std::string usual = spec_.format == "tsv" ? "\t" : ",";
    std::vector<std::string> delimiters = {!spec_.delimiter.empty() ? spec_.delimiter
                                           : stated                 ? std::string{*stated}
                                                                    : usual};
    for (const char other : likely_delimiters) {
      const bool is_taken =
          other == usual[0] || spec_.quote == std::string{other} || spec_.comment.starts_with(other);
      if (spec_.delimiter.empty() && !stated && !is_taken) delimiters.push_back({other});
    }
    Reading reading = best_reading(delimiters);
    if (spec_.delimiter.empty()) heed_spaced_delimiters(reading);
    layout_.dialect = reading.dialect;
    if (spec_.delimiter.empty() && reading.dialect.delimiter != usual) {
      note(fmt::format("cells are separated by {}", quote(reading.dialect.delimiter)));
    }
    layout_.names = spec_.header;
    if (!reading.rows.empty()) read_columns(reading);
    layout_.padded_width = std::max(layout_.padded_width, layout_.names.size());
    return std::move(layout_);
  }

 private:
  Reading read_with(const std::string& delimiter) const {
    Reading reading{.dialect = {.delimiter = delimiter, .comment = spec_.comment}};
    if (spec_.quote)
      reading.dialect.quote = spec_.quote->empty() ? std::nullopt : std::optional(spec_.quote->front());
    reading.rows = sample_rows(sample_, reading.dialect);
    if (reading.rows.empty()) return reading;
    if (spec_.header.empty() && !spec_.has_header) {
      reading.header.is_data = true;
    } else if (spec_.header.empty()) {
      reading.header = guess_header(reading.rows, expected_, !spec_.skip_lines);
    } else {
      // The declared names are met by rows with a cell for each.
      reading.header.matches = std::ranges::count_if(reading.rows, [&](const SampleRow& row) {
        return row.cells.size() >= spec_.header.size() && row.used <= spec_.header.size();
      });
    }
    return reading;
  }

  // The first delimiter wins a tie.
  Reading best_reading(const std::vector<std::string>& delimiters) {
    constexpr std::size_t enough_rows = 4;
    for (std::size_t size = sample_bytes;; size *= 4) {
      sample_ = window_.peek(size);
      Reading best = read_with(delimiters.front());
      // A declared header of one column leaves nothing to separate.
      for (std::size_t i = 1; i < delimiters.size() && spec_.header.size() != 1; ++i) {
        Reading other = read_with(delimiters[i]);
        const bool has_evidence = spec_.header.empty() ? std::get<1>(other.rank()) : other.header.matches > 0;
        if (has_evidence && other.rank() > best.rank()) best = std::move(other);
      }
      // Each reading of a large sample takes several times its size.
      const std::size_t wanted_rows = size < 4 << 20 ? enough_rows : 1;
      if (best.rows.size() >= wanted_rows || sample_.size() < size || size >= max_record_bytes) return best;
    }
  }

  // For a file typed as `a, b, c`. Kept as text, the spaces would stop the ids in later columns from
  // matching.
  void heed_spaced_delimiters(Reading& reading) {
    if (reading.rows.size() < reading.header.row + 2) return;
    const SampleRow& first = reading.rows[reading.header.row];
    if (!first.has_padded_cell) return;
    Reading spaced = read_with(reading.dialect.delimiter + ' ');
    const std::size_t width = spec_.header.empty() ? first.cells.size() : spec_.header.size();
    // A quote straight after a bare delimiter opens a cell, which the spaced one would cut apart.
    const std::string opening = reading.dialect.delimiter + reading.dialect.quote.value_or('\n');
    const auto is_cut = [&](const std::string& cell) { return cell.find(opening) != std::string::npos; };
    const auto fits = [&](const SampleRow& row) {
      return row.cells.size() == width && std::ranges::none_of(row.cells, is_cut);
    };
    const auto table = std::span(spaced.rows).subspan(spaced.header.row);
    if (width <= 1 || table.size() <= 1 || table[0].text != first.text || !std::ranges::all_of(table, fits))
      return;
    if (spaces_ == Spaces::join_delimiter) {
      reading = std::move(spaced);
      return;
    }
    has_noted_spaces_ = true;
    note(fmt::format("a space follows each delimiter and is kept as text; delimiter: {} drops it",
                     quote(spaced.dialect.delimiter)));
  }

  void read_columns(const Reading& reading) {
    const SampleRow& first = reading.rows[reading.header.row];
    layout_.header_line = line_of(first);
    bool has_header = !reading.header.is_data;
    if (!spec_.header.empty()) {
      has_header = std::ranges::equal(first.cells, spec_.header, {}, fold_name, fold_name);
      if (has_header) note(fmt::format("line {} repeats the declared header and is no row", line_of(first)));
    } else if (first.cells.size() > max_columns) {
      fail(first, fmt::format("there are more than {} columns", max_columns),
           "check the source's format and delimiter");
    } else if (has_header) {
      check_header(reading);
    } else if (reading.header.row > 0) {
      const bool has_comments = reading.rows.front().text.starts_with('#');
      fail(first, "the table seems to start here with no header, below lines that have fewer cells",
           fmt::format("add {} and header: [...] to the source, or name every column in the first line",
                       has_comments ? "comment: \"#\"" : fmt::format("skip_lines: {}", line_of(first) - 1)));
    }
    const auto rows = std::span(reading.rows).subspan(reading.header.row + (has_header ? 1 : 0));
    if (spec_.header.empty()) name_columns(first, has_header, rows);
    find_padding(spec_.header.empty() ? first.cells.size() : spec_.header.size(), rows);
    note_blanks(rows);
    if (!has_header) return;
    layout_.header_text = first.text;
    window_.skip(first.text.end() - sample_.begin() + 1);
  }

  void check_header(const Reading& reading) {
    const SampleRow& header = reading.rows[reading.header.row];
    if (!simdjson::validate_utf8(header.text) || header.text.find('\0') != std::string_view::npos) {
      fail(header, "the header is not UTF-8 text",
           "add the file's encoding to the source, such as encoding: windows-1252, GBK or UTF-16LE");
    }
    if (header.has_text_after_quote) {
      fail(header, "text follows a closing quote in the header",
           "check the source's delimiter, and double any quote inside a quoted name");
    }
    if (reading.header.below_data) {
      fail(header, "this looks like the header, but the lines above it look like rows",
           fmt::format("move the header to the top, or add skip_lines: {} to the source",
                       line_of(header) - 1));
    }
    if (reading.header.row > 0) {
      note(fmt::format("the header is on line {}; the title above it ({}) is skipped", line_of(header),
                       quote(reading.rows.front().text)));
    }
  }

  void name_columns(const SampleRow& first, bool is_header, std::span<const SampleRow> rows) {
    // Columns at the right that have no name and no values are padding.
    std::size_t width = std::max<std::size_t>(first.used, 1);
    for (const SampleRow& row : rows) {
      if (row.cells.size() == first.cells.size()) width = std::max(width, row.used);
    }
    if (!is_header) {
      width = first.cells.size();
      layout_.names_are_made_up = true;
      if (spec_.has_header)
        note(fmt::format(
            "line {} looks like a row, not a header, so the columns are named column1 to column{}; "
            "header: [...] names them",
            line_of(first), width));
    }
    const std::set<std::string> written(first.cells.begin(), first.cells.end());
    std::map<std::string, int> uses;
    for (std::size_t i = 0; i < width; ++i) {
      const std::string given = is_header ? first.cells[i] : "";
      const std::string stem = given.empty() ? fmt::format("column{}", i + 1) : given;
      std::string name;
      do {
        name = ++uses[stem] == 1 ? stem : fmt::format("{}_{}", stem, uses[stem]);
      } while (name != given && written.contains(name));
      if (is_header && name != given) {
        note(fmt::format("column {} {}, so it is called {}", i + 1,
                         given.empty() ? "has no name" : "repeats the name " + quote(given), quote(name)));
      }
      layout_.names.push_back(std::move(name));
    }
  }

  // Some programs end each row with a delimiter. In a single row, an extra cell is more likely an unquoted
  // delimiter that has shifted the values.
  void find_padding(std::size_t header_width, std::span<const SampleRow> rows) {
    layout_.padded_width = header_width;
    const auto is_padded = [&](const SampleRow& row) {
      return row.cells.size() > header_width && row.used <= layout_.names.size();
    };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(rows, is_padded));
    if (count < 2 || 2 * count <= rows.size()) return;
    layout_.padded_width = std::ranges::find_if(rows, is_padded)->cells.size();
    note("the empty cells at the end of each row are ignored");
  }

  void note_blanks(std::span<const SampleRow> rows) {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(rows, &SampleRow::has_padded_cell));
    if (has_noted_spaces_ || count == 0 || 2 * count < rows.size()) return;
    note(
        fmt::format("spaces around cells, as on line {}, stay in strings and ids; "
                    "rules: record.apply('su.trim') in a mapping drops them",
                    line_of(*std::ranges::find_if(rows, &SampleRow::has_padded_cell))));
  }

  std::int64_t line_of(const SampleRow& row) const {
    return window_.line() + count_lines({sample_.begin(), row.text.begin()});
  }

  void note(const std::string& text) {
    layout_.notes.push_back(fmt::format("{}: {}", printable(window_.name()), text));
  }

  [[noreturn]] void fail(const SampleRow& row, std::string what, std::string fix) const {
    throw DataError(Problem{.file = window_.name(),
                            .line = line_of(row),
                            .what = std::move(what),
                            .text = std::string(row.text),
                            .fix = std::move(fix)});
  }

  CsvWindow& window_;
  const SourceSpec& spec_;
  const std::vector<std::string>& expected_;
  Spaces spaces_;
  bool has_noted_spaces_ = false;
  std::string_view sample_;
  CsvLayout layout_;
};

}  // namespace

CsvLayout read_layout(CsvWindow& window, const SourceSpec& spec, const std::vector<std::string>& expected,
                      Spaces spaces) {
  return LayoutReader(window, spec, expected, spaces).read();
}

std::string other_delimiter(std::string_view text, const CsvDialect& dialect, std::size_t width) {
  for (const char other : std::string(likely_delimiters) + " :^~") {
    const auto cells = static_cast<std::size_t>(std::ranges::count(text, other)) + 1;
    if (dialect.delimiter != std::string{other} && cells > 1 && (width == 0 || cells == width)) {
      return "delimiter: " + quote({&other, 1});
    }
  }
  return "";
}

}  // namespace edgemill
