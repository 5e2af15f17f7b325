#include "connectors/sql/sql_output.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "connectors/sql/inserter.h"
#include "core/json_text.h"
#include "core/names.h"

namespace edgemill::sql {
namespace {

// As PostgreSQL spells an array, or MySQL a set.
void append_items(std::string& out, const arrow::ListArray& lists, std::int64_t row, bool is_set) {
  const arrow::Array& items = *lists.values();
  out += is_set ? "" : "{";
  for (std::int64_t i = lists.value_offset(row); i < lists.value_offset(row + 1); ++i) {
    if (i > lists.value_offset(row)) out += ',';
    std::string text;
    append_text(text, items, i);
    if (is_set || items.IsNull(i)) {
      out += is_set ? text : "NULL";
    } else if (items.type_id() == arrow::Type::LIST) {
      append_items(out, static_cast<const arrow::ListArray&>(items), i, false);
    } else {
      out += '"';
      for (const char c : text) out.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
      out += '"';
    }
  }
  out += is_set ? "" : "}";
}

Parameter spell(const arrow::Array& values, std::int64_t row, const Column& column, Brand brand) {
  if (values.IsNull(row)) return {};
  const arrow::Type::type type = values.type_id();
  if (type == arrow::Type::BOOL)
    return {Parameter::integer, static_cast<const arrow::BooleanArray&>(values).Value(row) ? "1" : "0"};
  if (type == arrow::Type::BINARY)
    return {Parameter::blob, static_cast<const arrow::BinaryArray&>(values).GetString(row)};
  Parameter parameter{arrow::is_integer(type)    ? Parameter::integer
                      : arrow::is_floating(type) ? Parameter::real
                                                 : Parameter::text};
  std::string& text = parameter.spelling;
  if (type == arrow::Type::LIST && column.type->id() == type &&
      (!column.conversion.empty() || column.wire == Wire::comma_list)) {
    append_items(text, static_cast<const arrow::ListArray&>(values), row, column.wire == Wire::comma_list);
    return parameter;
  }
  append_text(text, values, row);
  if (type == arrow::Type::TIMESTAMP && brand != Brand::postgresql) {
    text.pop_back();
    std::ranges::replace(text, 'T', ' ');
  }
  return parameter;
}

class TableWriter final : public MappingWriter {
 public:
  TableWriter(Connection& connection, Destination destination, const MappingShape& mapping, bool had_rows)
      : connection_(connection),
        destination_(std::move(destination)),
        mapping_(mapping),
        had_rows_(had_rows) {}

  bool rejects_on_write() const override { return true; }
  std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
    return std::make_unique<Prepared>(*this, elements);
  }

  ElementCounts finish() override {
    if (had_rows_ && !has_input_ && !mapping_.allows_deletes) {
      throw DataError(Problem{.what = fmt::format("source {} is empty, so the mirror would empty table {}",
                                                  quote(mapping_.source), quote(mapping_.label)),
                              .fix = "if that is right, load with --allow-deletes"});
    }
    for (const std::string& statement : mapping_.table->after) connection_.execute(statement, {});
    return {.created = written_};
  }

 private:
  class Prepared final : public PreparedWrite {
   public:
    Prepared(TableWriter& writer, Elements& elements)
        : writer_(writer), elements_(elements), width_(elements.properties.size()) {
      const Destination& destination = writer.destination_;
      for (std::int64_t element = 0; element < elements.count; ++element) {
        if (elements.live[element] == 0) continue;
        rows_.push_back(element);
        for (std::size_t i = 0; i < width_; ++i)
          cells_.push_back(
              spell(*elements.properties[i], element, destination.columns[i], destination.brand));
      }
    }

    void write() override {
      writer_.has_input_ = writer_.has_input_ || elements_.count > 0;
      writer_.written_ += std::ssize(rows_);
      writer_.inserter_.insert(cells_, [&](std::size_t row, const Failure& failure) {
        --writer_.written_;
        elements_.reject(rows_[row], 0, "the table refuses this row: " + failure.problems()[0].what,
                         failure.problems()[0].fix);
      });
    }

   private:
    TableWriter& writer_;
    Elements& elements_;
    std::size_t width_;
    std::vector<std::int64_t> rows_;
    std::vector<Parameter> cells_;
  };

  Connection& connection_;
  Destination destination_;
  const MappingShape& mapping_;
  bool had_rows_;
  bool has_input_ = false;
  std::int64_t written_ = 0;
  Inserter inserter_{connection_, destination_};
};

}  // namespace

Output::Output(Address address, const std::stop_token& stop)
    : address_(std::move(address)),
      connection_(connect(address_, Access::write)),
      on_stop_(stop, [this] { connection_->interrupt(); }) {
  connection_->begin_writing();
}

std::unique_ptr<MappingWriter> Output::write(const MappingShape& mapping) {
  for (const std::string& statement : mapping.table->before) connection_->execute(statement, {});
  const Dialect& dialect = connection_->dialect();
  Destination destination(*connection_, address_.brand, mapping);
  bool had_rows = false;
  if (!destination.exists) {
    const auto apart = dialect.commits_on_create ? connect(address_, Access::write) : nullptr;
    (apart ? apart : connection_)->execute(destination.create_statement(*connection_, mapping), {});
  } else if (mapping.mode == Mode::mirror) {
    const std::string table = dialect.quote(destination.table);
    had_rows =
        look_up(*connection_, fmt::format("SELECT {} FROM {}", fill(dialect.as_text, "COUNT(*)"), table))
            .at(0)
            .at(0) != "0";
    connection_->execute("DELETE FROM " + table, {});
  }
  return std::make_unique<TableWriter>(*connection_, std::move(destination), mapping, had_rows);
}

void check_output(const Address& address, const MappingShape& mapping) {
  // `before` may be what makes the table.
  if (!mapping.table->before.empty()) return;
  std::error_code ignored;
  const bool is_new =
      address.brand == Brand::sqlite && !std::filesystem::exists(address.get("database"), ignored);
  const Destination fits(
      *connect(is_new ? Address{Brand::sqlite, {{"database", ":memory:"}}} : address, Access::read),
      address.brand, mapping);
}

}  // namespace edgemill::sql
