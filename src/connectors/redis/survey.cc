#include "connectors/redis/survey.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "connectors/redis/guess_fields.h"
#include "connectors/redis/key_ranges.h"
#include "core/key_store.h"
#include "core/names.h"
#include "formats/properties.h"

namespace edgemill::redis {
namespace {

constexpr std::size_t most_keys = 100'000;
constexpr std::size_t most_keys_of_a_table = 1000;

void read_url(const std::string& url, Settings& settings, Survey& found) {
  const ServerAddress address(url, {}, {}, password_variable);
  settings.nodes = {address.host + ':' + (address.port.empty() ? "6379" : address.port)};
  settings.user = address.get("user");
  settings.password = address.get("password");
  settings.uses_tls = address.scheme == "rediss";
  if (!address.path.empty() && !RE2::FullMatch(address.path, R"((\d{1,9}))", &settings.database))
    throw UsageError(Problem{.what = "a Redis URL ends in the number of a database",
                             .fix = "write it as redis://HOST:PORT/0"});
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) found.properties += fmt::format("{}={}\n", name, property_text(value));
  };
  add("connector.name", "redis");
  add("redis.nodes", settings.nodes[0]);
  add("redis.database-index", std::to_string(settings.database));
  add("redis.user", settings.user);
  add("redis.tls.enabled", settings.uses_tls ? "true" : "");
  if (const std::string authorities = address.get("sslrootcert"); !authorities.empty()) {
    settings.authorities = read_key_store(authorities, "");
    add("redis.tls.truststore-path", std::filesystem::absolute(authorities));
  }
  add("redis.key-prefix-schema-table", "true");
  add("redis.table-description-dir", settings.descriptions);
  const char* usual = std::getenv(password_variable);
  if (!settings.password.empty() && (usual == nullptr || usual != settings.password))
    found.notes.push_back(
        fmt::format("the catalog does not keep the password; set {} in the environment", password_variable));
}

Keys sample_keys(Servers& servers, std::vector<std::string>& notes) {
  const std::vector<std::string> nodes = servers.primaries();
  std::set<std::string> keys;
  bool is_whole = true;
  for (std::size_t done = 0; const std::string& node : nodes) {
    Connection& link = servers.connection(node);
    const std::size_t enough = most_keys * ++done / nodes.size();
    std::string cursor = "0";
    do {
      link.add({"SCAN", cursor, "COUNT", "1000"});
      link.flush();
      link.read(Reply::array);
      cursor = link.read(Reply::string).text;
      for (std::string& key : read_keys(link, link.read())) keys.insert(std::move(key));
    } while (cursor != "0" && keys.size() < enough);
    is_whole = is_whole && cursor == "0";
  }
  if (!is_whole)
    notes.push_back(fmt::format("only {} keys were sampled, so a small table may be missing", keys.size()));
  return {keys.begin(), keys.end()};
}

// The first word of a key, and its second too where that names a kind of key and more follows.
std::map<std::string, Keys> group_by_prefix(const Keys& keys) {
  constexpr std::size_t most_kinds = 20;
  static const RE2 shape(R"(([^:{][^:]*:)(?:([A-Za-z_][A-Za-z_-]*:).)?)", RE2::Latin1);
  std::map<std::string, std::set<std::string>> kinds;
  std::string first;
  std::string second;
  for (std::string_view key : keys) {
    if (RE2::Consume(&key, shape, &first, &second)) kinds[first].insert(second);
  }
  std::map<std::string, Keys> groups;
  for (const std::string& key : keys) {
    std::string_view rest = key;
    const bool has_prefix = RE2::Consume(&rest, shape, &first, &second) && simdjson::validate_utf8(first);
    const bool has_kinds = has_prefix && !kinds[first].contains("") && kinds[first].size() <= most_kinds;
    groups[!has_prefix ? "" : has_kinds ? first + second : first].push_back(key);
  }
  return groups;
}

