#pragma once

#include <cstdio>

#include "edgemill/graph.h"
#include "query/value.h"

namespace edgemill::query {

// A result, gathered whole, since any row of SQLite's may have another type than the rows before.
class ResultRows {
 public:
  // `declared` is as declared_type() gives it, and counts if every value fits. A repeated name gets a number.
  void add_column(const std::string& name, Type declared = nullptr);
  // Row by row.
  void add(const Value& value);
  void add(std::string_view text) { add({.kind = Value::text, .bytes = text}); }

  Table finish() &&;

 private:
  struct Column {
    std::string name;
    Type declared;
    unsigned kinds = 0;  // a bit for each that was seen
    bool has_wide_integer = false;

    Type type() const;
  };

  void spill();
  arrow::ArrayVector next_batch(const arrow::FieldVector& fields);

  std::vector<Column> columns_;
  std::size_t next_column_ = 0;
  std::string latest_;  // the rows that are not in the file
  std::shared_ptr<std::FILE> file_;
};

}  // namespace edgemill::query
