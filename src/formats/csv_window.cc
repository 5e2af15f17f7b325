#include "formats/csv_window.h"

#include <algorithm>
#include <utility>

#include <arrow/buffer.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "formats/csv_records.h"

namespace edgemill {
namespace {

// The longest record, with its line break.
constexpr std::size_t largest_peek = max_record_bytes + 1;

std::string_view line_around(std::string_view text, std::size_t position) {
  constexpr std::size_t longest_shown = 1000;
  text.remove_prefix(text.find_last_of("\r\n", position) + 1);
  text = text.substr(0, longest_shown);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

void CsvWindow::fill(std::size_t size) {
  if (ended_ || unread_.size() >= size) return;
  // Arrow's allocator hands back the pages of earlier blocks, which spares the faults of fresh ones.
  std::shared_ptr<arrow::Buffer> larger = require(arrow::AllocateBuffer(static_cast<std::int64_t>(size)));
  char* const begin = larger->mutable_data_as<char>();
  char* end = std::ranges::copy(unread_, begin).out;
  end += input_.read({end, begin + size});
  ended_ = end != begin + size && !input_.is_growing();
  if (ended_ && end != begin && end[-1] != '\n' && end[-1] != '\r') *end++ = '\n';
  unread_ = {begin, end};
  buffer_ = std::move(larger);
}

std::string_view CsvWindow::peek(std::size_t size) {
  if (std::exchange(after_return_, false)) {
    fill(size + 1);
    if (unread_.starts_with('\n')) unread_.remove_prefix(1);
  }
  fill(size);
  return unread_.substr(0, size);
}

void CsvWindow::advance(std::size_t size, std::int64_t lines) {
  after_return_ = unread_.substr(0, size).ends_with('\r');
  unread_.remove_prefix(size);
  line_ += lines;
}

void CsvWindow::skip(std::size_t size) { advance(size, count_lines(unread_.substr(0, size))); }

bool CsvWindow::skip_line() {
  for (std::size_t size = 256;; size = std::min(2 * size, largest_peek)) {
    const std::string_view text = peek(size);
    if (text.empty()) return false;
    if (const std::size_t end = text.find_first_of("\r\n"); end != std::string_view::npos) {
      skip(end + 1);
      return true;
    }
    if (size == largest_peek) fail(text, {});
  }
}

std::optional<CsvChunk> CsvWindow::take_records(const CsvDialect& dialect, std::size_t size) {
  for (size = std::clamp<std::size_t>(size, 1, largest_peek);; size = std::min(2 * size, largest_peek)) {
    const std::string_view text = peek(size);
    if (text.empty()) return std::nullopt;
    const CsvCut cut = cut_csv(text, dialect);
    if (cut.size > 0) {
      CsvChunk chunk{buffer_, text.substr(0, cut.size), line_};
      advance(cut.size, cut.lines);
      return chunk;
    }
    // What looks like text after a quote may be the start of a delimiter that was cut short.
    const bool ran_away = cut.runaway_end && *cut.runaway_end + dialect.delimiter.size() <= text.size();
    if (!ran_away && text.size() < size && input_.is_growing()) return std::nullopt;
    if (ran_away || text.size() < size || size == largest_peek) fail(text, cut);
  }
}

void CsvWindow::fail(std::string_view text, const CsvCut& cut) const {
  const std::size_t at = cut.open_quote.value_or(0);
  const auto line_of = [&](std::size_t position) { return line_ + count_lines(text.substr(0, position)); };
  Problem problem{
      .file = name(),
      .line = line_of(at),
      .what = "the quote that opens a cell here is never closed",
      .text = std::string(line_around(text, at)),
      .fix = R"(close it, doubling any quote inside the cell; if quotes are plain text in this file, )"
             R"(add quote: "" to the source)"};
  const std::int64_t limit_mib = max_record_bytes >> 20;
  if (cut.runaway_end) {
    problem.what +=
        fmt::format(": the next lone quote, on line {}, has text after it", line_of(*cut.runaway_end));
  } else if (!cut.open_quote) {
    problem.what = fmt::format("this row is longer than {} MiB", limit_mib);
    problem.fix = "check that the file is delimited text, and the source's format and encoding";
  } else if (text.size() == largest_peek) {
    problem.what = fmt::format("the quote that opens a cell here is not closed within {} MiB", limit_mib);
  }
  throw DataError(std::move(problem));
}

}  // namespace edgemill