// An even choice of the keys, by Redis's name for their type.
std::map<std::string, Keys> group_by_type(Servers& servers, const Keys& keys) {
  std::vector<std::string_view> chosen;
  for (std::size_t i = 0; i < keys.size(); i += keys.size() / most_keys_of_a_table + 1)
    chosen.emplace_back(keys[i]);
  std::map<std::string, Keys> groups;
  servers.run(
      chosen, [&](Connection& link, std::size_t i) { link.add({"TYPE", chosen[i]}); },
      [&](Connection& link, const Reply& reply, std::size_t i) {
        if (reply.text != "none")
          groups[std::string(link.require(reply, Reply::string).text)].emplace_back(chosen[i]);
      });
  return groups;
}

void add_table(Servers& servers, const std::string& prefix, bool is_hash, Keys keys, Survey& found) {
  std::string schema;
  std::string name = "keys";
  RE2::FullMatch(fold_name(prefix), "(?:(.*):)?(.*):", &schema, &name);
  if (schema.empty()) schema = "default";
  RE2::GlobalReplace(&name, R"([^\pL\pN]+)", "_");
  RE2::GlobalReplace(&schema, R"([^\pL\pN]+)", "_");
  // SQLite keeps these names for itself.
  if (schema == "temp" || schema == "main") schema += '_';
  if (name.starts_with("sqlite_")) name.insert(0, "_");
  const auto is_taken = [&](const SurveyedTable& other) {
    return other.table->full_name() == schema + '.' + name;
  };
  while (std::ranges::any_of(found.tables, is_taken)) name += is_hash ? "_hash" : "_string";
  const Table plain = dummy_table(schema + '.' + name, *found.settings);
  Json key = {{"dataFormat", "raw"}, {"fields", Json::array({{{"name", "redis_key"}, {"type", "varchar"}}})}};
  if (plain.prefix != prefix) key["prefix"] = prefix;
  Wanted wanted(plain);
  wanted.is_hash = is_hash;
  Page page;
  ValueReader(servers.fork({}), wanted).fetch(keys, page);
  const Json description = {
      {"tableName", name}, {"schemaName", schema}, {"key", key}, {"value", guess_fields(page, is_hash)}};
  const std::string text = description.dump(2) + '\n';
  found.tables.push_back(
      {text, std::make_shared<Table>(parse_description(text, name, *found.settings)), std::move(keys)});
}

}  // namespace

bool is_url(const std::string& text) { return RE2::PartialMatch(text, "^(?i)rediss?://"); }

Survey survey(const std::string& url, const std::string& folder) {
  constexpr std::size_t most_tables = 100;
  const auto settings =
      std::make_shared<Settings>(Settings{.descriptions = folder, .has_key_prefixes = true});
  Survey found{settings};
  read_url(url, *settings, found);
  Servers servers(settings, {});
  const auto by_prefix = group_by_prefix(sample_keys(servers, found.notes));
  std::vector<std::pair<std::string, Keys>> groups(by_prefix.begin(), by_prefix.end());
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
  if (groups.size() > most_tables) {
    found.notes.push_back(fmt::format("the keys have {} prefixes, and only the {} commonest became tables",
                                      groups.size(), most_tables));
    groups.resize(most_tables);
  }
  for (const auto& [prefix, keys] : groups) {
    if (prefix.empty() && groups.size() > 1) {
      found.notes.push_back(fmt::format("keys with no prefix, such as {}, are in no table", quote(keys[0])));
      continue;
    }
    const auto by_type = group_by_type(servers, keys);
    std::vector<std::pair<std::string, Keys>> types(by_type.begin(), by_type.end());
    std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second.size(); });
    for (auto& [type, some] : types) {
      if (type == "string" || type == "hash") {
        add_table(servers, prefix, type == "hash", std::move(some), found);
      } else {
        found.notes.push_back(fmt::format("a {} cannot be a row, so keys such as {} are in no table",
                                          printable(type), quote(some[0])));
      }
    }
  }
  if (found.tables.empty())
    throw UsageError(Problem{.what = "the database has no strings or hashes to make tables of",
                             .fix = "check the number that ends the URL"});
  return found;
}

}  // namespace edgemill::redis
