#include <algorithm>
#include <cstdio>
#include <exception>
#include <numeric>
#include <utility>

#include <arrow/array.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/records/cells.h"
#include "connectors/records/field_values.h"
#include "connectors/records/record_table.h"
#include "connectors/sql/cells.h"
#include "core/cast.h"
#include "core/names.h"
#include "edgemill/records.h"
#include "formats/avro_columns.h"
#include "formats/json_values.h"
#include "store/tables.h"

namespace edgemill {

using records::StoredColumn;
using sql::Parameter;

class RecordStore::Engine {
 public:
  // A query is read in pages by key, so that the connection is free between them.
  struct Cursor {
    RecordQuery query;
    std::vector<int> columns;
    std::optional<std::string> last_key;
    std::int64_t rows_left = 0;
  };

  explicit Engine(const RecordStoreOptions& options)
      : options_(options),
        address_(records::record_address(options, ".")),
        table_(open_table(records::read_mapping(options, "."))) {}

  const std::vector<StoredColumn>& columns() const { return table_.columns(); }

  void put(const std::string& key, const Record& record) {
    require_writable();
    std::map<int, Parameter> cells;
    std::string field;
    try {
      cells[0] = table_.key_cell(key);
      for (const std::string& name : record.changed()) {
        const int column = table_.column_of(field = name);
        const avro::Node& type = *columns()[column].field->type;
        std::string encoded;
        if (!record[name].is_null()) records::encode_value(type, record[name], encoded);
        table_.check(column,
                     cells[column] = record[name].is_null() ? Parameter() : records::to_cell(type, encoded));
      }
    } catch (const DataError& error) {
      throw DataError(placed(error.problems()[0], key, field, "The record was not taken."));
    }
    if (record.changed().empty()) return;
    auto& waiting = buffer_[cells[0].spelling];
    for (auto& [column, cell] : cells) {
      constexpr std::size_t overhead = 128;
      buffer_bytes_ += overhead + cell.spelling.size();
      waiting[column] = std::move(cell);
    }
    if (buffer_bytes_ > options_.buffer_bytes) send();
  }

  Cursor start(const RecordQuery& query) const {
    Cursor cursor{query,
                  std::vector<int>(query.fields.empty() ? columns().size() : 1),
                  {},
                  query.limit > 0 ? query.limit : INT64_MAX};
    std::iota(cursor.columns.begin(), cursor.columns.end(), 0);
    for (const std::string& field : query.fields) {
      const int column = field == records::key_name(table_.mapping()) ? 0 : table_.column_of(field);
      if (std::ranges::count(cursor.columns, column) == 0) cursor.columns.push_back(column);
    }
    return cursor;
  }

  // Empty at the end.
  sql::RawRows next_page(Cursor& cursor) {
    constexpr std::int64_t page_rows = 500;
    sql::RawRows rows;
    const std::int64_t wanted = std::min(cursor.rows_left, page_rows);
    const RecordQuery& query = cursor.query;
    if (wanted == 0) return rows;
    // So that getting and putting in turn still sends batches.
    if (!query.start || query.start != query.end || table_.mapping().has_integer_key ||
        buffer_.contains(*query.start))
      send();
    undoing_on_failure([&] {
      std::vector<std::string> cells;
      for (const int index : cursor.columns) {
        const std::string& conversion = columns()[index].column.conversion;
        cells.push_back(sql::fill(conversion.empty() ? "{}" : conversion, name_of(index)));
      }
      const std::string after =
          cursor.last_key ? fmt::format(" AND {} > {}", name_of(0), literal(*cursor.last_key)) : "";
      connection().stream(
          fmt::format("SELECT {} FROM {} WHERE {}{} ORDER BY {} LIMIT {}", fmt::join(cells, ", "),
                      table_name(), range_of(query), after, name_of(0), wanted),
          rows, [] {});
    });
    cursor.rows_left = rows.count() < wanted ? 0 : cursor.rows_left - wanted;
    if (rows.count() == 0) return rows;
    const std::string last = key_at(rows, rows.count() - 1);
    if (std::exchange(cursor.last_key, last) == last)
      throw DataError(
          placed({.what = "the keys are not stored as text", .fix = "convert them, as by CAST(id AS TEXT)"},
                 last, ""));
    return rows;
  }

  std::string key_at(const sql::RawRows& rows, std::int64_t row) const {
    return sql::spell_cell(columns()[0].column, rows.cell(row, 0));
  }

