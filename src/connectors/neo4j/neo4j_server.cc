#include <thread>

#include <arrow/api.h>
#include <arrow/util/base64.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/neo4j/bolt.h"
#include "connectors/neo4j/neo4j.h"
#include "connectors/neo4j/statements.h"
#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/names.h"
#include "remote/sender.h"

namespace edgemill::neo4j {
namespace {

struct Link {
  Link(const std::string& url, const Settings& client, const std::stop_token& stop)
      : address(parse_address(url, client)), pool([this, stop] { return Bolt::open(address, stop); }) {}

  Answer read(const std::string& cypher, const Value& parameters = Value::object()) {
    return pool.use([&](Bolt& bolt) { return bolt.read(cypher, parameters); });
  }

  // A refusal keeps its connection, since finding a bad row takes many.
  Answer write(const std::string& cypher, std::string_view parameters = "\xA0") {
    std::exception_ptr refusal;
    Answer answer = pool.use([&](Bolt& bolt) {
      try {
        return bolt.write(cypher, parameters);
      } catch (const ServerFailure& failure) {
        if (failure.cause != ServerFailure::refused) throw;
        refusal = std::current_exception();
        return Answer();
      }
    });
    if (refusal) std::rethrow_exception(refusal);
    return answer;
  }

  WriteLimits limits() const {
    const int cores = static_cast<int>(std::thread::hardware_concurrency());
    return {static_cast<std::size_t>(address.number("batch", 5000)),
            std::min(address.number("writers", std::clamp(cores, 2, 8)), 256),
            static_cast<double>(address.number("retry_seconds", 120, 0)), 0.5, true};
  }

  ServerAddress address;
  BoltPool pool;
};

Packer start_rows(const std::string& variable, std::size_t count) {
  Packer rows;
  rows.map(1);
  rows.text(variable);
  rows.list(count);
  return rows;
}

// A list cannot mix types, so a composite id is JSON text.
void pack_identity(Packer& out, const Elements& elements, std::int64_t row, std::size_t more) {
  out.list(elements.ends.size() + elements.key.size() + more);
  for (const arrow::ArrayVector& parts : elements.ends) {
    std::string json;
    for (std::size_t part = 0; parts.size() > 1 && part < parts.size(); ++part)
      append_json(json += part == 0 ? '[' : ',', *parts[part], row);
    parts.size() == 1 ? out.cell(*parts[0], row) : out.text(json + ']');
  }
  for (const auto& part : elements.key) out.property(*part, row);
}

class Writer final : public BatchWriter {
 public:
  Writer(Link& link, const ServerMapping& mapping)
      : link_(link), mapping_(mapping), statements_(mapping, link.address.get("id_property", "_id")) {}

  // Looking for an earlier copy costs a hub's degree, and none can be there.
  void take_as_new() { is_new_ = true; }

  BatchOutcome write(const Batch& batch) override {
    const std::string rows = pack(batch);
    const Answer answer = link_.write(statements_.write(is_new_ && !batch.may_repeat), rows);
    BatchOutcome outcome{answer.count(mapping_.is_edges() ? "relationships-created" : "nodes-created"),
                         answer.count("nodes-deleted") + answer.count("relationships-deleted")};
    if (!mapping_.is_edges() || mapping_.mode == Mode::remove || answer.rows.at(0).at(0) == batch.rows.size())
      return outcome;
    try {
      for (const Value& row : link_.write(statements_.find_missing(), rows).rows)
        outcome.missing_ends.emplace_back(batch.rows[row.at(0)], row.at(1));
    } catch (ServerFailure& failure) {
      if (failure.cause != ServerFailure::fatal)
        failure.cause = ServerFailure::lost;  // since the rows are written
      throw;
    }
    return outcome;
  }

  std::string save(const Batch& batch) override {
    const Answer answer = link_.write(statements_.save(), pack(batch));
    Packer rows = start_rows("rows", answer.rows.size());
    for (const Value& row : answer.rows) {
      pack_identity(rows, batch.elements, batch.rows[row.at(0)], 1);
      rows.value(row.at(1));
    }
    return arrow::util::base64_encode(rows.bytes) + ' ' + statements_.restore();
  }

