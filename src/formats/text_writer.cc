// The formats that have a line for each row. Slices of the table are formatted on all threads and written
// in order.
#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <tbb/task_arena.h>
#include <utf8proc.h>

#include "core/arrow_status.h"
#include "core/in_order.h"
#include "core/json_text.h"
#include "core/names.h"
#include "formats/table_writer.h"

namespace edgemill {
namespace {

using BatchPointer = std::shared_ptr<arrow::RecordBatch>;

// A table in slices small enough for their text to stay in cache.
class Slices {
 public:
  explicit Slices(arrow::RecordBatchReader& table) : table_(table) {}

  // The slices that hold the first rows, which next() will give too.
  const std::deque<BatchPointer>& peek(std::int64_t rows) {
    while (rows_read_ < rows && !ended_) read_batch();
    return waiting_;
  }

  // Null at the end.
  BatchPointer next() {
    while (waiting_.empty() && !ended_) read_batch();
    if (waiting_.empty()) return nullptr;
    BatchPointer slice = std::move(waiting_.front());
    waiting_.pop_front();
    return slice;
  }

  std::int64_t rows_read() const { return rows_read_; }

 private:
  void read_batch() {
    constexpr std::int64_t slice_rows = 4096;
    const BatchPointer batch = require(table_.Next());
    ended_ = batch == nullptr;
    if (ended_) return;
    for (std::int64_t row = 0; row < batch->num_rows(); row += slice_rows) {
      waiting_.push_back(batch->Slice(row, slice_rows));
    }
    rows_read_ += batch->num_rows();
  }

  arrow::RecordBatchReader& table_;
  std::deque<BatchPointer> waiting_;
  std::int64_t rows_read_ = 0;
  bool ended_ = false;
};

std::int64_t write_lines(Slices& slices, FileWriter& file, std::vector<std::string> heading,
                         const RowFormat& format) {
  const bool is_terminal = file.is_terminal();
  const auto format_slice = [&](const BatchPointer& slice) {
    const arrow::ArrayVector& columns = slice->columns();
    std::string text;
    for (std::int64_t row = 0; row < slice->num_rows(); ++row) {
      const std::size_t start = text.size();
      format(text, columns, row);
      end_line(text, start, is_terminal);
    }
    return text;
  };
  const auto write = [&](const std::string& text) { require(file.Write(text), file.name()); };

  // A table that cannot be read at all leaves no heading behind.
  slices.peek(1);
  for (std::string& line : heading) {
    end_line(line, 0, is_terminal);
    write(line);
  }
  work_in_order(4 * thread_count(), [&] { return slices.next(); }, format_slice, write);
  return slices.rows_read();
}

bool is_number_or_time(const arrow::DataType& type) {
  return arrow::is_primitive(type.id()) || arrow::is_decimal(type.id());
}

bool holds_text(const arrow::Array& array, std::int64_t row) {
  if (array.type_id() != arrow::Type::DENSE_UNION) return !is_number_or_time(*array.type());
  const auto& choice = static_cast<const arrow::DenseUnionArray&>(array);
  return !is_number_or_time(*choice.type()->field(choice.child_id(row))->type());
}

// Spreadsheets in East Asia take the full-width signs for the plain ones.
bool starts_like_formula(std::string_view text) {
  static constexpr std::array signs = {"=",  "+",      "-",      "@",      "\t",    "\r",
                                       "\n", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::ranges::any_of(signs, [&](const char* sign) { return text.starts_with(sign); });
}

// Turns the text from `start` on into a cell. Semicolons and tabs are quoted too, since spreadsheets and
// readers that detect the delimiter may split on them.
void make_csv_cell(std::string& out, std::size_t start, const CsvStyle& style, bool is_text) {
  if (style.guard_formulas && is_text && starts_like_formula(std::string_view(out).substr(start)))
    out.insert(start, 1, '\'');
  if (style.quote.empty()) return;
  const char mark = style.quote[0];
  const char delimiter = style.delimiter[0];
  const auto is_special = [&](char c) {
    return c == delimiter || c == mark || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  if (std::string_view(out).substr(start) != style.null_value &&
      std::none_of(out.begin() + start, out.end(), is_special))
    return;
  const std::string text = out.substr(start);
  out.resize(start);
  out += mark;
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  out += mark;
}

// Of valid UTF-8, in a terminal's cells.
std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    text.remove_prefix(utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                        std::ssize(text), &character));
    width += utf8proc_charwidth(character);
  }
  return width;
}

std::string shown_value(const arrow::Array& array, std::int64_t row) {
  if (array.IsNull(row)) return "null";
  std::string text;
  append_text(text, array, row);
  return printable(text);
}

struct AlignedColumn {
  std::size_t width = 0;
  bool is_number = false;
};

void append_aligned(std::string& out, const std::vector<AlignedColumn>& columns,
                    const std::function<std::string(int column)>& cell) {
  std::size_t padding_blanks = 0;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const std::string text = cell(i);
    const std::size_t padding = columns[i].width - std::min(columns[i].width, display_width(text));
    if (columns[i].is_number) padding_blanks += padding;
    if (!text.empty()) out.append(std::exchange(padding_blanks, 0), ' ').append(text);
    padding_blanks += 2 + (columns[i].is_number ? 0 : padding);
  }
}

}  // namespace

