#include "formats/csv_block.h"

#include <algorithm>

#include <arrow/array.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <simdjson.h>

#include "core/names.h"
#include "formats/csv_records.h"
#include "formats/json_values.h"
#include "formats/records.h"

namespace edgemill {
namespace {

constexpr std::string_view byte_order_mark = "\uFEFF";

// Where a row's text is in its chunk.
struct RowExtent {
  std::int32_t begin;
  std::int32_t size;
};

class CsvRows : public Rows {
 public:
  CsvRows(std::shared_ptr<const CsvPlan> plan, CsvChunk chunk)
      : plan_(std::move(plan)), chunk_(std::move(chunk)) {
    unrequested = plan_->layout.names;
    for (const std::int32_t column : plan_->columns) unrequested[column].clear();
    std::erase(unrequested, "");
  }

  Problem locate(std::int64_t row, int request) override {
    if (lines_.empty()) count_all_lines();
    Problem problem{.file = plan_->file,
                    .line = lines_[row],
                    .text = std::string(chunk_.text.substr(extents[row].begin, extents[row].size))};
    if (request >= 0) {
      problem.column = plan_->columns[request] + 1;
      problem.column_name = plan_->layout.names[plan_->columns[request]];
    }
    return problem;
  }

  std::string layout() const override {
    return delimited_layout(plan_->layout.dialect.delimiter, plan_->layout.names);
  }

  std::vector<RowExtent> extents;

 private:
  void count_all_lines() {
    std::int64_t line = chunk_.first_line;
    std::int32_t counted = 0;
    for (const RowExtent& extent : extents) {
      lines_.push_back(line += count_lines(chunk_.text.substr(counted, extent.begin - counted)));
      counted = extent.begin;
    }
  }

  std::shared_ptr<const CsvPlan> plan_;
  CsvChunk chunk_;
  std::vector<std::int64_t> lines_;
};

// Memory that each thread keeps from one block to the next.
struct Scratch {
  CsvTokens tokens;
  std::vector<std::int32_t> first_cells;  // of each row, or -1 if it cannot be read
  std::vector<std::string_view> cells;
  std::string unquoted;
};

class Decoder {
 public:
  Decoder(const CsvPlan& plan, std::string_view text, Scratch& scratch, CsvRows& rows)
      : plan_(plan),
        layout_(plan.layout),
        text_(text),
        scratch_(scratch),
        rows_(rows),
        records_(text, layout_.dialect, scratch.tokens),
        is_utf8_(simdjson::validate_utf8(text)) {}

  void decode() {
    find_rows();
    // Views of it are handed out as it grows, so it must never move.
    if (scratch_.tokens.has_doubled_quotes) scratch_.unquoted.reserve(text_.size());
    for (int request = 0; request < std::ssize(plan_.requests); ++request) {
      const Type& type = plan_.requests[request].type;
      const TextCells cells = gather(plan_.columns[request]);
      rows_.columns.push_back(arrow::is_nested(type->id())
                                  ? convert_json(cells, type, plan_.converter, request, rows_.faults)
                                  : plan_.converter.convert(cells, type, request, rows_.faults));
    }
    keep_first_faults(rows_.faults);
  }

 private:
  [[gnu::noinline]] void find_rows() {
    const CsvRecords& records = records_;
    const auto width = static_cast<std::int32_t>(layout_.names.size());
    const bool is_clean = is_utf8_ && scratch_.tokens.after_quotes.empty();
    const std::size_t header_size = layout_.header_text.size();
    const std::int32_t record_count = records.count();
    rows_.extents.resize(record_count);
    scratch_.first_cells.resize(record_count);
    RowExtent* const extents = rows_.extents.data();
    std::int32_t* const first_cells = scratch_.first_cells.data();
    std::int64_t row = 0;
    for (std::int32_t record = 0; record < record_count; ++record) {
      const std::string_view text = records.text(record);
      if (records.may_be_no_row(text) && (text.empty() || records.is_no_row(record))) continue;
      extents[row] = {static_cast<std::int32_t>(text.data() - text_.data()),
                      static_cast<std::int32_t>(text.size())};
      first_cells[row] = records.first_cell(record);
      const bool may_be_header =
          text.size() == header_size || text.size() == header_size + byte_order_mark.size();
      if (!is_clean || records.width(record) != width || (may_be_header && is_header(text))) [[unlikely]] {
        if (std::optional<RowFault> fault = find_fault(record)) {
          fault->row = row;
          rows_.faults.push_back(std::move(*fault));
          first_cells[row] = -1;
        }
      }
      ++row;
    }
    rows_.count = row;
    rows_.extents.resize(row);
  }

  bool is_header(std::string_view text) const {
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    return !text.empty() && text == layout_.header_text;
  }

  [[gnu::noinline]] std::optional<RowFault> find_fault(std::int32_t record) const {
    const std::string_view text = records_.text(record);
    if (is_header(text)) {
      return RowFault{.what = "this row repeats the header",
                      .fix = "remove it, or list the joined files one by one; if it is data, quote a cell"};
    }
    std::optional<RowFault> fault = find_quote_fault(record);
    if (!fault && !is_utf8_ && !simdjson::validate_utf8(text)) fault = find_encoding_fault(record);
    return fault ? fault : find_width_fault(record);
  }

  RowFault cell_fault(std::int32_t column, const std::string& what, std::string fix) const {
    const auto request = std::ranges::find(plan_.columns, column);
    if (request == plan_.columns.end())
      return {.what = fmt::format("in cell {}, {}", column + 1, what), .fix = std::move(fix)};
    return {
        .request = static_cast<int>(request - plan_.columns.begin()), .what = what, .fix = std::move(fix)};
  }

