// The first record decides the layout. If it fills exactly one line, the file is cut at line breaks.
// Otherwise brackets are followed, and a record that lacks its closing bracket ends where a "{" that no valid
// JSON could have there starts a line, so that it costs only itself.
#include "formats/json_records.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/names.h"
#include "formats/json_tree.h"
#include "formats/json_wrapper.h"

namespace edgemill {
namespace {

constexpr auto not_found = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";

std::string padded(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() + json_padding);
  return std::move(bytes.append(text).append(json_padding, ' '));
}

// The closing quote of the string that opens at `quote`, or the character before the line break that ends it
// too soon; past the text if there is neither.
std::size_t end_of_string(std::string_view text, std::size_t quote, char newline) {
  std::size_t i = quote + 1;
  for (; i < text.size() && text[i] != '"'; ++i) {
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    if (text[i] == newline) return i - 1;
  }
  return i;
}

}  // namespace

JsonChunk::JsonChunk(std::string_view lines, std::int64_t first_line)
    : bytes_(padded(lines)), first_unsplit_line_(first_line) {}

JsonChunk::JsonChunk(std::string_view text, std::vector<JsonRecord> records)
    : bytes_(padded(text)), records_(std::move(records)) {}

const std::vector<JsonRecord>& JsonChunk::records() {
  if (!first_unsplit_line_) return records_;
  const std::string_view all(bytes_.data(), bytes_.size() - json_padding);
  std::int64_t line = *std::exchange(first_unsplit_line_, std::nullopt);
  for (std::size_t start = 0; start < all.size(); ++line) {
    const std::size_t end = std::min(all.find('\n', start), all.size());
    std::string_view text = all.substr(start, end - start);
    while (text.ends_with('\r')) text.remove_suffix(1);
    // Joining files leaves their byte order marks at the start of lines.
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    if (!trim_json(text).empty()) {
      records_.push_back({static_cast<std::size_t>(text.data() - all.data()), text.size(), line});
    }
    start = end + 1;
  }
  return records_;
}

JsonCutter::JsonCutter(std::unique_ptr<TextInput> input, const std::vector<std::string>& wanted,
                       bool arrays_can_be_rows)
    : input_(std::move(input)) {
  read_more();
  if (buffer_.find('\n') == not_found && buffer_.find('\r') < buffer_.size() - 1) newline_ = '\r';
  advance(skip_blanks(0));
  is_lines_ = input_->is_growing();
  if (!pending().empty() && !is_lines_) choose_layout(wanted, arrays_can_be_rows);
}

bool JsonCutter::read_more() {
  if (input_ended_) return false;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  // At least doubling keeps the rescans of one long record linear.
  step_ = std::min<std::size_t>(step_ * 2, 1 << 20);
  const std::size_t wanted = std::max(step_, kept);
  buffer_.resize(kept + wanted);
  const std::size_t count = input_->read(std::span(buffer_).subspan(kept));
  buffer_.resize(kept + count);
  input_ended_ = count < wanted && !input_->is_growing();
  return count > 0;
}

void JsonCutter::advance(std::size_t count) {
  const std::string_view passed = pending().substr(0, count);
  column_ += count;
  for (auto i = passed.find(newline_); i != not_found; i = passed.find(newline_, i + 1)) {
    ++line_;
    column_ = count - i - 1;
  }
  start_ += count;
}

// The offset in pending() of the first mark from `offset` on, or its size at the end of the input.
std::size_t JsonCutter::skip_blanks(std::size_t offset) {
  while (pending().find_first_not_of(blanks, offset) == not_found) {
    check_length(pending().size() - offset);
    if (!read_more()) return pending().size();
  }
  return pending().find_first_not_of(blanks, offset);
}

void JsonCutter::choose_layout(const std::vector<std::string>& wanted, bool arrays_can_be_rows) {
  if (pending().front() == '[') {
    const std::size_t second = skip_blanks(1);
    arrays_are_rows_ = arrays_can_be_rows && pending().find_first_of("[{]", second) != second;
    if (!arrays_are_rows_) return;
  } else if (pending().front() != '{') {
    // A stray line, such as a title, may stand above any layout, and following brackets reads them all.
    return;
  }
  const Extent first = measure_record();
  const std::size_t second = skip_blanks(first.length);
  if (second == pending().size()) return enter_wrapper(first.length, wanted);
  const std::string_view text = pending().substr(0, second);
  const std::size_t line_end = text.find('\n');
  // A line that was cut short may have taken the next for its last value.
  is_lines_ =
      line_end != not_found &&
      (first.is_cut_off ? text.substr(line_end).starts_with("\n{") || trim_json(text.substr(line_end)).empty()
                        : line_end >= first.length && pending()[second] != ',');
}

