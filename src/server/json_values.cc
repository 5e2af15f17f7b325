#include "server/json_values.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/types.h"

namespace edgemill::server {
namespace {

std::string shown_type(const arrow::DataType& type) {
  const bool is_id = type.id() == arrow::Type::EXTENSION || arrow::is_union(type.id());
  if (is_id || type.id() == arrow::Type::NA || arrow::is_large_binary_like(type.id())) return "string";
  return arrow::is_unsigned_integer(type.id()) ? "int64" : type_name(type);
}

}  // namespace

Json cell_json(const std::optional<std::string>& text) {
  constexpr std::size_t most_bytes = 2000;
  if (!text) return nullptr;
  if (text->size() <= most_bytes) return *text;
  std::size_t end = most_bytes;
  while (end > 0 && (static_cast<unsigned char>((*text)[end]) & 0xC0) == 0x80) --end;
  return text->substr(0, end) + "…";
}

std::string cell_text(const arrow::Array& column, std::int64_t row) {
  std::string text;
  append_text(text, column, row);
  return text;
}

Json table_json(const arrow::Schema& schema) {
  Json table = {{"columns", Json::array()}, {"rows", Json::array()}, {"has_more", false}};
  for (const auto& field : schema.fields())
    table["columns"].push_back({{"name", field->name()}, {"type", shown_type(*field->type())}});
  return table;
}

void add_row(Json& table, const arrow::RecordBatch& batch, std::int64_t row) {
  Json& cells = table["rows"].emplace_back(Json::array());
  for (const auto& column : batch.columns())
    cells.push_back(column->IsNull(row) ? Json() : cell_json(cell_text(*column, row)));
}

Json table_json(const Table& table, std::int64_t most_rows) {
  Json json = table_json(*table->schema());
  while (const auto batch = require(table->Next())) {
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      if (most_rows-- == 0) {
        json["has_more"] = true;
        return json;
      }
      add_row(json, *batch, row);
    }
  }
  return json;
}

Json table_json(const std::shared_ptr<arrow::RecordBatch>& batch) {
  return table_json(require(arrow::RecordBatchReader::Make({batch})), batch->num_rows());
}

Json problems_json(const Workspace& workspace, const std::vector<Problem>& problems) {
  Json list = Json::array();
  for (const Problem& problem : problems) {
    const std::string text = workspace.scrub(problem.text);
    const bool keeps_mark =
        text == problem.text && problem.mark_begin <= problem.mark_end && problem.mark_end <= text.size();
    list.push_back({{"file", workspace.scrub(problem.file)},
                    {"line", problem.line},
                    {"column", problem.column_name},
                    {"what", workspace.scrub(problem.what)},
                    {"text", cell_json(text)},
                    {"before_mark", cell_json(keeps_mark ? text.substr(0, problem.mark_begin) : "")},
                    {"mark", cell_json(keeps_mark ? text.substr(problem.mark_begin,
                                                                problem.mark_end - problem.mark_begin)
                                                  : "")},
                    {"outcome", workspace.scrub(problem.outcome)},
                    {"fix", workspace.scrub(problem.fix)}});
  }
  return list;
}

Json notes_json(const Workspace& workspace, const std::vector<std::string>& notes) {
  Json list = Json::array();
  for (const std::string& note : notes) list.push_back(workspace.scrub(note));
  return list;
}

}  // namespace edgemill::server
