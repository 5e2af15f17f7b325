// Which column holds which field, as a gora-sql-mapping.xml says.
#pragma once

#include "edgemill/records.h"
#include "formats/avro_schema.h"

namespace edgemill::records {

struct MappedColumn {
  const avro::Field* field = nullptr;  // null for the key
  std::string name;
  int length = 0;
  std::string sql_type;  // empty: by the field's type
};

struct Mapping {
  avro::Schema schema;
  std::string table;
  bool has_integer_key = false;
  std::vector<MappedColumn> columns;  // the key, then fields in the schema's order

  bool is_of_pages() const { return schema.root().name == "org.apache.nutch.storage.WebPage"; }
};

// The key as a column beside the fields.
std::string key_name(const Mapping& mapping);

// Paths start at `folder`. Throws UsageError.
Mapping read_mapping(const RecordStoreOptions& options, const std::filesystem::path& folder);

}  // namespace edgemill::records
