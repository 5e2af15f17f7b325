#include "connectors/sql/address.h"

#include <optional>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/names.h"
#include "core/parse.h"
#include "core/url.h"
#include "edgemill/error.h"

namespace edgemill::sql {
namespace {

const RE2& odbc_password() {
  static const RE2 pattern(R"((?i)(?:^|;)\s*(?:pwd|password)\s*=\s*(\{(?:[^}]|\}\})*\}|[^;]*))");
  return pattern;
}

std::optional<Brand> take_scheme(std::string_view& url) {
  static const std::map<std::string, Brand> brands = {
      {"postgresql", Brand::postgresql}, {"postgres", Brand::postgresql}, {"mysql", Brand::mysql},
      {"mariadb", Brand::mysql},         {"sqlite", Brand::sqlite},       {"odbc", Brand::odbc}};
  take(url, "jdbc:");
  const std::size_t colon = url.find(':');
  const auto found = brands.find(fold_name(url.substr(0, colon)));
  if (colon == std::string_view::npos || found == brands.end()) return std::nullopt;
  url.remove_prefix(colon + 1);
  return found->second;
}

// JDBC's options mostly tune its own driver. Those that matter here are respelt, and the others dropped.
Settings from_jdbc(Brand brand, const Settings& options) {
  static const std::set<std::string> shared = {"user",    "password", "sslmode",     "sslrootcert",
                                               "sslcert", "sslkey",   "sslpassword", "options"};
  Settings settings;
  const auto is_set = [&](const char* name, const char* value) {
    return options.contains(name) && fold_name(options.at(name)) == value;
  };
  if (brand == Brand::postgresql) {
    if (is_set("ssl", "true") || is_set("ssl", "")) settings["sslmode"] = "verify-full";
    if (options.contains("currentSchema")) {
      // The server splits its options at blanks.
      std::string schemas = options.at("currentSchema");
      RE2::GlobalReplace(&schemas, R"([\s\\])", R"(\\\0)");
      settings["options"] = "-c search_path=" + schemas;
    }
  } else if (options.contains("sslMode")) {
    settings["sslmode"] = options.at("sslMode");
  } else if (is_set("useSSL", "false")) {
    settings["sslmode"] = "disable";
  } else if (is_set("verifyServerCertificate", "true")) {
    settings["sslmode"] = "verify-full";
  } else if (is_set("useSSL", "true") || is_set("requireSSL", "true")) {
    settings["sslmode"] = "require";
  }
  if (brand == Brand::mysql && is_set("tinyInt1isBit", "false")) settings["tinyint_is_bool"] = "false";
  for (const auto& [name, value] : options) {
    if (shared.contains(name)) settings[name] = value;
  }
  return settings;
}

ServerUrl parse_server(std::string_view rest, Brand brand) {
  if (auto parts = parse_server_url(rest)) return std::move(*parts);
  throw UsageError(Problem{.what = fmt::format("the URL is not of the form {}://USER@HOST:PORT/DATABASE",
                                               brand == Brand::mysql ? "mysql" : "postgresql"),
                           .fix = "put a password that has signs in it under client: {password: ...}"});
}

void read_server(std::string_view rest, bool is_jdbc, Address& address) {
  const ServerUrl url = parse_server(rest, address.brand);
  address.settings = is_jdbc ? from_jdbc(address.brand, url.options) : url.options;
  std::vector<std::string> hosts;
  std::vector<std::string> ports;
  for (const auto& [host, port] : url.servers) {
    hosts.push_back(host);
    ports.push_back(port);
  }
  for (const auto& [name, value] : Settings{{"host", fmt::to_string(fmt::join(hosts, ","))},
                                            {"port", fmt::to_string(fmt::join(ports, ","))},
                                            {"database", url.path},
                                            {"user", url.user},
                                            {"password", url.password}}) {
    if (!value.empty()) address.settings.emplace(name, value);
  }
  address.shown = fmt::format("{}://{}/{}", address.brand == Brand::mysql ? "mysql" : "postgresql",
                              url.authority, url.path);
}

void read_odbc(std::string_view rest, Address& address) {
  static const RE2 naming(R"((?i)(?:^|;)\s*((?:dsn|server|database)\s*=[^;]*))");
  address.settings["database"] =
      rest.find('=') == std::string_view::npos ? fmt::format("DSN={}", rest) : std::string(rest);
  std::string harmless = address.settings["database"];
  RE2::GlobalReplace(&harmless, odbc_password(), "");
  std::vector<std::string> names;
  for (std::string_view left = harmless; RE2::FindAndConsume(&left, naming, &names.emplace_back());) continue;
  names.pop_back();
  address.shown = fmt::format("odbc:{}", fmt::join(names, ";"));
}

}  // namespace

std::string Address::get(const std::string& name) const {
  return settings.contains(name) ? settings.at(name) : "";
}

std::string Address::password() const {
  std::string password = get("password");
  if (brand == Brand::odbc && password.empty())
    RE2::PartialMatch(get("database"), odbc_password(), &password);
  return password;
}

std::string Address::scrub(std::string text) const { return hide_secret(std::move(text), password()); }

bool is_database_url(std::string_view url) { return url.starts_with("jdbc:") || take_scheme(url); }

Address parse_address(const std::string& url, const Settings& client, const std::filesystem::path& folder) {
  std::string_view rest = url;
  const auto brand = take_scheme(rest);
  if (!brand) {
    throw UsageError(Problem{
        .what = fmt::format("there is no driver for {} URLs", quote(rest.substr(0, rest.find(':')))),
        .fix = "start it with postgresql://, mysql:// or sqlite:, or reach the database by odbc:DSN=NAME"});
  }
  Address address{*brand};
  if (brand == Brand::odbc) {
    read_odbc(rest, address);
  } else if (brand == Brand::sqlite) {
    take(rest, "//");
    if (rest.empty())
      throw UsageError(Problem{.what = "the URL names no file", .fix = "write it as sqlite:PATH"});
    address.settings["database"] =
        rest == ":memory:" ? std::filesystem::path(rest) : (folder / rest).lexically_normal();
    address.shown = fmt::format("sqlite:{}", rest);
  } else {
    read_server(rest, url.starts_with("jdbc:"), address);
  }
  for (const auto& [name, value] : client) address.settings[name] = value;
  return address;
}

ShareableUrl without_password(const std::string& url) {
  std::string_view rest = url;
  const auto brand = take_scheme(rest);
  const std::string scheme = url.substr(0, url.size() - rest.size());
  if (!brand || brand == Brand::sqlite) return {url};
  if (brand == Brand::odbc) {
    std::string text(rest);
    const bool had_one = RE2::GlobalReplace(&text, odbc_password(), "") > 0;
    return {scheme + text, had_one ? "DATABASE_PASSWORD" : ""};
  }
  ServerUrl parts = parse_server(rest, *brand);
  const bool had_one = parts.options.erase("password") > 0 || !parts.password.empty();
  parts.options.erase("sslpassword");
  return {scheme + parts.without_password(), !had_one                ? ""
                                             : brand == Brand::mysql ? "MYSQL_PWD"
                                                                     : "PGPASSWORD"};
}

}  // namespace edgemill::sql
