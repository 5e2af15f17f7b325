#include "formats/lines.h"

#include <deque>
#include <utility>

#include <arrow/type.h>
#include <arrow/util/utf8.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/unistr.h>

#include "core/names.h"
#include "formats/json_values.h"
#include "formats/records.h"

namespace edgemill {
namespace {

// Takes the next line, which may end in LF, CR LF or CR.
std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(),
                              std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(
      std::min(text.size(), line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1)));
  return line;
}

class LineCutter {
 public:
  explicit LineCutter(std::unique_ptr<TextInput> input) : input_(std::move(input)) {}

  const std::string& name() const { return input_->name(); }
  std::int64_t next_line() const { return next_line_; }

  // Whole lines, and none at the end.
  std::string next(std::size_t bytes) {
    std::string text = std::exchange(rest_, "");
    for (std::size_t end = std::string::npos; end == std::string::npos; bytes *= 2) {
      if (std::ssize(text) > max_record_bytes)
        throw DataError(Problem{.file = name(),
                                .line = next_line_,
                                .what = fmt::format("the line has over {} MiB", max_record_bytes >> 20),
                                .fix = "check that the file is text"});
      const std::size_t kept = text.size();
      bytes = std::min<std::size_t>(bytes, max_record_bytes + 2 - kept);
      text.resize(kept + bytes);
      text.resize(kept + input_->read(std::span(text).subspan(kept)));
      if (text.size() < kept + bytes) break;
      // A last CR may be half of a line's end.
      end = text.find_last_of("\r\n", text.size() - (text.ends_with('\r') ? 2 : 1));
      if (end != std::string::npos) rest_ = text.substr(end + 1);
    }
    text.resize(text.size() - rest_.size());
    for (std::string_view left = text; !left.empty(); ++next_line_) take_line(left);
    return text;
  }

 private:
  std::unique_ptr<TextInput> input_;
  std::string rest_;
  std::int64_t next_line_ = 1;
};

struct Layout {
  Layout(std::string file_name, const SourceSpec& spec)
      : file(std::move(file_name)),
        delimiter(spec.delimiter.empty() ? "," : spec.delimiter),
        quote(spec.quote.value_or("\"")),
        skipped(spec.skip_pattern),
        converter(spec.spelling),
        names(spec.header) {}

  // False if a quote is not closed at the end of its cell. `unquoted` keeps the cells that had to be
  // rewritten. Past max_columns, the rest of the line is one cell.
  bool split(std::string_view line, std::vector<std::string_view>& cells,
             std::deque<std::string>& unquoted) const {
    for (cells.clear();; line.remove_prefix(delimiter.size())) {
      if (cells.size() == max_columns) {
        cells.push_back(line);
        return true;
      }
      if (quote.empty() || !line.starts_with(quote)) {
        line.remove_prefix(cells.emplace_back(line.substr(0, line.find(delimiter))).size());
      } else {
        std::string& cell = unquoted.emplace_back();
        for (bool is_first = true; line.starts_with(quote); is_first = false) {
          const std::size_t end = line.find(quote, 1);
          if (end == std::string_view::npos) return false;
          cell.append(is_first ? line.substr(1, end - 1) : line.substr(0, end));
          line.remove_prefix(end + 1);
        }
        cells.emplace_back(cell);
      }
      if (!line.starts_with(delimiter)) return line.empty();
    }
  }

  std::string file;
  std::string delimiter;
  std::string quote;
  RE2 skipped;
  Converter converter;
  std::vector<std::string> names;
  std::vector<ColumnRequest> requests;
  std::vector<std::size_t> places;  // of each request
};

