#include "connectors/redis/guess_fields.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <arrow/type.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "connectors/redis/time_reader.h"
#include "core/infer.h"
#include "core/names.h"
#include "formats/json_tree.h"

namespace edgemill::redis {
namespace {

struct Member {
  std::string mapping;
  std::vector<std::string_view> texts;
  std::set<JsonKind> kinds;  // empty in a hash
};

class Members {
 public:
  void add(const std::string& mapping, std::string_view text, std::optional<JsonKind> kind) {
    constexpr std::size_t most_members = 500;
    if (!places_.contains(mapping) && (all_.size() == most_members || !simdjson::validate_utf8(mapping)))
      return;
    const auto [place, is_new] = places_.emplace(mapping, all_.size());
    if (is_new) all_.push_back({mapping});
    if (kind == JsonKind::null || (!kind && text.empty())) return;
    all_[place->second].texts.push_back(text);
    if (kind) all_[place->second].kinds.insert(*kind);
  }

  void add_object(const JsonTree& tree, JsonIndex object, const std::string& path, int depth) {
    constexpr int deepest = 3;
    tree.for_each_child(object, [&](JsonIndex child) {
      const JsonValue& value = tree[child];
      // A mapping cannot name these.
      if (value.key.empty() || value.key.find('/') != std::string_view::npos) return;
      const std::string mapping = path + std::string(value.key);
      value.kind == JsonKind::object&& depth < deepest ? add_object(tree, child, mapping + '/', depth + 1)
                                                       : add(mapping, value.text, value.kind);
    });
  }

  const std::vector<Member>& all() const { return all_; }

 private:
  std::vector<Member> all_;
  std::map<std::string, std::size_t> places_;
};

std::string guess_type(const Member& member) {
  if (member.texts.empty() || member.kinds.size() > 1) return "varchar";
  const bool is_json_string = member.kinds.contains(JsonKind::string);
  const auto all_match = [&](const RE2& pattern) {
    return std::ranges::all_of(member.texts,
                               [&](std::string_view text) { return RE2::FullMatch(text, pattern); });
  };
  const auto all_are = [&](TimeKind kind) {
    const TimeReader reader(kind, "iso8601", "", false);
    return std::ranges::all_of(member.texts, [&](std::string_view text) {
      const auto moment = reader.read(text);
      return moment && (kind == TimeKind::zoned_timestamp || moment->offset_seconds == 0);
    });
  };
  if (all_are(TimeKind::date)) return "date";
  if (all_are(TimeKind::zoned_timestamp)) return "timestamp with time zone";
  if (all_are(TimeKind::timestamp)) return "timestamp";
  if (is_json_string) return "varchar";
  if (all_match("(?i)true|false")) return "boolean";
  const arrow::Type::type id = infer_column("", member.texts, Converter({})).type->id();
  if (!all_match(R"([-+.\deE]+)")) return "varchar";
  return id == arrow::Type::INT64 ? "bigint" : id == arrow::Type::DOUBLE ? "double" : "varchar";
}

}  // namespace

Json guess_fields(Page& page, bool is_hash) {
  page.pad(json_padding);
  JsonTree tree;
  Members members;
  std::size_t objects = 0;
  for (std::size_t row = 0; row < page.rows(); ++row) {
    for (std::size_t i = 1; is_hash && i + 1 < page.cells(row); i += 2)
      members.add(std::string(page.cell(row, i)), page.cell(row, i + 1), std::nullopt);
    const JsonIndex root = is_hash ? JsonTree::absent : tree.parse(page.cell(row, 1)).root;
    if (tree[root].kind != JsonKind::object) continue;
    ++objects;
    members.add_object(tree, root, "", 1);
  }
  if (!is_hash && (2 * objects <= page.rows() || members.all().empty()))
    return {{"dataFormat", "raw"}, {"fields", Json::array({{{"name", "value"}, {"type", "varchar"}}})}};
  Json fields = Json::array();
  std::set<std::string> taken = {"redis_key"};
  for (const Member& member : members.all()) {
    std::string name = fold_name(member.mapping);
    RE2::GlobalReplace(&name, R"([^\pL\pN]+)", "_");
    // Columns of our own start with an underscore.
    name.erase(0, name.find_first_not_of('_'));
    while (name.empty() || !taken.insert(name).second) name += name.empty() ? "field" : "_";
    const std::string type = guess_type(member);
    fields.push_back({{"name", name}, {"type", type}, {"mapping", member.mapping}});
    if (type == "date" || type.starts_with("timestamp")) fields.back()["dataFormat"] = "iso8601";
  }
  return {{"dataFormat", is_hash ? "hash" : "json"}, {"fields", fields}};
}

}  // namespace edgemill::redis
