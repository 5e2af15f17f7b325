// A table description: which keys are rows, and how their bytes become columns.
#pragma once

#include <memory>

#include "connectors/redis/settings.h"
#include "connectors/redis/time_reader.h"
#include "core/types.h"
#include "edgemill/error.h"
#include "formats/avro_schema.h"

namespace edgemill::redis {

enum class Format { dummy, raw, csv, json, avro, hash, zset };

// Where a column's value comes from. The internal ones are in their columns' order.
enum class Origin {
  key_text,
  value_text,
  value_corrupt,
  value_length,
  key_corrupt,
  key_length,
  key_field,
  value_field,
};

struct Field {
  std::string name;
  Origin origin = Origin::value_field;
  std::string sql_type;
  Type type;
  int integer_bits = 0;                    // 0 unless it is an integer
  std::size_t most_characters = SIZE_MAX;  // of a VARCHAR
  bool is_nested = false;                  // an ARRAY or a MAP, which is JSON text
  std::optional<TimeReader> time;
  bool is_hidden = false;
  std::string comment;

  std::vector<std::string> path;  // json and avro; for a hash, its one field
  std::size_t start = 0;          // raw: the first byte; csv: the position
  std::optional<std::size_t> end;
  bool is_stored_as_float = false;

  // Only a query that uses the column fails over this.
  std::optional<Problem> mistake;
};

struct Group {
  Format format = Format::dummy;
  std::optional<avro::Schema> schema;
};

struct Table {
  std::string schema;
  std::string name;
  std::string prefix;      // of all its keys
  std::string sorted_set;  // whose members are its keys, for Format::zset
  Group key;
  Group value;
  std::vector<Field> fields;
  std::optional<Problem> mistake;  // likewise, for any query on the table

  std::string full_name() const { return schema + '.' + name; }
  // Throws UsageError with the mistakes that keep those fields from being read.
  void check(const std::vector<int>& used) const;
};

// Throws UsageError.
Table parse_description(const std::string& json, const std::filesystem::path& file, const Settings& settings);
// For a name, with or without its schema, that has no description.
Table dummy_table(const std::string& name, const Settings& settings);

}  // namespace edgemill::redis
