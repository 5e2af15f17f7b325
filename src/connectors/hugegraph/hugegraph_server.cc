#include <thread>

#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/hugegraph/declaration.h"
#include "connectors/hugegraph/element_text.h"
#include "connectors/hugegraph/hugegraph.h"

namespace edgemill::hugegraph {
namespace {

constexpr std::size_t largest_batch = 500;

// Those of the elements that exist, by their ids as JSON. A request line holds only so many.
std::map<std::string, Json> fetch(Rest& rest, const std::string& kind, const std::set<std::string>& ids) {
  constexpr std::size_t longest_query = 4000;
  std::map<std::string, Json> found;
  std::string query;
  for (std::size_t left = ids.size(); const std::string& id : ids) {
    query += "&ids=" + escape(id);
    if (--left > 0 && query.size() < longest_query) continue;
    Json reply = rest.get(fmt::format("/traversers/{}?{}", kind, std::exchange(query, "").substr(1)));
    for (Json& element : reply[kind]) {
      const std::string own = element["id"].dump();
      found[own] = std::move(element);
    }
  }
  return found;
}

std::string as_dumped(const std::string& json) { return Json::parse(json).dump(); }

class Writer final : public BatchWriter {
 public:
  Writer(Rest& rest, const Catalog& catalog, const ServerMapping& mapping)
      : rest_(rest),
        mapping_(mapping),
        text_(catalog, mapping),
        kind_(mapping.is_edges() ? "edges" : "vertices") {}

  void adapt(Elements& elements) override { text_.adapt(elements); }

  BatchOutcome write(const Batch& batch) override {
    if (mapping_.mode == Mode::remove) return remove_all(batch);
    const bool creates_ends = std::ranges::any_of(mapping_.ends, &EndShape::create);
    if (!mapping_.is_edges() || mapping_.ends[0].may_dangle) return put(batch.elements, batch.rows, false);
    try {
      if (!creates_ends) return put(batch.elements, batch.rows, true);
    } catch (const ServerFailure& failure) {
      if (failure.cause != ServerFailure::refused ||
          !RE2::PartialMatch(failure.problems()[0].what, "Invalid vertex id|Undefined vertex"))
        throw;
    }
    return put_after_ends(batch);
  }

  std::string save(const Batch& batch) override {
    const std::set<std::string> ids = ids_of(batch);
    Json saved = {{"kind", kind_}, {"present", Json::array()}, {"absent", Json::array()}};
    std::map<std::string, Json> found = fetch(rest_, kind_, ids);
    for (const std::string& id : ids) {
      const auto element =
          found.find(mapping_.is_edges() ? Json(id).dump() : as_dumped(id.substr(id[0] == 'U' ? 1 : 0)));
      if (element == found.end()) {
        saved["absent"].push_back(id);
        continue;
      }
      if (text_.label().id_strategy == "PRIMARY_KEY" || mapping_.is_edges()) element->second.erase("id");
      saved["present"].push_back(std::move(element->second));
    }
    return saved.dump();
  }

 private:
  std::string id_of(const Elements& elements, std::int64_t row) const {
    return mapping_.is_edges() ? text_.edge_id(elements, row, rest_.is_at_least(1, 5))
                               : text_.route_id(elements, 0, row);
  }

  std::set<std::string> ids_of(const Batch& batch) const {
    std::set<std::string> ids;
    for (const std::int64_t row : batch.rows) ids.insert(id_of(batch.elements, row));
    return ids;
  }

  // An insert replaces all properties, so those that the mapping does not list need a strategy that keeps
  // them.
  Json strategies() const {
    Json all = Json::object();
    for (const std::string& name : text_.label().properties) {
      if (std::ranges::count(text_.label().keys, name) > 0) continue;
      if (mapping_.updates.contains(name)) all[name] = strategy_name(mapping_.updates.at(name));
      if (find_named(mapping_.properties, name) == nullptr) all[name] = "OVERRIDE";
    }
    return all;
  }