void JsonCutter::enter_wrapper(std::size_t length, const std::vector<std::string>& wanted) {
  if (pending().front() != '{') return;
  buffer_.append(json_padding, ' ');
  const std::string_view rows = find_wrapped_rows(pending().substr(0, length), wanted, name(), notes_);
  if (rows.empty()) return;
  advance(rows.data() - pending().data());
  buffer_.resize(start_ + rows.size());
}

// The record that starts the text, if it ends there.
std::optional<JsonCutter::Extent> JsonCutter::find_end(std::string_view text) const {
  const bool is_container = text.front() == '{' || text.front() == '[';
  std::string open;  // brackets
  char previous = '\0';
  std::size_t end_of_previous = 0;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (open.empty() && i > 0 && (c == ',' || c == ']' || c == newline_)) return Extent{end_of_previous};
    switch (c) {
      case '\n':
      case '\r': line_start = i + 1; continue;
      case ' ':
      case '\t': continue;
      case '"': i = end_of_string(text, i, newline_); break;
      case '{':
        if (line_start > end_of_previous && i - line_start <= column_ && previous != ':' && previous != '[' &&
            (previous != ',' || !open.ends_with('['))) {
          return Extent{end_of_previous, true};
        }
        [[fallthrough]];
      case '[': open += c; break;
      case '}':
      case ']': {
        // Depth past the limit is refused later; searching all of it would be quadratic.
        const std::size_t floor = open.size() - std::min<std::size_t>(open.size(), max_json_nesting);
        const std::size_t opener = std::string_view(open).substr(floor).rfind(c == '}' ? '{' : '[');
        if (opener == not_found && c == ']' && line_of_open_array_) return Extent{end_of_previous, true};
        if (opener != not_found) open.resize(floor + opener);
        if (open.empty() && is_container) return Extent{i + 1};
        break;
      }
      default: break;
    }
    previous = c;
    end_of_previous = std::min(i + 1, text.size());
  }
  return input_ended_ && open.empty() ? std::optional(Extent{end_of_previous}) : std::nullopt;
}

JsonCutter::Extent JsonCutter::measure_record() {
  while (true) {
    const auto extent = find_end(pending());
    check_length(extent ? extent->length : pending().size());
    if (extent) return *extent;
    if (input_ended_) fail_unclosed(line_);
    read_more();
  }
}

// Passes what stands between records: blanks, commas, and the brackets of arrays of records.
bool JsonCutter::seek_record() {
  while (!pending().empty() || read_more()) {
    const char c = pending().front();
    if (c == '[' && !line_of_open_array_ && !arrays_are_rows_) {
      line_of_open_array_ = line_;
    } else if (c == ']' && line_of_open_array_) {
      line_of_open_array_.reset();
    } else if (c != ',' && c != ' ' && c != '\n' && c != '\r' && c != '\t') {
      return true;
    }
    line_ += c == newline_ ? 1 : 0;
    column_ = c == newline_ ? 0 : column_ + 1;
    ++start_;
  }
  if (line_of_open_array_) fail_unclosed(*line_of_open_array_);
  return false;
}

std::optional<JsonChunk> JsonCutter::next(std::size_t bytes) {
  bytes = std::clamp<std::size_t>(bytes, 1, max_record_bytes);
  return is_lines_ ? next_lines(bytes) : next_records(bytes);
}

std::optional<JsonChunk> JsonCutter::next_lines(std::size_t bytes) {
  while (pending().size() < bytes && read_more()) {
  }
  if (pending().empty()) return std::nullopt;
  std::size_t last = pending().rfind('\n', bytes - 1);
  if (last == not_found) {
    while ((last = pending().find('\n')) == not_found && std::ssize(pending()) <= max_record_bytes &&
           read_more()) {
    }
    last = std::min(last, pending().size());
    check_length(last);
  }
  const std::string_view lines = pending().substr(0, last + 1);
  JsonChunk chunk(lines, line_);
  advance(lines.size());
  return chunk;
}

std::optional<JsonChunk> JsonCutter::next_records(std::size_t bytes) {
  std::string text;
  std::vector<JsonRecord> records;
  while (text.size() < bytes && seek_record()) {
    const std::size_t length = measure_record().length;
    records.push_back({text.size(), length, line_});
    text += pending().substr(0, length);
    advance(length);
  }
  if (records.empty()) return std::nullopt;
  return JsonChunk(text, std::move(records));
}

void JsonCutter::fail_unclosed(std::int64_t line) const {
  throw DataError(Problem{.file = name(),
                          .line = line,
                          .what = "the JSON bracket that opens on this line is never closed",
                          .fix = "if the file was cut short, copy it again; otherwise close the bracket"});
}

void JsonCutter::check_length(std::size_t length) const {
  if (std::cmp_less_equal(length, max_record_bytes)) return;
  throw DataError(Problem{
      .file = name(),
      .line = line_,
      .what = fmt::format("the JSON value that starts here is longer than {} MiB", max_record_bytes >> 20),
      .fix = "if it is an object around the array of rows, take them out, as with: jq -c '.KEY[]'"});
}

}  // namespace edgemill