 private:
  static std::string pack(const Batch& batch) {
    Packer rows = start_rows("rows", batch.rows.size());
    for (const std::int64_t row : batch.rows) {
      pack_identity(rows, batch.elements, row, batch.elements.properties.size());
      for (const auto& property : batch.elements.properties) rows.property(*property, row);
    }
    return std::move(rows.bytes);
  }

  Link& link_;
  const ServerMapping& mapping_;
  Statements statements_;
  bool is_new_ = false;
};

// Neo4j has decimals and nested values only as text, and we cannot put back a list of times.
bool can_update(Update strategy, const arrow::DataType& type) {
  if (strategy == Update::first || strategy == Update::coalesce) return true;
  if (type.id() != arrow::Type::LIST) return type.id() != arrow::Type::DECIMAL128;
  return is_flat_list(type) &&
         (strategy != Update::append || !arrow::is_temporal(type.field(0)->type()->id()));
}

class Server final : public GraphServer {
 public:
  Server(const std::string& url, const Settings& client, const std::stop_token& stop)
      : link_(url, client, stop), id_(link_.address.get("id_property", "_id")) {}

  const std::string& name() const override { return link_.address.shown; }
  WriteLimits limits() const override { return link_.limits(); }

  std::optional<IdType> id_type(const std::string& label) override {
    const Answer answer = link_.read(fmt::format("MATCH (n:{0}) WHERE n.{1} IS NOT NULL RETURN n.{1} LIMIT 1",
                                                 escape(label), escape(id_)));
    if (answer.rows.empty()) return std::nullopt;
    const Value& id = answer.rows[0].at(0);
    const Value parts = id.is_string() ? Value::parse(id.get<std::string>(), nullptr, false) : Value();
    IdType type;
    for (const Value& part : parts.is_array() && parts.size() > 1 ? parts : Value::array({id}))
      type.push_back(part.is_number_integer() ? IdPartType::int64 : IdPartType::string);
    return type;
  }

  std::vector<Problem> vet(const Schema& /*schema*/, const std::vector<ServerMapping>& mappings) override {
    std::vector<Problem> problems;
    for (const ServerMapping& mapping : mappings) {
      for (const auto& [name, strategy] : mapping.updates) {
        const Type& type = find_named(mapping.properties, name)->type;
        if (can_update(strategy, *type)) continue;
        problems.push_back(
            {.line = mapping.line,
             .what = fmt::format("Neo4j cannot update {}, a {}, in that way", quote(name), type_name(*type)),
             .fix = "give it another type, or combine its values in a query"});
      }
    }
    return problems;
  }

  std::vector<std::string> doubts(const std::vector<ServerMapping>& mappings) override {
    std::set<std::string> labels;
    for (const ServerMapping& mapping : mappings) {
      for (const EndShape& end : mapping.ends) labels.insert(end.label);
    }
    std::vector<std::string> all;
    for (const std::string& label : labels) {
      if (!link_
               .read(fmt::format("MATCH (n:{}) WITH n LIMIT 1 WHERE n.{} IS NULL RETURN 1", escape(label),
                                 escape(id_)))
               .rows.empty())
        all.push_back(
            fmt::format("the server has {} nodes with no {}, which no row will match; if another property "
                        "holds their ids, add client: {{id_property: NAME}} to the job",
                        quote(label), printable(id_)));
    }
    return all;
  }

  void declare(const Schema& /*schema*/, const std::vector<ServerMapping>& mappings) override {
    for (const ServerMapping& mapping : mappings) {
      for (const EndShape& end : mapping.mode == Mode::remove ? std::vector<EndShape>() : mapping.ends) {
        if (!constrained_.contains(end.label))
          link_.write(fmt::format("CREATE CONSTRAINT IF NOT EXISTS FOR (n:{}) REQUIRE n.{} IS UNIQUE",
                                  escape(end.label), escape(id_)));
        constrained_.insert(end.label);
      }
    }
  }

