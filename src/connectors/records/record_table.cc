#include "connectors/records/record_table.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "connectors/records/cells.h"
#include "connectors/sql/inserter.h"
#include "connectors/sql/session.h"
#include "core/names.h"
#include "core/schema.h"

namespace edgemill::records {
namespace {

using sql::Brand;
using sql::Parameter;

// For each column: its name, its most characters, its most bytes, and its collation.
sql::Lines describe_limits(sql::Connection& connection, Brand brand, const sql::TableName& table) {
  const std::string name = connection.literal(table.name);
  if (brand == Brand::sqlite) {
    return sql::look_up(
        connection,
        fmt::format(
            "SELECT name, iif(type LIKE '%char%(%', 0 + substr(type, instr(type, '(') + 1), ''), '', '' "
            "FROM pragma_table_info({})",
            name));
  }
  if (brand == Brand::postgresql) {
    return sql::look_up(
        connection,
        fmt::format("SELECT attname::text, (atttypmod - 4)::text, '', '' FROM pg_attribute WHERE attrelid = "
                    "{}::regclass AND atttypid IN (1042, 1043) AND atttypmod > 0",
                    connection.literal(connection.dialect().quote(table))));
  }
  // An index on a prefix would take longer keys that start alike for one.
  return sql::look_up(
      connection,
      fmt::format(
          "SELECT c.column_name, IFNULL(s.sub_part, c.character_maximum_length), c.character_octet_length * "
          "IF(c.character_set_name LIKE 'utf8%' OR c.character_set_name IS NULL, 1, NULL), c.collation_name "
          "FROM information_schema.columns c LEFT JOIN information_schema.statistics s ON s.table_schema = "
          "c.table_schema "
          "AND s.table_name = c.table_name AND s.column_name = c.column_name AND s.non_unique = 0 "
          "WHERE c.table_schema = {} AND c.table_name = {}",
          table.schema.empty() ? "DATABASE()" : connection.literal(table.schema), name));
}

}  // namespace

sql::Address record_address(const RecordStoreOptions& options, const std::filesystem::path& folder) {
  const bool is_path = !options.url.empty() && options.url.find(':') == std::string::npos;
  sql::Address address =
      sql::parse_address(is_path ? "sqlite:" + options.url : options.url, options.client, folder);
  if (address.brand == Brand::odbc)
    throw UsageError(
        Problem{.what = "records cannot be stored through ODBC", .fix = "use SQLite, PostgreSQL or MySQL"});
  return address;
}

RecordTable::RecordTable(Mapping mapping, Brand brand, sql::Connection& connection, sql::Connection* creator)
    : mapping_(std::move(mapping)), brand_(brand) {
  const auto found = sql::find_table(connection, brand, mapping_.table);
  name_ = found.value_or(sql::split_table_name(mapping_.table));
  const std::string owner = "table " + quote(name_.text());
  if (!found && creator == nullptr)
    throw UsageError(Problem{.what = "there is no " + owner,
                             .fix = suggest(mapping_.table, names_of(connection.tables()), "tables")});
  if (!found) create(*creator);
  const auto present =
      connection.describe(fmt::format("SELECT * FROM {} WHERE 1 = 0", connection.dialect().quote(name_)));
  const std::vector<std::string> names = names_of(present);
  for (const MappedColumn& mapped : mapping_.columns) {
    if (const auto place = find_name(names, mapped.name)) {
      columns_.push_back({mapped.field, present[*place]});
    } else if (mapped.field == nullptr) {
      throw UsageError(Problem{.what = fmt::format("{} has no key column {}", owner, quote(mapped.name)),
                               .fix = "name it in a mapping file"});
    }
  }
  const std::vector<sql::Key> keys = connection.unique_keys(name_);
  if (std::ranges::count(keys, sql::Key{columns_[0].column.name}) == 0)
    throw UsageError(
        Problem{.what = fmt::format("{} does not keep {} unique", owner, quote(columns_[0].column.name)),
                .fix = "make it the primary key"});
  read_limits(connection);
}

void RecordTable::create(sql::Connection& connection) {
  sql::check_new_name(brand_, name_.name);
  const sql::Dialect& dialect = connection.dialect();
  std::vector<std::string> parts;
  parts.reserve(mapping_.columns.size());
  for (const MappedColumn& column : mapping_.columns) {
    sql::check_new_name(brand_, column.name);
    parts.push_back(fmt::format("{} {}{}", dialect.quote(column.name),
                                column_type(mapping_, column, brand_, connection),
                                column.field == nullptr ? " NOT NULL PRIMARY KEY" : ""));
  }
  connection.execute(
      fmt::format("CREATE TABLE IF NOT EXISTS {} ({}){}", dialect.quote(name_), fmt::join(parts, ", "),
                  brand_ == Brand::mysql ? " ENGINE = InnoDB ROW_FORMAT = DYNAMIC" : ""),
      {});
}

void RecordTable::read_limits(sql::Connection& connection) {
  for (const auto& line : describe_limits(connection, brand_, name_)) {
    const auto stored =
        std::ranges::find(columns_, line[0], [](const StoredColumn& each) { return each.column.name; });
    if (stored == columns_.end()) continue;
    if (!line[1].empty()) stored->most_characters = std::stoull(line[1]);
    if (!line[2].empty()) stored->most_bytes = std::stoull(line[2]);
    if (stored == columns_.begin() && line[3].ends_with("_ci"))
      notes_.push_back(
          fmt::format("the keys of {} ignore case ({}), so two that differ only in that share a row",
                      name_.text(), line[3]));
  }
}

int RecordTable::column_of(const std::string& field) const {
  for (int i = 1; i < std::ssize(columns_); ++i) {
    if (columns_[i].field->name == field) return i;
  }
  const avro::Node& record = mapping_.schema.root();
  if (find_named(record.fields, field) == nullptr)
    throw UsageError(Problem{.what = fmt::format("{} has no field {}", record.name, quote(field)),
                             .fix = suggest(field, names_of(record.fields), "fields")});
  throw UsageError(Problem{
      .what = fmt::format("table {} has no column for the field {}", quote(name_.text()), quote(field)),
      .fix = "add one to the table and its mapping, or leave the field out"});
}

Parameter RecordTable::key_cell(std::string key) const {
  std::int64_t number = 0;
  if (mapping_.has_integer_key && !RE2::FullMatch(key, R"((-?\d+))", &number))
    throw DataError(Problem{.what = fmt::format("the key {} is no integer", quote(key))});
  Parameter cell = mapping_.has_integer_key ? Parameter{Parameter::integer, std::to_string(number)}
                                            : Parameter{Parameter::text, std::move(key)};
  check(0, cell);
  return cell;
}

void RecordTable::check(int column, const Parameter& cell) const {
  const StoredColumn& stored = columns_[column];
  const std::string& text = cell.spelling;
  const auto refuse = [&](const std::string& what, const std::string& fix) {
    throw DataError(Problem{.column_name = stored.column.name, .what = what, .fix = fix});
  };
  const bool is_text = cell.kind == Parameter::text;
  if (is_text && !simdjson::validate_utf8(text))
    refuse(quote(text) + " is not UTF-8 text", "convert it to UTF-8");
  if (is_text && (column == 0 || brand_ == Brand::postgresql) && text.find('\0') != std::string::npos)
    refuse("this column cannot hold a NUL character", "remove it");
  if (!is_text && cell.kind != Parameter::blob) return;
  if (text.size() > stored.most_bytes)
    refuse(fmt::format("{} bytes are too long for its {}", text.size(), stored.most_bytes),
           "widen the column");
  if (!is_text || text.size() <= stored.most_characters) return;
  const auto characters = std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
  if (std::cmp_greater(characters, stored.most_characters))
    refuse(fmt::format("{} characters are too long for its {}", characters, stored.most_characters),
           column == 0 && brand_ == Brand::mysql ? "map the key as VARBINARY(3072) in a new table"
                                                 : "widen the column");
}

// A bulk copy is twice as fast as an upsert, and fails on a key that is there. So it is tried ever more
// rarely while it fails.
std::int64_t RecordTable::write(sql::Connection& connection, const RowGroup& rows, Existing existing,
                                const std::function<void(std::size_t, const sql::Failure&)>& on_refusal) {
  constexpr std::size_t most_cells = 12'000;
  constexpr std::size_t most_bytes = 1 << 20;
  constexpr std::size_t least_for_a_copy = 100;
  sql::Destination destination(brand_, name_, {columns_[0].column.name});
  destination.conflict = existing == Existing::refuse ? Conflict::reject : Conflict::update;
  destination.keeps_existing = existing == Existing::keep;
  for (const int column : rows.columns) destination.columns.push_back(columns_[column].column);
  sql::Inserter inserter(connection, destination);
  const std::size_t width = rows.columns.size();
  std::int64_t inserted = 0;
  for (std::size_t first = 0, end = 0; first < rows.cells.size(); first = end) {
    for (std::size_t bytes = 0;
         end < rows.cells.size() && (end % width != 0 || (end - first < most_cells && bytes < most_bytes));
         ++end)
      bytes += rows.cells[end].spelling.size();
    const auto cells = std::span(rows.cells).subspan(first, end - first);
    if (cells.size() >= least_for_a_copy * width && copies_to_skip_-- <= 0) {
      const bool is_copied = connection.copy_in(name_, names_of(destination.columns), cells);
      failed_copies_ = is_copied ? 0 : std::min(failed_copies_ + 1, 7);
      copies_to_skip_ = (1 << failed_copies_) / 2 - 1;
      inserted += is_copied ? static_cast<std::int64_t>(cells.size() / width) : 0;
      if (is_copied) continue;
    }
    inserted += inserter.insert(cells, [&](std::size_t row, const sql::Failure& failure) {
      on_refusal(first / width + row, failure);
    });
  }
  return inserted;
}

}  // namespace edgemill::records
