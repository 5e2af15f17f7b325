#include "connectors/redis/settings.h"

#include <algorithm>
#include <map>
#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/key_store.h"
#include "core/names.h"
#include "core/parse.h"
#include "edgemill/error.h"
#include "formats/properties.h"

namespace edgemill::redis {
namespace {

namespace fs = std::filesystem;

class Reader {
 public:
  explicit Reader(const fs::path& file) : file_(file), lines_(read_properties(file)) {}

  // With the values of Trino's ${ENV:NAME}.
  std::optional<std::string> text(const std::string& name) {
    static const RE2 variable(R"((?s)(.*?)\$\{ENV:([\w.-]+)\})", RE2::Latin1);
    known_.push_back(name);
    if (!lines_.contains(name)) return std::nullopt;
    std::string_view rest = lines_.at(name).value;
    std::string value;
    for (std::string before, wanted; RE2::Consume(&rest, variable, &before, &wanted);) {
      const char* found = std::getenv(wanted.c_str());
      if (found == nullptr)
        mistake(name, fmt::format("needs {}, which is not set", wanted), "set it in the environment");
      value += before + (found != nullptr ? found : "");
    }
    return value.append(rest);
  }

  std::vector<std::string> list(const std::string& name) {
    const std::string all = text(name).value_or("");
    std::vector<std::string> items;
    for (const auto part : std::views::split(all, ',')) {
      const std::string_view item = trim_blanks({part.begin(), part.end()});
      if (!item.empty()) items.emplace_back(item);
    }
    return items;
  }

  void read(const std::string& name, bool& value) {
    const std::string word = fold_name(text(name).value_or(value ? "true" : "false"));
    if (word != "true" && word != "false") mistake(name, "must be true or false");
    value = word == "true";
  }

  void read(const std::string& name, int& value, int least) {
    const auto digits = text(name);
    if (digits && (!RE2::FullMatch(*digits, R"((-?\d+))", &value) || value < least))
      mistake(name,
              least < 0 ? "must be a whole number" : fmt::format("must be a whole number from {}", least));
  }

  std::optional<double> seconds(const std::string& name) {
    static const std::map<std::string, double> units = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                                        {"m", 60},    {"h", 3600},  {"d", 86400}};
    const auto written = text(name);
    double count = 0;
    std::string unit;
    if (!written) return std::nullopt;
    if (RE2::FullMatch(*written, R"((\d+(?:\.\d+)?)\s*(\w+))", &count, &unit) && units.contains(unit) &&
        count > 0)
      return count * units.at(unit);
    mistake(name, "must be a span of time", "write it as 500ms, 2s or 5m");
    return std::nullopt;
  }

  std::string key_store(const std::string& stem, const fs::path& folder, bool is_used) {
    const auto path = text(stem + "-path");
    const std::string password = text(stem + "-password").value_or("");
    try {
      if (path && is_used) return read_key_store(find_beside(file_, folder, *path), password);
    } catch (const UsageError& error) {
      const Problem& problem = error.problems()[0];
      mistake(stem + "-path", fmt::format("names {}: {}", problem.file, problem.what), problem.fix);
    }
    return "";
  }

  void mistake(const std::string& name, const std::string& what, const std::string& fix = "") {
    problems_.push_back({.file = file_,
                         .line = lines_.contains(name) ? lines_.at(name).line : 0,
                         .what = name + ' ' + what,
                         .fix = fix});
  }

  void finish() {
    for (const auto& [name, line] : lines_) {
      if (fold_name(name).starts_with("redis.") && std::ranges::count(known_, name) == 0)
        mistake(name, "is no property", suggest(name, known_, "properties"));
    }
    if (!problems_.empty()) throw UsageError(std::move(problems_));
  }

