#include <utility>

#include <arrow/api.h>
#include <fmt/format.h>

#include "connectors/records/cells.h"
#include "connectors/records/record_jobs.h"
#include "connectors/records/record_table.h"
#include "connectors/records/web_page.h"
#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/names.h"
#include "formats/avro_encoder.h"

namespace edgemill::records {
namespace {

[[noreturn]] void refuse(const std::string& what, const std::string& fix) {
  throw UsageError(Problem{.what = what, .fix = fix});
}

RecordStoreOptions options_of(const TableMapping& spec) {
  return {.url = spec.into,
          .client = spec.client,
          .schema = spec.avro_schema,
          .mapping = spec.gora_mapping,
          .table = spec.table};
}

// What each of a mapping's columns is to a record.
struct Roles {
  Roles(const MappingShape& shape, const Mapping& mapping) {
    const TableMapping& spec = *shape.table;
    const avro::Node& record = mapping.schema.root();
    const std::vector<std::string> names = names_of(shape.properties);
    const auto url = mapping.is_of_pages() ? find_name(names, url_column) : std::nullopt;
    const std::string key_column = spec.key.empty() ? key_name(mapping) : spec.key[0];
    const auto found = find_name(names, key_column) || !spec.key.empty() ? find_name(names, key_column) : url;
    if (!found || spec.key.size() > 1)
      refuse("a record needs one key, and the rows have no column " + quote(key_column),
             "name that column as `key`");
    key = *found;
    key_is_url = found == url;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto field = find_name(names_of(record.fields), names[i]);
      if (field) {
        fields.emplace_back(i, &record.fields[*field]);
      } else if (i != key && i != url) {
        refuse(fmt::format("{} has no field {}", record.name, quote(names[i])),
               suggest(names[i], names_of(record.fields), "fields"));
      }
    }
  }

  std::size_t key = 0;
  bool key_is_url = false;
  std::vector<std::pair<std::size_t, const avro::Field*>> fields;
};

class RecordWriter final : public MappingWriter {
 public:
  RecordWriter(RecordTable table, const MappingShape& shape, sql::Connection& connection)
      : table_(std::move(table)),
        roles_(shape, table_.mapping()),
        spec_(*shape.table),
        connection_(connection) {
    for (const auto& [place, field] : roles_.fields) columns_.push_back(table_.column_of(field->name));
  }

  bool rejects_on_write() const override { return true; }

  std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
    std::vector<avro::Encoder> encoders;
    encoders.reserve(roles_.fields.size());
    for (const auto& [place, field] : roles_.fields)
      encoders.push_back(avro::make_encoder(*field->type, elements.properties[place]));
    RowGroup rows{columns_};
    std::vector<std::int64_t> origins;
    for (std::int64_t element = 0; element < elements.count; ++element) {
      if (elements.live[element] == 0) continue;
      try {
        add_row(elements, element, encoders, rows);
        origins.push_back(element);
      } catch (const DataError& error) {
        const std::string& column =
            table_.columns()[columns_[rows.cells.size() % columns_.size()]].column.name;
        rows.cells.resize(origins.size() * columns_.size());
        elements.reject(element, 0, fmt::format("column {}: {}", quote(column), error.problems()[0].what),
                        error.problems()[0].fix);
      }
    }
    return defer([this, &elements, rows = std::move(rows), origins = std::move(origins)] {
      written_ += std::ssize(origins);
      table_.write(
          connection_, rows, spec_.on_conflict == Conflict::reject ? Existing::refuse : Existing::update,
          [&](std::size_t row, const sql::Failure& failure) {
            --written_;
            elements.reject(origins[row], 0, "the table refuses this row: " + failure.problems()[0].what,
                            failure.problems()[0].fix);
          });
    });
  }

  ElementCounts finish() override {
    for (const std::string& statement : spec_.after) connection_.execute(statement, {});
    return {.created = written_};
  }

 private:
  void add_row(const Elements& elements, std::int64_t element, const std::vector<avro::Encoder>& encoders,
               RowGroup& rows) const {
    std::string text;
    append_text(text, *elements.properties[roles_.key], element);
    const auto url = roles_.key_is_url ? parse_url(text) : std::nullopt;
    if (text.empty() || (roles_.key_is_url && !url))
      throw DataError(Problem{.what = text.empty() ? "the key is empty" : quote(text) + " is no URL"});
    rows.cells.push_back(table_.key_cell(url ? key_of(*url) : text));
    for (std::size_t i = 0; const auto& [place, field] : roles_.fields) {
      sql::Parameter cell;
      if (elements.properties[place]->IsValid(element)) {
        text.clear();
        encoders[i](element, text);
        cell = to_cell(*field->type, text);
      }
      table_.check(columns_[++i], cell);
      rows.cells.push_back(std::move(cell));
    }
  }

  RecordTable table_;
  Roles roles_;
  const TableMapping& spec_;
  sql::Connection& connection_;
  std::vector<int> columns_ = {0};
  std::int64_t written_ = 0;
};

}  // namespace

void check_output(const MappingShape& mapping, const std::filesystem::path& folder) {
  const TableMapping& spec = *mapping.table;
  if (spec.mode == Mode::mirror || spec.on_conflict == Conflict::replace)
    refuse("records are only added and updated",
           "remove mode and on_conflict; to start afresh, empty the table in `before`");
  record_address(options_of(spec), folder);
  const Mapping read = read_mapping(options_of(spec), folder);
  for (const auto& [place, field] : Roles(mapping, read).fields) {
    try {
      avro::make_encoder(*field->type, require(arrow::MakeArrayOfNull(mapping.properties[place].type, 0)));
    } catch (const UsageError& error) {
      refuse(fmt::format("field {}: {}", quote(field->name), error.problems()[0].what),
             error.problems()[0].fix);
    }
  }
}

std::unique_ptr<MappingWriter> open_writer(const MappingShape& mapping, const std::filesystem::path& folder,
                                           sql::Connection& connection) {
  const RecordStoreOptions options = options_of(*mapping.table);
  const sql::Address address = record_address(options, folder);
  for (const std::string& statement : mapping.table->before) connection.execute(statement, {});
  const auto apart =
      connection.dialect().commits_on_create ? sql::connect(address, sql::Access::write) : nullptr;
  return std::make_unique<RecordWriter>(RecordTable(read_mapping(options, folder), address.brand, connection,
                                                    apart ? apart.get() : &connection),
                                        mapping, connection);
}

}  // namespace edgemill::records
