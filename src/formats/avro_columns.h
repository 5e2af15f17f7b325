// From Avro's binary encoding to Arrow; docs/avro.md has the types.
#pragma once

#include <map>

#include <arrow/type_fwd.h>

#include "core/types.h"
#include "formats/avro_binary.h"

namespace edgemill::avro {

// A Caster takes its arrays to our own types. The schema must outlive it.
class ColumnBuilder {
 public:
  // Throws UsageError for a schema that unfolds to too many columns.
  explicit ColumnBuilder(const Node& type);
  ColumnBuilder(ColumnBuilder&&) noexcept;
  ~ColumnBuilder();

  const Type& type() const;
  // How many columns it is made of, outside lists and maps.
  std::size_t width() const;
  // After a throw, it can only be destroyed.
  void append(Input& input);
  void append_null();
  std::shared_ptr<arrow::Array> finish();

  struct Shape;

 private:
  std::unique_ptr<const Shape> shape_;
  std::unique_ptr<arrow::ArrayBuilder> builder_;
};

// By folded name: the types as which text is read for those fields. One with a choice of types is left out.
std::map<std::string, Type> field_types(const Node& record);

// How many of its units make a second, for a time or a timestamp. Otherwise 0.
std::int64_t units_per_second(const Node& type);
bool is_decimal(const Node& type);

}  // namespace edgemill::avro
