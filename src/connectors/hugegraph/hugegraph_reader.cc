#include <arrow/api.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/hugegraph/catalog.h"
#include "connectors/hugegraph/hugegraph.h"
#include "connectors/hugegraph/ids.h"
#include "core/convert.h"
#include "core/json_text.h"
#include "core/names.h"
#include "formats/sampled_types.h"

namespace edgemill::hugegraph {
namespace {

bool is_our_own(const std::string& property) { return RE2::FullMatch(property, R"(_id\d*(_long)?|_key)"); }

std::string spell_time(std::int64_t microseconds) {
  std::string text;
  append_text(
      text,
      *arrow::MakeArrayFromScalar(arrow::TimestampScalar(microseconds, timestamp_type()), 1).ValueOrDie(), 0);
  return text;
}

Json key_value(const std::string& text, const PropertyKey& key) {
  const std::string& type = key.data_type;
  if (type == "BYTE" || type == "INT" || type == "LONG") return read_number(text);
  if (type == "DATE")
    return spell_time(std::clamp(read_number(text), INT64_MIN / 1000, INT64_MAX / 1000) * 1000);
  if (type == "DOUBLE") return fmt::to_string(std::bit_cast<double>(sortable(read_number(text))));
  return type == "FLOAT"
             ? fmt::to_string(std::bit_cast<float>(sortable(static_cast<std::int32_t>(read_number(text)))))
             : text;
}

class Reader final : public GraphReader {
 public:
  Reader(const std::string& url, const Settings& client, const std::stop_token& stop)
      : rest_(url, client, stop), catalog_(rest_.get("/schema")) {}

  GraphSchema scan(std::int64_t /*sample*/) override {
    GraphSchema schema{.source = rest_.address().shareable};
    for (const Label& label : catalog_.vertices) {
      if (label.name.starts_with('~')) continue;
      VertexSchema& found =
          schema.vertices.emplace_back(VertexSchema{.label = label.name, .properties = properties_of(label)});
      for (const IdPartType part : catalog_.id_type(label)) found.id_type.emplace_back(id_part_name(part));
    }
    for (const Label& label : catalog_.edges) {
      const bool is_parent = std::ranges::any_of(catalog_.edges, [&](const Label& other) {
        return other.parent_id == label.id && other.id != label.id;
      });
      if (is_parent || label.name.starts_with('~')) continue;
      schema.edges.push_back(
          {.label = label.name,
           .ends = label.links,
           .key = label.keys == Names{serial_key} ? std::nullopt : std::optional(label.keys),
           .properties = properties_of(label)});
    }
    if (std::ranges::any_of(catalog_.keys, [](const auto& key) { return key.second.data_type == "DATE"; }))
      local_.emplace(Spelling{.time_zone = find_zone(schema.notes)});
    return schema;
  }

  RowPages vertices(const VertexSchema& vertex) override {
    const Label& label = *find_named(catalog_.vertices, vertex.label);
    return pages("vertices", label,
                 [&, this](Json& row, Json& element) { add_id_of(row, "_id", element["id"], label); });
  }

  RowPages edges(const EdgeSchema& edge, const VertexSchema& from, const VertexSchema& to) override {
    return pages("edges", *find_named(catalog_.edges, edge.label),
                 [this, from = find_named(catalog_.vertices, from.label),
                  to = find_named(catalog_.vertices, to.label)](Json& row, Json& element) {
                   add_id_of(row, "_from", element["outV"], *from);
                   add_id_of(row, "_to", element["inV"], *to);
                 });
  }

  QueryResult query(const std::string& /*cypher*/, const std::string& /*key*/) override {
    throw UsageError(
        Problem{.what = "HugeGraph is read by label, since it cannot give a query's rows a page at a time",
                .fix = "give label: NAME, and choose among its rows by a rule"});
  }

 private:
  std::vector<PropertyInfo> properties_of(const Label& label) const {
    std::vector<PropertyInfo> all;
    for (const std::string& name : label.properties) {
      if (!is_our_own(name))
        all.push_back({name, label.own_types.contains(name) ? label.own_types.at(name)
                                                            : type_name(*catalog_.keys.at(name).type())});
    }
    std::ranges::sort(all, {}, &PropertyInfo::name);
    return all;
  }

  void add_id_of(Json& row, const std::string& name, Json id, const Label& label) const {
    const std::vector<PropertyKey> keys = catalog_.id_keys(label);
    if (label.id_strategy == "PRIMARY_KEY" && id.is_string()) {
      std::vector<std::string> parts = split_id(id.get<std::string>());
      id = Json::array();
      for (std::size_t i = 0; i < keys.size() && parts.size() == keys.size(); ++i)
        id.push_back(key_value(parts[i], keys[i]));
      if (id.size() == 1) id = Json(id[0]);
    }
    add_id(row, name, id, keys.size());
  }

  // The server prints a date in its own zone.
  void respell_dates(Json& value) {
    if (value.is_array()) std::ranges::for_each(value, [&](Json& item) { respell_dates(item); });
    if (!value.is_string() || !local_) return;
    std::vector<RowFault> faults;
    const std::string_view text = value.get_ref<const std::string&>();
    const auto time = local_->convert({&text, 1}, timestamp_type(), 0, faults);
    if (faults.empty()) {
      std::string utc;
      append_text(utc, *time, 0);
      value = utc;
    }
  }

  std::string find_zone(std::vector<std::string>& notes) {
    if (std::string given = rest_.address().get("time_zone"); !given.empty()) return given;
    if (const auto told = rest_.ask_time_zone(); told && check_spelling({.time_zone = *told}).empty())
      return *told;
    const int minutes = std::abs(catalog_.clock_offset);
    std::string guess =
        fmt::format("{}{:02}:{:02}", catalog_.clock_offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
    notes.push_back(
        fmt::format("the server does not tell the zone in which it prints dates, so it is taken to be UTC{} "
                    "all year; if it is not, add ?time_zone=NAME to the URL",
                    guess));
    return guess;
  }

  RowPages pages(const char* kind, const Label& label,
                 const std::function<void(Json& row, Json& element)>& add_ids) {
    return [=, this, &label, next = rest_.pages(kind, label.has_index ? label.name : "")] {
      std::vector<std::string> rows;
      for (Json page; rows.empty() && !(page = next()).empty();) {
        for (Json& element : page) {
          if (element["label"] != label.name) continue;
          Json row = Json::object();
          for (auto& [name, value] : element["properties"].items()) {
            if (is_our_own(name)) continue;
            if (catalog_.keys[name].data_type == "DATE") respell_dates(value);
            row[name] = std::move(value);
          }
          add_ids(row, element);
          rows.push_back(json_of(std::move(row)));
        }
      }
      return rows;
    };
  }

  Rest rest_;
  Catalog catalog_;
  std::optional<Converter> local_;
};

}  // namespace

std::unique_ptr<GraphReader> open_reader(const std::string& url, const Settings& client,
                                         const std::stop_token& stop) {
  return std::make_unique<Reader>(url, client, stop);
}

}  // namespace edgemill::hugegraph