  std::unique_ptr<BatchWriter> writer(const ServerMapping& mapping) override {
    auto writer = std::make_unique<Writer>(link_, mapping);
    if (!mapping.is_keyless() || mapping.mode == Mode::remove) return writer;
    // A mirror or a query sends the same rows on each turn, and a file each row once.
    const bool was_new =
        mapping.mode == Mode::append && mapping.has_fixed_order && began_empty_.contains(mapping.name);
    if (was_new || link_.read(fmt::format("MATCH ()-[e:{}]->() RETURN count(e)", escape(mapping.label)))
                           .rows.at(0)
                           .at(0) == 0) {
      began_empty_.insert(mapping.name);
      writer->take_as_new();
    }
    return writer;
  }

  void restore(const std::string& saved) override {
    const std::size_t space = saved.find(' ');
    link_.write(saved.substr(space + 1),
                require(arrow::util::base64_decode(std::string_view(saved).substr(0, space))));
  }

  void remove_serials(const std::string& label, std::int64_t first, std::int64_t last) override {
    link_.write(
        fmt::format("MATCH ()-[e:{0}]->() WHERE {2} <= e.{1} <= {3} CALL {{ WITH e DELETE e }} IN "
                    "TRANSACTIONS OF 10000 ROWS",
                    escape(label), serial_key, first, last));
  }

 private:
  Link link_;
  std::string id_;
  std::set<std::string> constrained_;
  std::set<std::string> began_empty_;
};

class StatementWriter final : public MappingWriter, public BatchWriter {
 public:
  StatementWriter(const MappingShape& mapping, std::stop_token stop)
      : mapping_(mapping), stop_(std::move(stop)), link_(mapping.table->into, mapping.table->client, stop_) {
    link_.read("RETURN 1");
  }

  bool rejects_on_write() const override { return true; }
  std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
    return defer(
        [&] { created_ += remote::send({*this, link_.limits(), stop_}, mapping_, elements).created; });
  }
  ElementCounts finish() override { return {.created = created_}; }

  BatchOutcome write(const Batch& batch) override {
    static const RE2 creates(R"((?i)(^|[^N\s])\s*\bCREATE\b)");
    if (batch.may_repeat && RE2::PartialMatch(mapping_.table->cypher, creates))
      link_.address.fail(
          ServerFailure::fatal,
          "the connection was lost with a batch under way, and sending it again might double it",
          "write the statement with MERGE");
    const std::string json_columns = ',' + link_.address.get("json_columns") + ',';
    Packer rows = start_rows(link_.address.get("variable", "batch"), batch.rows.size());
    for (const std::int64_t row : batch.rows) {
      rows.map(mapping_.properties.size());
      for (std::size_t column = 0; column < mapping_.properties.size(); ++column) {
        const std::string& name = mapping_.properties[column].name;
        const arrow::Array& cells = *batch.elements.properties[column];
        rows.text(name);
        json_columns.find(',' + name + ',') != std::string::npos&& cells.IsValid(row)
            ? rows.value(parse_cell(cells, row))
            : rows.cell(cells, row);
      }
    }
    link_.write(mapping_.table->cypher, rows.bytes);
    return {std::ssize(batch.rows)};
  }

 private:
  Value parse_cell(const arrow::Array& cells, std::int64_t row) const {
    std::string text;
    append_text(text, cells, row);
    const auto is_shallow = [&](int depth, Value::parse_event_t, Value&) {
      if (depth > 100) link_.address.fail(ServerFailure::refused, "its JSON is nested over 100 deep");
      return true;
    };
    Value value = Value::parse(text, is_shallow, false);
    if (value.is_discarded()) link_.address.fail(ServerFailure::refused, quote(text) + " is not JSON");
    return value;
  }

  MappingShape mapping_;
  std::stop_token stop_;
  Link link_;
  std::int64_t created_ = 0;
};

}  // namespace

bool is_url(const std::string& url) { return RE2::PartialMatch(url, R"((?i)^(neo4j|bolt)(\+s|\+ssc)?://)"); }

std::unique_ptr<GraphServer> open_server(const std::string& url, const Settings& client,
                                         const std::stop_token& stop) {
  return std::make_unique<Server>(url, client, stop);
}

std::unique_ptr<MappingWriter> open_statement_writer(const MappingShape& mapping,
                                                     const std::stop_token& stop) {
  return std::make_unique<StatementWriter>(mapping, stop);
}

}  // namespace edgemill::neo4j