  BatchOutcome put(const Elements& elements, std::span<const std::int64_t> rows, bool checks_ends) {
    if (rows.empty()) return {};
    std::string list;
    for (const std::int64_t row : rows) text_.append_element(list += list.empty() ? '[' : ',', elements, row);
    list += ']';
    if (const Json merging = strategies(); !merging.empty()) {
      const std::string check = mapping_.is_edges() ? fmt::format(R"(,"check_vertex":{})", checks_ends) : "";
      rest_.send("PUT", fmt::format("/graph/{}/batch", kind_),
                 fmt::format(R"({{"{}":{},"update_strategies":{},"create_if_not_exist":true{}}})", kind_,
                             list, merging.dump(), check));
    } else if (mapping_.is_edges()) {
      rest_.send("POST", fmt::format("/graph/edges/batch?check_vertex={}", checks_ends), list);
    } else if (const Json ids =
                   Json::parse(rest_.send("POST", "/graph/vertices/batch", list), nullptr, false);
               ids.is_array() && text_.label().id_strategy == "PRIMARY_KEY" &&
               ids[0] != Json::parse(text_.vertex_id(elements, 0, rows[0]))) {
      rest_.address().fail(ServerFailure::fatal,
                           "the server splices ids in another way, so edges would miss their vertices",
                           "set vertex.encode_primary_key_number=true for the graph");
    }
    return {std::ssize(rows)};
  }

  BatchOutcome put_after_ends(const Batch& batch) {
    std::set<std::string> ids;
    for (const std::int64_t row : batch.rows)
      ids.insert({text_.route_id(batch.elements, 0, row), text_.route_id(batch.elements, 1, row)});
    std::map<std::string, Json> present = fetch(rest_, "vertices", ids);
    const auto id_at = [&](std::size_t end, std::int64_t row) {
      return as_dumped(text_.vertex_id(batch.elements, end, row));
    };
    std::vector<std::pair<std::int64_t, std::size_t>> missing;
    std::vector<std::int64_t> whole;
    std::array<std::string, 2> created;
    for (const std::int64_t row : batch.rows) {
      const auto lacks = [&](std::size_t end) {
        return !mapping_.ends[end].create && !present.contains(id_at(end, row));
      };
      if (lacks(0) || lacks(1)) {
        missing.emplace_back(row, lacks(0) ? 0 : 1);
        continue;
      }
      whole.push_back(row);
      for (const std::size_t end : {0, 1}) {
        if (present.try_emplace(id_at(end, row)).second)
          text_.append_bare_vertex(created[end] += created[end].empty() ? '[' : ',', batch.elements, end,
                                   row);
      }
    }
    for (const std::string& list : created) {
      if (!list.empty()) rest_.send("POST", "/graph/vertices/batch", list + ']');
    }
    return {.created = put(batch.elements, whole, false).created, .missing_ends = std::move(missing)};
  }

  // The API deletes one element at a time.
  BatchOutcome remove_all(const Batch& batch) {
    BatchOutcome outcome;
    // All labels share the custom ids.
    const bool may_be_foreign = !mapping_.is_edges() && text_.label().id_strategy != "PRIMARY_KEY";
    std::map<std::string, Json> found =
        may_be_foreign ? fetch(rest_, kind_, ids_of(batch)) : std::map<std::string, Json>();
    for (const std::int64_t row : batch.rows) {
      if (may_be_foreign &&
          found[as_dumped(text_.vertex_id(batch.elements, 0, row))]["label"] != mapping_.label)
        continue;
      if (mapping_.is_edges() && mapping_.key.size() != text_.label().keys.size()) {
        outcome.deleted += remove_between(batch.elements, row);
      } else {
        outcome.deleted += rest_.remove(kind_, id_of(batch.elements, row)) ? 1 : 0;
      }
    }
    return outcome;
  }

  std::int64_t remove_between(const Elements& elements, std::int64_t row) {
    const Json to = Json::parse(text_.vertex_id(elements, 1, row));
    std::vector<std::string> ids;
    for (Json token = ""; token.is_string();) {
      Json page = rest_.get(fmt::format("/graph/edges?vertex_id={}&direction=OUT&label={}&limit=5000&page={}",
                                        escape(text_.route_id(elements, 0, row)), escape(mapping_.label),
                                        escape(token.get<std::string>())));
      for (Json& edge : page["edges"]) {
        if (edge["inV"] == to) ids.push_back(edge["id"]);
      }
      token = page["page"];
    }
    return std::ranges::count_if(ids, [&](const std::string& id) { return rest_.remove("edges", id); });
  }

