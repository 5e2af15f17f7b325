// Records that an Avro schema describes, in an SQL table that Apache Gora could have written; see
// docs/records.md.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <variant>

#include "edgemill/graph.h"

namespace edgemill {

// Text, bytes and an enum's symbol are a string; a map and a nested record are a Map. A logical type is its
// underlying value.
struct FieldValue : std::variant<std::monostate, bool, std::int64_t, double, std::string,
                                 std::vector<FieldValue>, std::map<std::string, FieldValue>> {
  using List = std::vector<FieldValue>;
  using Map = std::map<std::string, FieldValue>;
  using variant::variant;

  bool is_null() const { return index() == 0; }
  // Throws std::bad_variant_access.
  template <class T>
  const T& as() const {
    return std::get<T>(*this);
  }
};

class Record {
 public:
  // Throws std::out_of_range for a field that was neither read nor set.
  const FieldValue& operator[](const std::string& field) const { return fields_.at(field); }
  // Both mark the field as changed.
  Record& set(const std::string& field, FieldValue value) {
    edit(field) = std::move(value);
    return *this;
  }
  FieldValue& edit(const std::string& field) { return fields_[*changed_.insert(field).first]; }

  const FieldValue::Map& fields() const { return fields_; }
  const std::set<std::string>& changed() const { return changed_; }

 private:
  friend class RecordStore;
  FieldValue::Map fields_;
  std::set<std::string> changed_;
};

// In place of a schema's file: Nutch's WebPage.
inline constexpr const char* nutch_schema = "nutch";

struct RecordStoreOptions {
  std::string url;
  std::map<std::string, std::string> client;    // as in SourceSpec
  std::filesystem::path schema = nutch_schema;  // an .avsc file
  std::filesystem::path mapping;                // a gora-sql-mapping.xml; empty: a column for each field
  std::string table;                            // empty: the mapping's, or else the record's name
  std::string crawl_id;                         // goes before the table's name
  bool creates_table = true;
  bool is_read_only = false;
  std::size_t buffer_bytes = 16 << 20;  // past this, changes go to the database, but are not yet committed
};

struct RecordQuery {
  std::optional<std::string> start;  // both inclusive, in the database's order
  std::optional<std::string> end;
  std::vector<std::string> fields;  // empty: all
  std::int64_t limit = 0;           // 0: none
};

// Changes are seen at once through this store, and by others after flush(). Use it from one thread at a time.
// An IoError undoes all changes since the last flush, and the next flush then fails too.
class RecordStore {
 public:
  explicit RecordStore(const RecordStoreOptions& options);
  // Closes it, unless an exception is passing, and can tell of a failure only on standard error.
  ~RecordStore();

  // Writes the record's changed fields. Throws DataError, and takes nothing of it, if one does not fit.
  void put(const std::string& key, const Record& record);
  std::optional<Record> get(const std::string& key, const std::vector<std::string>& fields = {});
  // In the order of the keys. `each` may use the store.
  void query(const RecordQuery& query,
             const std::function<void(const std::string& key, Record record)>& each);
  // The same as a table whose first column is the key. It must not outlive the store.
  Table scan(const RecordQuery& query);

  // Whether there was such a record.
  bool remove(const std::string& key);
  // Removes those records or, if the query has fields, makes just those null. Returns how many.
  std::int64_t remove(const RecordQuery& query);

  // One transaction, with all changes or none.
  void flush();
  // Flushes, and throws if that fails.
  void close();

 private:
  class Engine;
  Engine& engine();
  std::unique_ptr<Engine> engine_;
};

}  // namespace edgemill