  FieldValue::Map fields_at(const Cursor& cursor, const sql::RawRows& rows, std::int64_t row) const {
    FieldValue::Map fields;
    for (int i = 1; i < std::ssize(cursor.columns); ++i) {
      const StoredColumn& stored = columns()[cursor.columns[i]];
      std::string encoded;
      try {
        const bool has_value = records::from_cell(*stored.field, stored.column, rows.cell(row, i), encoded);
        avro::Input input(encoded);
        fields[stored.field->name] =
            has_value ? records::decode_value(*stored.field->type, input) : FieldValue();
      } catch (const DataError& error) {
        throw DataError(placed(error.problems()[0], key_at(rows, row), stored.field->name));
      }
    }
    return fields;
  }

  arrow::FieldVector fields_of(const Cursor& cursor) const {
    arrow::FieldVector fields = {
        arrow::field(records::key_name(table_.mapping()),
                     table_.mapping().has_integer_key ? arrow::int64() : arrow::utf8())};
    for (const int index : std::span(cursor.columns).subspan(1)) {
      const avro::Field& field = *columns()[index].field;
      fields.push_back(arrow::field(field.name, nearest_type(*avro::ColumnBuilder(*field.type).type())));
    }
    return fields;
  }

  arrow::ArrayVector next_columns(Cursor& cursor, const arrow::FieldVector& fields) {
    static const Caster caster(Converter({}), convert_json);
    const sql::RawRows rows = next_page(cursor);
    if (rows.count() == 0) return {};
    const std::vector<sql::Cells> cells = sql::split_cells(rows);
    std::vector<RowFault> faults;
    arrow::ArrayVector arrays = {
        sql::CellDecoder({}).decode(columns()[0].column, cells[0], fields[0]->type(), 0, faults)};
    for (int i = 1; i < std::ssize(cells); ++i) {
      const StoredColumn& stored = columns()[cursor.columns[i]];
      arrays.push_back(caster.cast(records::decode_cells(*stored.field, stored.column, cells[i], i, faults),
                                   fields[i]->type(), i, faults));
    }
    if (!faults.empty())
      throw DataError(placed({.what = faults[0].what, .fix = faults[0].fix}, key_at(rows, faults[0].row),
                             fields[faults[0].request]->name()));
    return arrays;
  }

  std::int64_t remove(const RecordQuery& query) {
    std::vector<std::string> cleared;
    cleared.reserve(query.fields.size());
    for (const std::string& field : query.fields)
      cleared.push_back(name_of(table_.column_of(field)) + " = NULL");
    if (query.limit > 0)
      throw UsageError(Problem{.what = "a removal takes no limit", .fix = "give it an end"});
    send();
    undoing_on_failure([&] {
      const std::string change =
          cleared.empty() ? "DELETE FROM " + table_name()
                          : fmt::format("UPDATE {} SET {}", table_name(), fmt::join(cleared, ", "));
      transaction().execute(fmt::format("{} WHERE {}", change, range_of(query)), {});
    });
    return connection().changed_rows();
  }

  // Once some changes were undone, those since then are not the whole either.
  void flush() {
    try {
      undoing_on_failure([&] {
        if (has_undone_)
          throw IoError(Problem{.what = "an earlier failure undid changes that were not flushed",
                                .fix = "make them again"});
      });
      send();
      if (is_writing_)
        undoing_on_failure([&] { connection().commit(); },
                           "The changes since the last flush may not have been committed.");
    } catch (const IoError&) {
      has_undone_ = false;
      throw;
    }
    is_writing_ = false;
  }

 private:
  records::RecordTable open_table(records::Mapping mapping) {
    sql::Connection& opened = connection();
    return {std::move(mapping), address_.brand, opened,
            options_.creates_table && !options_.is_read_only ? &opened : nullptr};
  }

  sql::Connection& connection() {
    if (!connection_)
      connection_ = sql::connect(address_, options_.is_read_only ? sql::Access::read : sql::Access::write);
    return *connection_;
  }

  void require_writable() const {
    if (options_.is_read_only) throw UsageError(Problem{.what = "the store was opened only for reading"});
  }

  sql::Connection& transaction() {
    require_writable();
    if (!std::exchange(is_writing_, true)) connection().begin_writing();
    return connection();
  }

  std::string name_of(int column) { return connection().dialect().quote(columns()[column].column.name); }
  std::string table_name() { return connection().dialect().quote(table_.name()); }

  std::string literal(const std::string& key) {
    if (table_.mapping().has_integer_key) return table_.key_cell(key).spelling;
    if (key.find('\0') != std::string::npos)
      throw DataError(Problem{.what = "a key cannot hold a NUL character"});
    return connection().literal(key);
  }

