#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/neo4j/bolt.h"
#include "connectors/neo4j/neo4j.h"
#include "core/names.h"
#include "formats/sampled_types.h"

namespace edgemill::neo4j {
namespace {

struct ReadingLink {
  ServerAddress address;
  std::stop_token stop;
};

// Streams a query. If its rows are ordered by a key in their last column, a lost connection resumes after the
// last key whose rows are all given.
class Pages {
 public:
  // `cypher` gives the query for all rows, or for those after $last.
  Pages(std::shared_ptr<const ReadingLink> link, std::function<std::string(bool resumes)> cypher,
        bool has_key, std::function<Value(const std::vector<std::string>&, Value)> shape)
      : link_(std::move(link)), cypher_(std::move(cypher)), has_key_(has_key), shape_(std::move(shape)) {}

  std::vector<std::string> operator()() {
    std::vector<std::string> page;
    while (page.empty() && !has_ended_) {
      persevere(link_->address.number("retry_seconds", 120, 0), link_->stop, [&](bool) { fetch(); });
      auto end = held_.end();
      while (has_key_ && !has_ended_ && end != held_.begin() && (end - 1)->back() == held_.back().back())
        --end;
      if (has_key_ && end != held_.begin()) last_ = (end - 1)->back();
      for (auto row = held_.begin(); row != end; ++row)
        page.push_back(json_of(shape_(columns_, std::move(*row))));
      held_.erase(held_.begin(), end);
    }
    has_given_ = true;
    return page;
  }

 private:
  void fetch() {
    constexpr std::int64_t page_rows = 4000;
    Answer answer;
    if (auto open = std::exchange(bolt_, nullptr)) {
      answer = open->pull(page_rows);
      bolt_ = std::move(open);
    } else {
      if (has_given_ && !last_.is_string() && !last_.is_number()) {
        link_->address.fail(ServerFailure::fatal,
                            "the connection was lost, and the read has no key to go on from",
                            "give the label a unique constraint, or the query a split_by column");
      }
      held_.clear();
      open = Bolt::open(link_->address, link_->stop);
      answer = open->read(cypher_(has_given_), {{"last", last_}}, page_rows);
      columns_ = answer.columns;
      bolt_ = std::move(open);
    }
    std::ranges::move(answer.rows, std::back_inserter(held_));
    has_ended_ = !answer.has_more;
  }

  std::shared_ptr<const ReadingLink> link_;
  std::function<std::string(bool)> cypher_;
  bool has_key_;
  std::function<Value(const std::vector<std::string>&, Value)> shape_;
  std::shared_ptr<Bolt> bolt_;
  std::vector<std::string> columns_;
  std::vector<Value> held_;
  Value last_;
  bool has_given_ = false;
  bool has_ended_ = false;
};

Value name_cells(const std::vector<std::string>& columns, Value cells) {
  Value row = Value::object();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] != "_resume") row[columns[i]] = std::move(cells.at(i));
  }
  return flatten(std::move(row));
}

// The types of the id's parts.
class SampledId {
 public:
  void add(const Value& id) {
    const Value parts = id.is_string() ? Value::parse(id.get<std::string>(), nullptr, false) : Value();
    std::vector<std::string> own;
    for (const Value& part : parts.is_array() && parts.size() > 1 ? parts : Value::array({id}))
      own.emplace_back(part.is_number_integer() ? "int64" : "string");
    types = types.empty() || types == own ? own : std::vector<std::string>{"string"};
  }

  std::vector<std::string> types;
};

class Reader final : public GraphReader {
 public:
  Reader(const std::string& url, const Settings& client, const std::stop_token& stop)
      : link_(std::make_shared<ReadingLink>(parse_address(url, client), stop)),
        bolt_(Bolt::open(link_->address, stop)) {}