std::int64_t write_aligned(arrow::RecordBatchReader& table, FileWriter& file) {
  constexpr std::int64_t measured_rows = 1000;
  constexpr std::size_t widest_padding = 60;
  const auto schema = table.schema();
  const auto name = [&](int column) { return printable(schema->field(column)->name()); };
  Slices slices(table);
  std::vector<AlignedColumn> layout;
  for (int column = 0; column < schema->num_fields(); ++column) {
    const arrow::Type::type type = schema->field(column)->type()->id();
    std::size_t width = display_width(name(column));
    std::int64_t measured = 0;
    for (const BatchPointer& slice : slices.peek(measured_rows)) {
      const auto array = slice->column(column);
      for (std::int64_t row = 0; row < array->length() && measured < measured_rows; ++row, ++measured) {
        width = std::max(width, std::min(widest_padding, display_width(shown_value(*array, row))));
      }
    }
    layout.push_back({width, arrow::is_numeric(type) || arrow::is_decimal(type)});
  }
  std::vector<std::string> heading(2);
  append_aligned(heading[0], layout, name);
  append_aligned(heading[1], layout, [&](int column) { return std::string(layout[column].width, '-'); });
  return write_lines(slices, file, heading, [&](std::string& out, const auto& columns, std::int64_t row) {
    append_aligned(out, layout, [&](int column) { return shown_value(*columns[column], row); });
  });
}

void end_line(std::string& text, std::size_t line_start, bool is_terminal) {
  // A tab does no harm, and may be the delimiter.
  if (is_terminal)
    text.replace(line_start, std::string::npos, printable_except(text.substr(line_start), "\t"));
  text += '\n';
}

std::string csv_header(const std::vector<std::string>& names, const CsvStyle& style) {
  std::string header;
  for (const std::string& name : names) {
    if (&name != names.data()) header += style.delimiter;
    header += name;
    make_csv_cell(header, header.size() - name.size(), style, true);
  }
  return header;
}

RowFormat csv_format(const CsvStyle& style) {
  const bool may_split_numbers =
      std::string_view(",;\t| ").find(style.delimiter[0]) == std::string_view::npos;
  return [style, may_split_numbers](std::string& out, const arrow::ArrayVector& columns, std::int64_t row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const arrow::Array& column = *columns[i];
      if (i > 0) out += style.delimiter;
      const std::size_t start = out.size();
      append_text(out, column, row);
      if (out.size() == start && column.IsNull(row)) {
        out += style.null_value;
      } else if (may_split_numbers || !is_number_or_time(*column.type())) {
        make_csv_cell(out, start, style, holds_text(column, row));
      }
    }
  };
}

RowFormat json_format(const std::vector<std::string>& names) {
  std::vector<std::string> keys;
  for (const std::string& name : names) {
    std::string key = keys.empty() ? "" : ",";
    append_json_string(key, name);
    keys.push_back(key + ':');
  }
  return [keys](std::string& out, const arrow::ArrayVector& columns, std::int64_t row) {
    out += '{';
    for (std::size_t i = 0; i < columns.size(); ++i) {
      out += keys[i];
      append_json(out, *columns[i], row);
    }
    out += '}';
  };
}

std::int64_t write_csv(arrow::RecordBatchReader& table, FileWriter& file, bool guard_formulas) {
  const CsvStyle style{.guard_formulas = guard_formulas};
  Slices slices(table);
  return write_lines(slices, file, {csv_header(table.schema()->field_names(), style)}, csv_format(style));
}

std::int64_t write_jsonl(arrow::RecordBatchReader& table, FileWriter& file) {
  Slices slices(table);
  return write_lines(slices, file, {}, json_format(table.schema()->field_names()));
}

}  // namespace edgemill