  std::string range_of(const RecordQuery& query) {
    if (query.start && query.start == query.end)
      return fmt::format("{} = {}", name_of(0), literal(*query.start));
    return (query.start ? fmt::format("{} >= {}", name_of(0), literal(*query.start)) : "1 = 1") +
           (query.end ? fmt::format(" AND {} <= {}", name_of(0), literal(*query.end)) : "");
  }

  Problem placed(Problem problem, const std::string& key, const std::string& field,
                 const std::string& outcome = "") const {
    problem.file = fmt::format("{}, key {}", table_.name().text(), quote(key));
    problem.column_name = field;
    problem.outcome = outcome;
    return problem;
  }

  // Dropping the connection ends its transaction.
  void undoing_on_failure(const std::function<void()>& work,
                          const char* outcome = "The changes since the last flush were undone.") {
    try {
      work();
    } catch (IoError& error) {
      has_undone_ = has_undone_ || is_writing_ || !buffer_.empty();
      if (has_undone_) error.problems()[0].outcome = outcome;
      connection_ = nullptr;
      is_writing_ = false;
      buffer_.clear();
      throw IoError(error.problems());
    }
  }

  void send() {
    std::map<std::vector<int>, std::vector<Parameter>> groups;
    for (auto& [key, cells] : std::exchange(buffer_, {})) {
      std::vector<int> columns;
      columns.reserve(cells.size());
      for (const auto& [column, cell] : cells) columns.push_back(column);
      std::vector<Parameter>& group = groups[columns];
      for (auto& [column, cell] : cells) group.push_back(std::move(cell));
    }
    buffer_bytes_ = 0;
    for (auto& [columns, cells] : groups) {
      const records::RowGroup rows{columns, std::move(cells)};
      undoing_on_failure([&] {
        table_.write(transaction(), rows, records::Existing::update,
                     [&](std::size_t row, const sql::Failure& failure) {
                       throw IoError(
                           placed(failure.problems()[0], rows.cells[row * rows.columns.size()].spelling, ""));
                     });
      });
    }
  }

  RecordStoreOptions options_;
  sql::Address address_;
  std::unique_ptr<sql::Connection> connection_;
  records::RecordTable table_;
  bool is_writing_ = false;
  bool has_undone_ = false;
  std::map<std::string, std::map<int, Parameter>> buffer_;  // by key and column
  std::size_t buffer_bytes_ = 0;
};

RecordStore::RecordStore(const RecordStoreOptions& options) : engine_(std::make_unique<Engine>(options)) {}

RecordStore::~RecordStore() {
  try {
    if (std::uncaught_exceptions() == 0) close();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: a record store was not closed, and its flush failed: %s\n", error.what());
  }
}

RecordStore::Engine& RecordStore::engine() {
  if (!engine_) throw UsageError(Problem{.what = "the store is closed"});
  return *engine_;
}

void RecordStore::put(const std::string& key, const Record& record) { engine().put(key, record); }

std::optional<Record> RecordStore::get(const std::string& key, const std::vector<std::string>& fields) {
  std::optional<Record> found;
  query({key, key, fields}, [&](const std::string&, Record record) { found = std::move(record); });
  return found;
}

void RecordStore::query(const RecordQuery& query,
                        const std::function<void(const std::string&, Record)>& each) {
  Engine::Cursor cursor = engine().start(query);
  for (sql::RawRows rows = engine().next_page(cursor); rows.count() > 0; rows = engine().next_page(cursor)) {
    for (std::int64_t row = 0; row < rows.count(); ++row) {
      Record record;
      record.fields_ = engine().fields_at(cursor, rows, row);
      each(engine().key_at(rows, row), std::move(record));
    }
  }
}

Table RecordStore::scan(const RecordQuery& query) {
  Engine::Cursor cursor = engine().start(query);
  const arrow::FieldVector fields = engine().fields_of(cursor);
  return store::make_table(
      fields, [this, cursor, fields]() mutable { return engine().next_columns(cursor, fields); });
}

bool RecordStore::remove(const std::string& key) { return remove(RecordQuery{key, key}) > 0; }
std::int64_t RecordStore::remove(const RecordQuery& query) { return engine().remove(query); }
void RecordStore::flush() { engine().flush(); }

void RecordStore::close() {
  if (const std::unique_ptr<Engine> closing = std::move(engine_)) closing->flush();
}

}  // namespace edgemill