  GraphSchema scan(std::int64_t sample) override {
    schema_ = {.source = link_->address.shareable};
    sample_ = sample > 0 ? sample : INT64_MAX;
    for (const Value& row : bolt_->read("CALL db.labels() YIELD label RETURN label ORDER BY label").rows)
      scan_vertices(row.at(0));
    for (const Value& row :
         bolt_->read("CALL db.relationshipTypes() YIELD relationshipType AS type RETURN type ORDER BY type")
             .rows)
      scan_edges(row.at(0));
    const Value odd = bolt_
                          ->read(
                              "MATCH (n) RETURN count(CASE WHEN size(labels(n)) = 0 THEN 1 END), count(CASE "
                              "WHEN size(labels(n)) > 1 THEN 1 END)")
                          .rows.at(0);
    if (odd.at(0) > 0)
      schema_.notes.push_back(fmt::format(
          "{} nodes have no label, so only a query reads them and their relationships", odd[0].dump()));
    if (odd.at(1) > 0)
      schema_.notes.push_back(fmt::format(
          "{} nodes have several labels; each is a vertex of all of them, and its edges go to the first",
          odd[1].dump()));
    return schema_;
  }

  RowPages vertices(const VertexSchema& label) override {
    const std::string id = id_of(label.label, 'a');
    return paged(fmt::format("MATCH (a:{}) WHERE true", escape(label.label)), "properties(a), " + id,
                 label.label, [parts = label.id_type.size()](const auto&, Value cells) {
                   if (parts > 1) cells[0].erase("_id");
                   add_id(cells[0], "_id", cells[1], parts);
                   return std::move(cells[0]);
                 });
  }

  RowPages edges(const EdgeSchema& label, const VertexSchema& from, const VertexSchema& to) override {
    const auto is_first = [](char node, const std::string& name) {
      return fmt::format("labels({})[0] = {}", node, literal(name));
    };
    return paged(
        fmt::format("MATCH (a:{})-[e:{}]->(b:{}) WHERE {} AND {}", escape(from.label), escape(label.label),
                    escape(to.label), is_first('a', from.label), is_first('b', to.label)),
        fmt::format("properties(e), {}, {}", id_of(to.label, 'b'), id_of(from.label, 'a')), from.label,
        [from_parts = from.id_type.size(), to_parts = to.id_type.size()](const auto&, Value cells) {
          cells[0].erase(serial_key);
          add_id(cells[0], "_from", cells[2], from_parts);
          add_id(cells[0], "_to", cells[1], to_parts);
          return std::move(cells[0]);
        });
  }