 private:
  fs::path file_;
  std::map<std::string, PropertyLine> lines_;
  std::vector<std::string> known_;
  std::vector<Problem> problems_;
};

void read_connection(Reader& reader, Settings& settings, const fs::path& folder) {
  for (const std::string& node : reader.list("redis.nodes")) {
    std::string host;
    std::string port;
    if (!RE2::FullMatch(node, R"(([\w.-]+|\[[\w:.]+\])(?::(\d{1,5}))?)", &host, &port))
      reader.mistake("redis.nodes", "has an entry that is not HOST or HOST:PORT",
                     "leave out redis:// and any login");
    settings.nodes.push_back(host + ':' + (port.empty() ? "6379" : port));
  }
  if (settings.nodes.empty()) reader.mistake("redis.nodes", "is missing", "add redis.nodes=HOST:PORT");
  const char* usual_password = std::getenv(password_variable);
  settings.user = reader.text("redis.user").value_or("");
  settings.password = reader.text("redis.password").value_or(usual_password != nullptr ? usual_password : "");
  reader.read("redis.database-index", settings.database, 0);
  reader.read("redis.cluster.enabled", settings.must_be_cluster);
  reader.read("redis.tls.enabled", settings.uses_tls);
  settings.identity = reader.key_store("redis.tls.keystore", folder, settings.uses_tls);
  settings.authorities = reader.key_store("redis.tls.truststore", folder, settings.uses_tls);
  settings.connect_seconds = reader.seconds("redis.connect-timeout").value_or(settings.connect_seconds);
  settings.read_seconds = reader.seconds("redis.read-timeout").value_or(settings.read_seconds);
  reader.read("redis.scan-count", settings.scan_count, 1);
  reader.read("redis.max-keys-per-fetch", settings.keys_per_fetch, 1);
}

void read_tables(Reader& reader, Settings& settings, const fs::path& folder) {
  settings.table_names = reader.list("redis.table-names");
  settings.default_schema = fold_name(reader.text("redis.default-schema").value_or(settings.default_schema));
  settings.descriptions =
      find_beside(settings.file, folder, reader.text("redis.table-description-dir").value_or("etc/redis"));
  if (reader.text("redis.table-description-interval")) {
    int milliseconds = 0;
    reader.read("redis.table-description-interval", milliseconds, INT32_MIN);
    settings.reload_seconds = milliseconds > 0 ? std::optional(milliseconds / 1e3) : std::nullopt;
  }
  if (const auto life = reader.seconds("redis.table-description-cache-ttl")) settings.reload_seconds = life;
  reader.read("redis.hide-internal-columns", settings.hides_internal_columns);
  reader.read("redis.key-prefix-schema-table", settings.has_key_prefixes);
  const std::string delimiter = reader.text("redis.key-delimiter").value_or(":");
  if (delimiter.empty() || static_cast<unsigned char>(delimiter[0]) > 0x7F)
    reader.mistake("redis.key-delimiter", "must be an ASCII character");
  settings.delimiter = delimiter[0];
}

}  // namespace

fs::path find_beside(const fs::path& file, const fs::path& folder, const fs::path& path) {
  std::error_code ignored;
  for (const fs::path& start : {folder, file.parent_path(), file.parent_path() / "../.."}) {
    if (fs::exists(start / path, ignored)) return (start / path).lexically_normal();
  }
  return (folder / path).lexically_normal();
}

Settings read_settings(const fs::path& file, const fs::path& folder) {
  // The rest of a URL may hold a password.
  if (file.string().find("://") != std::string::npos)
    throw UsageError(
        Problem{.what = "a catalog is a file, not a URL", .fix = "`edgemill init redis://HOST` writes one"});
  Reader reader(file);
  Settings settings{.file = file};
  if (fold_name(reader.text("connector.name").value_or("redis")) != "redis")
    reader.mistake("connector.name", "is not redis", "give the catalog of a Redis connector");
  read_connection(reader, settings, folder);
  read_tables(reader, settings, folder);
  reader.finish();
  return settings;
}

}  // namespace edgemill::redis
