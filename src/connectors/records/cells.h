// Between a field's Avro bytes and its cell: a scalar is SQL's own value, and anything else stays in those
// bytes.
#pragma once

#include "connectors/records/mapping.h"
#include "connectors/sql/connection.h"
#include "core/source.h"

namespace edgemill::records {

sql::Parameter to_cell(const avro::Node& type, std::string_view encoded);

// Appends the Avro bytes of a cell, or for NULL those of the field's initial value. False if it has none.
// Throws DataError for a cell that is no such value.
bool from_cell(const avro::Field& field, const sql::Column& column, std::string_view cell, std::string& out);

// In the type that avro::ColumnBuilder gives. A cell that cannot be read is null, and adds a fault.
std::shared_ptr<arrow::Array> decode_cells(const avro::Field& field, const sql::Column& column,
                                           std::span<const std::string_view> cells, int request,
                                           std::vector<RowFault>& faults);

// For CREATE TABLE.
std::string column_type(const Mapping& mapping, const MappedColumn& column, sql::Brand brand,
                        sql::Connection& connection);

}  // namespace edgemill::records