class LineRows final : public Rows {
 public:
  LineRows(std::string text, std::int64_t line, std::shared_ptr<const Layout> layout)
      : text_(std::move(text)), layout_(std::move(layout)), cells_(layout_->places.size()) {
    for (std::string_view rest = text_; !rest.empty(); ++line) {
      if (const std::string_view row = take_line(rest); !RE2::FullMatch(row, layout_->skipped))
        add(row, line);
    }
    for (int request = 0; const auto& [name, type] : layout_->requests) {
      const auto& cells = cells_[request];
      columns.push_back(type->num_fields() > 0
                            ? convert_json(cells, type, layout_->converter, request, faults)
                            : layout_->converter.convert(cells, type, request, faults));
      ++request;
    }
    keep_first_faults(faults);
    cells_.clear();
  }

  Problem locate(std::int64_t row, int request) override {
    Problem problem{
        .file = layout_->file, .line = lines_[row].second, .text = std::string(lines_[row].first)};
    if (request < 0) return problem;
    problem.column = static_cast<int>(layout_->places[request] + 1);
    problem.column_name = layout_->requests[request].name;
    return problem;
  }

  std::string layout() const override { return delimited_layout(layout_->delimiter, layout_->names); }

 private:
  void add(std::string_view text, std::int64_t line) {
    const std::size_t width = layout_->names.size();
    const bool is_whole = layout_->split(text, row_, unquoted_);
    while (row_.size() > width && row_.back().empty()) row_.pop_back();
    if (!is_whole) {
      faults.push_back({count, -1, "a quote is not closed at the end of its cell",
                        "write a quote in a cell twice, and keep each row on one line"});
    } else if (row_.size() > max_columns) {
      faults.push_back({count, -1, fmt::format("the row has more than {} cells", max_columns),
                        "check the source's delimiter"});
    } else if (row_.size() > width) {
      faults.push_back({count, -1,
                        fmt::format("the row has {} cells, but the header has {}", row_.size(), width),
                        "put a cell that holds the delimiter in quotes"});
    } else if (text.empty()) {
      faults.push_back({count, -1, "the line is empty",
                        "end the pattern of skipped lines with |, so that it matches an empty one"});
    }
    row_.resize(width, "");
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const std::string_view cell = row_[layout_->places[i]];
      cells_[i].push_back(layout_->converter.is_null_marker(cell) ? std::string_view() : cell);
    }
    lines_.emplace_back(text, line);
    ++count;
  }

  std::string text_;
  std::shared_ptr<const Layout> layout_;
  std::vector<std::vector<std::string_view>> cells_;  // by request
  std::vector<std::string_view> row_;
  std::deque<std::string> unquoted_;
  std::vector<std::pair<std::string_view, std::int64_t>> lines_;
};

class LineBlock final : public Block {
 public:
  LineBlock(std::string text, std::int64_t line, std::shared_ptr<const Layout> layout)
      : text_(std::move(text)), line_(line), layout_(std::move(layout)) {}
  std::unique_ptr<Rows> decode() override {
    return std::make_unique<LineRows>(std::move(text_), line_, layout_);
  }

 private:
  std::string text_;
  std::int64_t line_;
  std::shared_ptr<const Layout> layout_;
};

class LineReader final : public BlockReader {
 public:
  LineReader(std::unique_ptr<TextInput> input, const SourceSpec& spec, const ReadRequest& request)
      : lines_(std::move(input)),
        block_bytes_(std::max<std::size_t>(request.block_bytes, 2)),
        layout_(std::make_shared<Layout>(lines_.name(), spec)) {
    arrow::util::InitializeUTF8();
    cut();
    if (text_.empty()) return;
    take_header();
    layout_->requests = request.columns;
    for (const ColumnRequest& column : request.columns) {
      const auto place = find_name(names(), column.name);
      if (!place)
        throw DataError(Problem{.file = lines_.name(),
                                .line = 1,
                                .what = "there is no column " + quote(column.name),
                                .fix = suggest(column.name, names(), "columns")});
      layout_->places.push_back(*place);
    }
  }

  const std::vector<std::string>& names() const { return layout_->names; }
  std::vector<std::string> notes() const override { return notes_; }