  std::optional<RowFault> find_quote_fault(std::int32_t record) const {
    const std::string_view text = records_.text(record);
    const auto& positions = scratch_.tokens.after_quotes;
    const auto found = std::ranges::lower_bound(positions, text.data() - text_.data());
    if (found == positions.end() || text_.begin() + *found >= text.end()) return std::nullopt;
    std::int32_t cell = records_.first_cell(record);
    while (records_.raw_cell(cell).end() <= text_.begin() + *found) ++cell;
    return cell_fault(
        cell - records_.first_cell(record), "text follows the closing quote",
        R"(double each quote inside a quoted cell (a backslash escapes nothing); if quotes are )"
        R"(plain text in this file, add quote: "" to the source)");
  }

  std::optional<RowFault> find_encoding_fault(std::int32_t record) const {
    for (std::int32_t column = 0; column < records_.width(record); ++column) {
      const std::string_view raw = records_.raw_cell(records_.first_cell(record) + column);
      if (simdjson::validate_utf8(raw) || is_only_blob(column)) continue;
      return cell_fault(
          column, fmt::format("{} has bytes that are not valid in the file's encoding", quote(raw)),
          "if the file is not UTF-8, set the source's encoding, such as encoding: windows-1252 or GBK");
    }
    return std::nullopt;
  }

  bool is_only_blob(std::int32_t column) const {
    bool is_blob = false;
    for (std::size_t request = 0; request < plan_.columns.size(); ++request) {
      if (plan_.columns[request] != column) continue;
      is_blob = plan_.requests[request].type->id() == arrow::Type::BINARY;
      if (!is_blob) break;
    }
    return is_blob;
  }

  std::optional<RowFault> find_width_fault(std::int32_t record) const {
    const auto width = static_cast<std::size_t>(records_.width(record));
    const std::size_t wanted = layout_.names.size();
    if (width >= wanted && width <= layout_.padded_width) {
      for (std::size_t column = wanted; column < width; ++column) {
        const std::string_view raw =
            records_.raw_cell(records_.first_cell(record) + static_cast<std::int32_t>(column));
        if (raw.find_first_not_of(" \t") == raw.npos || (records_.is_quoted(raw) && raw.size() == 2))
          continue;
        return RowFault{
            .what = fmt::format("cell {} holds {}, but its column has no name", column + 1, quote(raw)),
            .fix = "name the column in the header, or quote any cell that holds the delimiter"};
      }
      return std::nullopt;
    }
    return RowFault{.what = fmt::format("the row has {} cell{}, but the header has {}", width,
                                        width == 1 ? "" : "s", wanted),
                    .fix = width_fix(records_.text(record), width)};
  }

  std::string width_fix(std::string_view text, std::size_t width) const {
    const std::size_t wanted = layout_.names.size();
    if (layout_.dialect.comment.empty() && text.starts_with('#')) {
      return R"(if lines that start with # are comments, add comment: "#" to the source)";
    }
    if (const std::string other = other_delimiter(text, layout_.dialect, wanted);
        width == 1 && !other.empty()) {
      return fmt::format("if that is what separates the cells, set {} in the source", other);
    }
    if (width == wanted + 1 && text.starts_with("\"1\"")) {
      return "if the first cell is a row name, as R writes, export with row.names = FALSE; otherwise quote "
             "any cell that holds the delimiter";
    }
    return width > wanted
               ? fmt::format("quote any cell that holds {}", quote(layout_.dialect.delimiter))
               : "write a delimiter for each empty cell, and quote any cell that holds a line break";
  }

  [[gnu::noinline]] TextCells gather(std::int32_t column) {
    const CsvRecords records = records_;
    const bool has_markers = !plan_.converter.spelling().null_values.empty();
    const bool has_quotes = scratch_.tokens.has_quoted_cells;
    const std::int64_t count = rows_.count;
    scratch_.unquoted.clear();
    scratch_.cells.resize(count);
    std::string_view* const cells = scratch_.cells.data();
    const std::int32_t* const first_cells = scratch_.first_cells.data();
    for (std::int64_t row = 0; row < count; ++row) {
      std::string_view cell =
          first_cells[row] < 0 ? std::string_view() : records.raw_cell(first_cells[row] + column);
      if (has_quotes && records.is_quoted(cell)) {
        cell = records.unquote(cell, scratch_.unquoted);
      } else if (cell.empty() || (has_markers && plan_.converter.is_null_marker(cell))) {
        cell = {};
      }
      cells[row] = cell;
    }
    return scratch_.cells;
  }

  const CsvPlan& plan_;
  const CsvLayout& layout_;
  std::string_view text_;
  Scratch& scratch_;
  CsvRows& rows_;
  CsvRecords records_;
  bool is_utf8_;
};

class CsvBlock : public Block {
 public:
  CsvBlock(std::shared_ptr<const CsvPlan> plan, CsvChunk chunk)
      : plan_(std::move(plan)), chunk_(std::move(chunk)) {}

  std::unique_ptr<Rows> decode() override {
    thread_local Scratch scratch;
    const std::string_view text = chunk_.text;
    auto rows = std::make_unique<CsvRows>(plan_, std::move(chunk_));
    Decoder(*plan_, text, scratch, *rows).decode();
    // One huge record should not pin its memory for good.
    constexpr std::size_t largest_kept = 8 << 20;
    if (text.size() > largest_kept) scratch = {};
    return rows;
  }

 private:
  std::shared_ptr<const CsvPlan> plan_;
  CsvChunk chunk_;
};

}  // namespace

std::unique_ptr<Block> make_csv_block(std::shared_ptr<const CsvPlan> plan, CsvChunk chunk) {
  return std::make_unique<CsvBlock>(std::move(plan), std::move(chunk));
}

}  // namespace edgemill
