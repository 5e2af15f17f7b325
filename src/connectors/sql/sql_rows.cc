#include "connectors/sql/sql_rows.h"

#include <arrow/api.h>
#include <arrow/util/base64.h>

#include "core/json_text.h"
#include "formats/records.h"

namespace edgemill::sql {
namespace {

// MySQL's TINYINT(1) and all of SQLite's columns get their type from their first rows, so a value that does
// not fit may well be right.
void advise_another_type(RowFault& fault, const Column& column, const arrow::DataType& wanted,
                         std::string_view cell) {
  if (column.decode || column.wire != Wire::text || cell.empty() || !arrow::is_primitive(wanted.id())) return;
  if (wanted.id() == arrow::Type::BOOL && cell.find_first_not_of("-0123456789") == std::string_view::npos) {
    fault.fix = "make the column an int64, and load with --reload";
  } else if (column.type->id() == wanted.id() && cell.find_first_of("0123456789") == std::string_view::npos) {
    fault.fix = "make the column a string, and load with --reload; or " + fault.fix;
  }
}

class SqlRows final : public Rows {
 public:
  SqlRows(std::shared_ptr<const Decoding> decoding, RawRows raw, std::int64_t first_row)
      : decoding_(std::move(decoding)), raw_(std::move(raw)), first_row_(first_row) {
    count = raw_.count();
    const std::vector<Cells> cells = split_cells(raw_);
    for (int request = 0; const int source : decoding_->sources) {
      columns.push_back(decoding_->decoder.decode(decoding_->columns[source].column, cells[source],
                                                  decoding_->types[request], request, faults));
      ++request;
    }
    keep_first_faults(faults);
    for (RowFault& fault : faults) {
      if (fault.request < 0) continue;
      const int source = decoding_->sources[fault.request];
      advise_another_type(fault, decoding_->columns[source].column, *decoding_->types[fault.request],
                          cells[source][fault.row]);
    }
    if (const auto column = decoding_->position_column)
      positions_ = integers_of(decoding_->columns[*column].column, raw_, *column);
  }

  std::string layout() const override { return columnar_layout; }

  // The text is a JSON object of the columns that were read.
  Problem locate(std::int64_t row, int request) override {
    Problem problem{.file = decoding_->name, .line = first_row_ + row + 1};
    if (request >= 0) problem.column_name = decoding_->columns[decoding_->sources[request]].column.name;
    const char* at = raw_.row(row).data();
    for (int i = 0; i < raw_.width(); ++i) {
      const std::string_view cell = take_cell(at);
      if (i == decoding_->position_column) continue;
      problem.text += problem.text.empty() ? '{' : ',';
      append_member(problem.text, decoding_->columns[i].column, cell);
    }
    problem.text += '}';
    return problem;
  }

  std::optional<std::int64_t> position_after(std::int64_t row) const override {
    return positions_.empty() ? decoding_->position
                              : std::max<std::optional<std::int64_t>>(decoding_->position, positions_[row]);
  }

 private:
  static void append_member(std::string& json, const Column& column, std::string_view cell) {
    append_json_string(json, column.name);
    json += ':';
    if (cell.data() == nullptr) {
      json += "null";
      return;
    }
    const std::string text = column.type->id() == arrow::Type::BINARY ? arrow::util::base64_encode(cell)
                                                                      : spell_cell(column, cell);
    if (column.type->id() == arrow::Type::LIST) {
      json += text;
    } else {
      append_json_string(json,
                         column.wire == Wire::utc_text && !text.starts_with("0000") ? text + 'Z' : text);
    }
  }

  std::shared_ptr<const Decoding> decoding_;
  RawRows raw_;
  std::int64_t first_row_;
  std::vector<std::int64_t> positions_;
};

class SqlBlock final : public Block {
 public:
  SqlBlock(std::shared_ptr<const Decoding> decoding, RawRows raw, std::int64_t first_row)
      : decoding_(std::move(decoding)), raw_(std::move(raw)), first_row_(first_row) {}

  std::unique_ptr<Rows> decode() override {
    return std::make_unique<SqlRows>(decoding_, std::move(raw_), first_row_);
  }

 private:
  std::shared_ptr<const Decoding> decoding_;
  RawRows raw_;
  std::int64_t first_row_;
};

}  // namespace

std::unique_ptr<Block> make_block(std::shared_ptr<const Decoding> decoding, RawRows rows,
                                  std::int64_t first_row) {
  return std::make_unique<SqlBlock>(std::move(decoding), std::move(rows), first_row);
}

}  // namespace edgemill::sql