  Rest& rest_;
  const ServerMapping& mapping_;
  ElementText text_;
  std::string kind_;
};

// For a deletion from a label that the server does not have.
class Idle final : public BatchWriter {
 public:
  BatchOutcome write(const Batch& /*batch*/) override { return {}; }
};

class Server final : public GraphServer {
 public:
  Server(const std::string& url, const Settings& client, const std::stop_token& stop)
      : rest_(url, client, stop), catalog_(rest_.get("/schema")) {}

  const std::string& name() const override { return rest_.address().shown; }

  WriteLimits limits() const override {
    const ServerAddress& address = rest_.address();
    const int cores = static_cast<int>(std::thread::hardware_concurrency());
    return {std::min<std::size_t>(address.number("batch", largest_batch), largest_batch),
            std::min(address.number("writers", std::clamp(cores + 1, 2, 8)), 256),
            static_cast<double>(address.number("retry_seconds", 120, 0)), 2};
  }

  std::optional<IdType> id_type(const std::string& label) override {
    const Label* known = find_named(catalog_.vertices, label);
    return known != nullptr ? std::optional(catalog_.id_type(*known)) : std::nullopt;
  }

  std::vector<Problem> vet(const Schema& schema, const std::vector<ServerMapping>& mappings) override {
    std::vector<Problem> problems = hugegraph::declare(catalog_, schema, mappings).problems;
    for (const ServerMapping& mapping : mappings) {
      const Label* label = mapping.mode == Mode::remove && !mapping.key.empty()
                               ? find_named(catalog_.edges, mapping.label)
                               : nullptr;
      if (label != nullptr && !std::ranges::is_permutation(label->keys, names_of(mapping.key)))
        problems.push_back({.line = mapping.line,
                            .what = "the key is not the label's sort keys",
                            .fix = "list those, or none to delete all the edges between each pair"});
    }
    return problems;
  }

  void declare(const Schema& schema, const std::vector<ServerMapping>& mappings) override {
    catalog_ = Catalog(rest_.get("/schema"));
    for (const auto& [method, route, body] : hugegraph::declare(catalog_, schema, mappings).changes)
      rest_.change(method, route, body);
    catalog_ = Catalog(rest_.get("/schema"));
  }

  std::unique_ptr<BatchWriter> writer(const ServerMapping& mapping) override {
    const bool has_ends = std::ranges::all_of(
        mapping.ends, [&](const EndShape& end) { return id_type(end.label).has_value(); });
    if (!has_ends || (mapping.is_edges() && find_named(catalog_.edges, mapping.label) == nullptr))
      return std::make_unique<Idle>();
    return std::make_unique<Writer>(rest_, catalog_, mapping);
  }

  void restore(const std::string& saved) override {
    const Json before = Json::parse(saved);
    const std::string route = "/graph/" + before["kind"].get<std::string>();
    for (const Json& id : before["absent"]) rest_.remove(before["kind"], id);
    if (!before["present"].empty())
      rest_.send("POST", route + "/batch?check_vertex=false", before["present"].dump());
  }

  void remove_serials(const std::string& label, std::int64_t first, std::int64_t last) override {
    if (find_named(catalog_.edges, label) == nullptr) return;
    const auto next = rest_.pages("edges", label);
    for (Json page = next(); !page.empty(); page = next()) {
      for (Json& edge : page) {
        if (const Json& serial = edge["properties"][serial_key]; serial >= first && serial <= last)
          rest_.remove("edges", edge["id"]);
      }
    }
  }

 private:
  Rest rest_;
  Catalog catalog_;
};

}  // namespace

bool is_url(const std::string& url) { return RE2::PartialMatch(url, R"(^hugegraph(\+s)?://)"); }

std::unique_ptr<GraphServer> open_server(const std::string& url, const Settings& client,
                                         const std::stop_token& stop) {
  return std::make_unique<Server>(url, client, stop);
}

}  // namespace edgemill::hugegraph
