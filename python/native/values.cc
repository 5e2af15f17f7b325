// From Arrow's values to Python's, for users who have no Arrow library.
#include <arrow/api.h>
#include <arrow/extension_type.h>

#include "core/json_text.h"
#include "core/types.h"
#include "native.h"

namespace edgemill::python {
namespace {

template <class Array>
const Array& as(const arrow::Array& column) {
  return static_cast<const Array&>(column);
}

// The types that Python makes from their text, by the function of that name in edgemill._values.
nb::object from_text(const char* type, const arrow::Array& column, std::int64_t row) {
  static const nb::handle values = nb::module_::import_("edgemill._values").release();
  std::string text;
  append_text(text, column, row);
  return values.attr(type)(to_text(text));
}

nb::object list_of(const arrow::ListArray& lists, std::int64_t row) {
  nb::list items;
  for (std::int64_t i = lists.value_offset(row); i < lists.value_offset(row + 1); ++i)
    items.append(to_python(*lists.values(), i));
  return items;
}

nb::object map_of(const arrow::MapArray& maps, std::int64_t row) {
  nb::dict entries;
  for (std::int64_t i = maps.value_offset(row); i < maps.value_offset(row + 1); ++i)
    entries[to_python(*maps.keys(), i)] = to_python(*maps.items(), i);
  return entries;
}

nb::object record_of(const arrow::StructArray& records, std::int64_t row) {
  nb::dict fields;
  for (int i = 0; i < records.num_fields(); ++i)
    fields[to_text(records.type()->field(i)->name())] = to_python(*records.field(i), row);
  return fields;
}

}  // namespace

nb::str to_text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::object to_python(const arrow::Array& column, std::int64_t row) {
  if (column.IsNull(row)) return nb::none();
  switch (column.type_id()) {
    case arrow::Type::BOOL: return nb::bool_(as<arrow::BooleanArray>(column).Value(row));
    case arrow::Type::INT32: return nb::int_(as<arrow::Int32Array>(column).Value(row));
    case arrow::Type::INT64: return nb::int_(as<arrow::Int64Array>(column).Value(row));
    case arrow::Type::UINT32:
    case arrow::Type::UINT64: return from_text("integer", column, row);
    case arrow::Type::FLOAT: return nb::float_(as<arrow::FloatArray>(column).Value(row));
    case arrow::Type::DOUBLE: return nb::float_(as<arrow::DoubleArray>(column).Value(row));
    case arrow::Type::STRING: return to_text(as<arrow::StringArray>(column).GetView(row));
    case arrow::Type::BINARY: {
      const std::string_view bytes = as<arrow::BinaryArray>(column).GetView(row);
      return nb::bytes(bytes.data(), bytes.size());
    }
    case arrow::Type::DECIMAL128: return from_text("decimal", column, row);
    case arrow::Type::DATE32: return from_text("date", column, row);
    case arrow::Type::TIMESTAMP: return from_text("timestamp", column, row);
    case arrow::Type::FIXED_SIZE_BINARY: return from_text("uuid", column, row);
    case arrow::Type::EXTENSION: return from_text("composite_id", column, row);
    case arrow::Type::LIST: return list_of(as<arrow::ListArray>(column), row);
    case arrow::Type::MAP: return map_of(as<arrow::MapArray>(column), row);
    case arrow::Type::STRUCT: return record_of(as<arrow::StructArray>(column), row);
    case arrow::Type::DENSE_UNION: {
      const auto& members = as<arrow::DenseUnionArray>(column);
      return to_python(*members.field(members.child_id(row)), members.value_offset(row));
    }
    default: return from_text("text", column, row);
  }
}

}  // namespace edgemill::python