  QueryResult query(const std::string& cypher, const std::string& key) override {
    const std::string text = cypher.substr(0, cypher.find_last_not_of("; \t\r\n") + 1);
    Answer sample;
    try {
      sample = Bolt::open(link_->address, link_->stop)->read(text, Value::object(), 10'000);
    } catch (const ServerFailure& failure) {
      if (failure.cause < ServerFailure::refused) throw;
      throw UsageError(failure.problems());
    }
    SampledTypes types;
    for (Value& cells : sample.rows) types.add(name_cells(sample.columns, std::move(cells)));
    std::vector<PropertyInfo> columns = types.columns();
    if (!key.empty() && !columns.empty() && find_named(columns, key) == nullptr)
      throw UsageError(Problem{.what = fmt::format("there is no column {} for split_by", quote(key)),
                               .fix = suggest(key, names_of(columns), "columns")});
    std::vector<std::string> returned = sample.columns;
    const std::string order =
        std::ranges::count(returned, key) > 0 ? escape(key) : escape(returned.at(0)) + '.' + escape(key);
    std::ranges::transform(returned, returned.begin(), escape);
    const auto whole = [=](bool resumes) {
      if (key.empty()) return std::string(text);
      return fmt::format("CALL {{ {}\n}} WITH *, {} AS _resume {} RETURN {}, _resume ORDER BY _resume", text,
                         order, resumes ? "WHERE _resume > $last OR _resume IS NULL" : "",
                         fmt::join(returned, ", "));
    };
    return {columns, [link = link_, whole, has_key = !key.empty()] {
              return Pages(link, whole, has_key, name_cells);
            }};
  }

 private:
  static std::string literal(const std::string& text) { return Value(text).dump(); }

  std::string id_of(const std::string& label, char node) const {
    const std::string& property = ids_.at(label);
    return property.empty() ? fmt::format("elementId({})", node)
                            : fmt::format("{}.{}", node, escape(property));
  }

  // The last of `cells` is the id of `a`, which has that label.
  RowPages paged(const std::string& match, const std::string& cells, const std::string& label,
                 std::function<Value(const std::vector<std::string>&, Value)> shape) const {
    const bool has_key = !ids_.at(label).empty();
    const auto cypher = [=, id = id_of(label, 'a')](bool resumes) {
      if (!has_key) return fmt::format("{} RETURN {}", match, cells);
      return fmt::format("{0} AND {2} {3} RETURN {1} ORDER BY {2}", match, cells, id,
                         resumes ? "> $last" : "IS NOT NULL");
    };
    return Pages(link_, cypher, has_key, std::move(shape));
  }

  std::int64_t count(const std::string& cypher) { return bolt_->read(cypher).rows.at(0).at(0); }

  // A unique property that every node has.
  std::string find_id(const std::string& label, std::int64_t nodes) {
    const Answer unique = bolt_->read(
        "SHOW CONSTRAINTS YIELD entityType, labelsOrTypes, properties, type WHERE entityType = 'NODE' AND "
        "labelsOrTypes = [$label] AND size(properties) = 1 "
        "AND (type CONTAINS 'UNIQUENESS' OR type CONTAINS 'KEY') RETURN properties[0] AS name ORDER BY name "
        "<> $usual, name",
        {{"label", label}, {"usual", link_->address.get("id_property", "_id")}});
    for (const Value& row : unique.rows) {
      if (count(fmt::format("MATCH (n:{}) RETURN count(n.{})", escape(label),
                            escape(row.at(0).get<std::string>()))) == nodes)
        return row[0];
    }
    schema_.notes.push_back(fmt::format(
        "{} has no unique property, so its ids are the server's own, which it may use again after deletions",
        quote(label)));
    return "";
  }

  void sample(const std::string& cypher, std::int64_t size, const std::function<void(Value&)>& each) {
    schema_.is_sampled = schema_.is_sampled || size > sample_;
    for (Answer page = bolt_->read(cypher + " LIMIT $most", {{"most", sample_}}, 5000);;
         page = bolt_->pull(5000)) {
      std::ranges::for_each(page.rows, each);
      if (!page.has_more) return;
    }
  }

  static std::vector<PropertyInfo> without(const SampledTypes& types, const char* hidden) {
    std::vector<PropertyInfo> columns = types.columns();
    std::erase_if(columns, [&](const PropertyInfo& column) { return column.name == hidden; });
    std::ranges::sort(columns, {}, &PropertyInfo::name);
    return columns;
  }

  void scan_vertices(const std::string& label) {
    const std::int64_t nodes = count(fmt::format("MATCH (n:{}) RETURN count(n)", escape(label)));
    if (nodes == 0) return;
    ids_[label] = find_id(label, nodes);
    SampledTypes types;
    SampledId id;
    sample(fmt::format("MATCH (n:{}) RETURN properties(n), {}", escape(label), id_of(label, 'n')), nodes,
           [&](const Value& row) {
             types.add(row.at(0));
             id.add(row.at(1));
           });
    schema_.vertices.push_back({label, nodes, id.types, without(types, "_id")});
  }

  void scan_edges(const std::string& type) {
    EdgeSchema label{type, 0};
    const std::string match = fmt::format("MATCH (a)-[e:{}]->(b)", escape(type));
    for (const Value& row :
         bolt_->read(match + " RETURN labels(a)[0] AS f, labels(b)[0] AS t, count(*) ORDER BY f, t").rows) {
      if (row.at(0).is_null() || row.at(1).is_null()) continue;
      label.ends.emplace_back(row[0], row[1]);
      label.count = label.count.value_or(0) + row.at(2).get<std::int64_t>();
    }
    if (label.ends.empty()) return;
    SampledTypes types;
    sample(match + " RETURN properties(e)", label.count.value_or(0),
           [&](const Value& row) { types.add(row.at(0)); });
    label.properties = without(types, serial_key);
    schema_.edges.push_back(std::move(label));
  }

  std::shared_ptr<const ReadingLink> link_;
  std::unique_ptr<Bolt> bolt_;
  GraphSchema schema_;
  std::int64_t sample_ = 0;
  std::map<std::string, std::string> ids_;  // each label's property; empty: its element id
};

}  // namespace

std::unique_ptr<GraphReader> open_reader(const std::string& url, const Settings& client,
                                         const std::stop_token& stop) {
  return std::make_unique<Reader>(url, client, stop);
}

}  // namespace edgemill::neo4j
