// The SQL source does the reading. This only names its columns after the fields, and decodes them.
#include <algorithm>
#include <utility>

#include <arrow/builder.h>

#include "connectors/records/cells.h"
#include "connectors/records/record_jobs.h"
#include "connectors/records/web_page.h"
#include "connectors/sql/sql_source.h"
#include "core/arrow_status.h"
#include "core/cast.h"
#include "core/names.h"
#include "formats/avro_columns.h"

namespace edgemill::records {
namespace {

std::shared_ptr<arrow::Array> urls_of(const sql::Column& /*column*/, std::span<const std::string_view> keys,
                                      int /*request*/, std::vector<RowFault>& /*faults*/) {
  arrow::StringBuilder urls;
  for (const std::string_view key : keys) require(urls.AppendOrNull(url_of(key)));
  return require(urls.Finish());
}

std::vector<sql::Selected> as_fields(const Mapping& mapping, const std::vector<sql::Selected>& stored) {
  std::vector<std::string> names;
  names.reserve(stored.size());
  for (const sql::Selected& each : stored) names.push_back(each.column.name);
  std::vector<sql::Selected> fields;
  for (const MappedColumn& mapped : mapping.columns) {
    const auto place = find_name(names, mapped.name);
    if (!place && mapped.field == nullptr)
      throw UsageError(Problem{.what = "there is no key column " + quote(mapped.name),
                               .fix = "name it in a gora_mapping"});
    if (!place) continue;
    sql::Column& column = fields.emplace_back(stored[*place]).column;
    column.name = mapped.field != nullptr ? mapped.field->name : key_name(mapping);
    if (mapped.field == nullptr) continue;
    column.decoded_type = nearest_type(*avro::ColumnBuilder(*mapped.field->type).type());
    column.decode = [schema = mapping.schema, field = mapped.field](const sql::Column& self, auto cells,
                                                                    int request, auto& faults) {
      return decode_cells(*field, self, cells, request, faults);
    };
  }
  if (!mapping.is_of_pages()) return fields;
  sql::Selected url = fields[0];
  url.column.name = url_column;
  url.column.decoded_type = arrow::utf8();
  url.column.decode = urls_of;
  fields.insert(fields.begin() + 1, url);
  return fields;
}

}  // namespace

std::unique_ptr<Source> open_source(const SourceSpec& spec, const std::filesystem::path& folder,
                                    std::shared_ptr<sql::Session> session) {
  const Mapping mapping =
      read_mapping({.schema = spec.avro_schema, .mapping = spec.gora_mapping, .table = spec.table}, folder);
  SourceSpec table = spec;
  if (table.query.empty()) table.table = mapping.table;
  return sql::open_source(table, std::move(session),
                          [&](const auto& stored) { return as_fields(mapping, stored); });
}

}  // namespace edgemill::records