  std::unique_ptr<Block> next() override {
    if (text_.empty()) cut();
    return text_.empty() ? nullptr : std::make_unique<LineBlock>(std::exchange(text_, ""), line_, layout_);
  }

 private:
  void cut() {
    line_ = lines_.next_line();
    text_ = lines_.next(block_bytes_);
    if (arrow::util::ValidateUTF8(text_)) return;
    std::int64_t line = line_;
    for (std::string_view rest = text_; arrow::util::ValidateUTF8(take_line(rest));) ++line;
    if (notes_.empty())
      notes_.push_back(
          fmt::format("{}, from line {}: bytes that do not fit the declared encoding were loaded as U+FFFD; "
                      "declare the right one",
                      printable(lines_.name()), line));
    icu::UnicodeString::fromUTF8(std::exchange(text_, "")).toUTF8String(text_);
  }

  void take_header() {
    std::string_view rest = text_;
    std::vector<std::string_view> cells;
    std::deque<std::string> unquoted;
    layout_->split(take_line(rest), cells, unquoted);
    while (cells.size() > std::max<std::size_t>(names().size(), 1) && cells.back().empty()) cells.pop_back();
    if (names().empty() && cells.size() > max_columns) {
      throw DataError(Problem{.file = lines_.name(),
                              .line = 1,
                              .what = fmt::format("there are more than {} columns", max_columns),
                              .fix = "check the source's format and delimiter"});
    }
    if (names().empty()) layout_->names.assign(cells.begin(), cells.end());
    if (!std::ranges::equal(cells, names())) return;
    text_.erase(0, text_.size() - rest.size());
    ++line_;
  }

  LineCutter lines_;
  std::size_t block_bytes_;
  std::shared_ptr<Layout> layout_;
  std::string text_;  // cut, and not yet handed out
  std::int64_t line_ = 1;
  std::vector<std::string> notes_;
};

class BlankedLines final : public TextInput {
 public:
  BlankedLines(std::unique_ptr<TextInput> input, const std::string& pattern)
      : lines_(std::move(input)), skipped_(pattern) {}

  const std::string& name() const override { return lines_.name(); }

 private:
  std::size_t read(std::span<char> buffer) override {
    for (bool has_more = true; has_more && text_.size() < buffer.size();) {
      const std::string lines = lines_.next(64 << 10);
      has_more = !lines.empty();
      for (std::string_view rest = lines; !rest.empty(); text_ += '\n') {
        if (const std::string_view line = take_line(rest); !RE2::FullMatch(line, skipped_)) text_ += line;
      }
    }
    const std::size_t count = text_.copy(buffer.data(), buffer.size());
    text_.erase(0, count);
    return count;
  }

  LineCutter lines_;
  RE2 skipped_;
  std::string text_;
};

}  // namespace

std::vector<Problem> check_skip_pattern(const SourceSpec& spec) {
  const RE2 pattern(spec.skip_pattern, RE2::Quiet);
  if (pattern.ok()) return {};
  return {
      {.what = fmt::format("skip_pattern {} is no pattern: {}", quote(spec.skip_pattern), pattern.error()),
       .fix = "use no look-around or back-reference"}};
}

SourceDescription describe_lines(std::unique_ptr<TextInput> input, const SourceSpec& spec) {
  const LineReader reader(std::move(input), spec, {.block_bytes = 4096});
  SourceDescription description;
  for (const std::string& name : reader.names()) description.columns.push_back({name, arrow::utf8()});
  return description;
}

std::unique_ptr<BlockReader> read_lines(std::unique_ptr<TextInput> input, const SourceSpec& spec,
                                        const ReadRequest& request) {
  return std::make_unique<LineReader>(std::move(input), spec, request);
}

std::unique_ptr<TextInput> blank_lines(std::unique_ptr<TextInput> input, const std::string& pattern) {
  return pattern.empty() ? std::move(input) : std::make_unique<BlankedLines>(std::move(input), pattern);
}

}  // namespace edgemill
