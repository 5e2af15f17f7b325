#include "connectors/sql/mysql_login.h"

#include <charconv>
#include <cstdlib>
#include <set>

#include <fmt/format.h>

#include "core/library_folder.h"
#include "core/names.h"

namespace edgemill::sql {
namespace {

enum class Tls { off, preferred, required, verified };

// Both MySQL's and PostgreSQL's spellings are taken.
Settings respell(const Settings& given) {
  static const std::vector<std::string> known = {
      "host",          "port",           "database", "user",   "password",        "socket",
      "sslmode",       "sslrootcert",    "sslcert",  "sslkey", "connect_timeout", "time_zone",
      "defaults_file", "tinyint_is_bool"};
  static const Settings synonyms = {{"ssl_mode", "sslmode"},
                                    {"ssl_ca", "sslrootcert"},
                                    {"ssl_cert", "sslcert"},
                                    {"ssl_key", "sslkey"},
                                    {"unix_socket", "socket"}};
  Settings settings;
  for (const auto& [written, value] : given) {
    std::string name = fold_name(written);
    std::ranges::replace(name, '-', '_');
    if (synonyms.contains(name)) name = synonyms.at(name);
    if (name == "charset") continue;  // We always ask for UTF-8.
    if (std::ranges::count(known, name) == 0)
      throw UsageError(
          Problem{.what = "MySQL has no setting " + quote(written), .fix = suggest(name, known, "settings")});
    settings[name] = value;
  }
  return settings;
}

Tls read_tls(const Settings& settings) {
  static const std::map<std::string, Tls> modes = {
      {"disable", Tls::off},          {"disabled", Tls::off},
      {"prefer", Tls::preferred},     {"preferred", Tls::preferred},
      {"require", Tls::required},     {"required", Tls::required},
      {"trust", Tls::required},       {"verify-ca", Tls::verified},
      {"verify-full", Tls::verified}, {"verify-identity", Tls::verified}};
  if (!settings.contains("sslmode")) return settings.contains("sslrootcert") ? Tls::verified : Tls::preferred;
  std::string mode = fold_name(settings.at("sslmode"));
  std::ranges::replace(mode, '_', '-');
  if (modes.contains(mode)) return modes.at(mode);
  throw UsageError(Problem{.what = quote(mode) + " is not an sslmode",
                           .fix = "give disable, prefer, require or verify-full"});
}

unsigned read_number(const Settings& settings, const std::string& name, unsigned usual) {
  if (!settings.contains(name)) return usual;
  const std::string& text = settings.at(name);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && *end == '\0') return number;
  throw UsageError(Problem{.what = fmt::format("the {} must be one number, up to 65535", name)});
}

}  // namespace

MysqlHandle log_in_to_mysql(const Address& address) {
  [[maybe_unused]] static const int started = mysql_library_init(0, nullptr, nullptr);
  const Settings settings = respell(address.settings);
  const auto text = [&](const char* name) {
    return settings.contains(name) ? settings.at(name).c_str() : nullptr;
  };
  MysqlHandle handle(mysql_init(nullptr), mysql_close);
  const auto set = [&](mysql_option option, const void* value) {
    if (value != nullptr) mysql_options(handle.get(), option, value);
  };
  // The library itself looks only where it was built.
  static const std::string plugins = library_folder(mysql_init) / "plugin";
  if (std::getenv("MARIADB_PLUGIN_DIR") == nullptr) set(MYSQL_PLUGIN_DIR, plugins.c_str());
  const Tls tls = read_tls(settings);
  const my_bool uses_tls = tls != Tls::off ? 1 : 0;
  const my_bool verifies = tls == Tls::verified ? 1 : 0;
  const unsigned timeout = read_number(settings, "connect_timeout", 15);
  const unsigned port = read_number(settings, "port", 0);
  const unsigned no = 0;
  const unsigned by_tcp = MYSQL_PROTOCOL_TCP;
  set(MYSQL_READ_DEFAULT_GROUP, "client");
  set(MYSQL_READ_DEFAULT_FILE, text("defaults_file"));
  set(MYSQL_SET_CHARSET_NAME, "utf8mb4");
  set(MYSQL_OPT_CONNECT_TIMEOUT, &timeout);
  set(MYSQL_OPT_LOCAL_INFILE, &no);
  set(MYSQL_OPT_SSL_ENFORCE, &uses_tls);
  set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  if (verifies != 0) set(MYSQL_OPT_SSL_CA, text("sslrootcert"));
  set(MYSQL_OPT_SSL_CERT, text("sslcert"));
  set(MYSQL_OPT_SSL_KEY, text("sslkey"));
  // The library would take "localhost" for a socket file, which is seldom where it looks.
  if (text("host") != nullptr && text("socket") == nullptr) set(MYSQL_OPT_PROTOCOL, &by_tcp);
  if (mysql_real_connect(handle.get(), text("socket") != nullptr ? nullptr : text("host"), text("user"),
                         text("password"), text("database"), port, text("socket"), 0) == nullptr)
    throw mysql_failure(address, mysql_errno(handle.get()), mysql_sqlstate(handle.get()),
                        mysql_error(handle.get()));
  if (tls >= Tls::required && mysql_get_ssl_cipher(handle.get()) == nullptr)
    throw Failure(Failure::login, address, "the server does not offer TLS, which sslmode requires");
  return handle;
}

Failure mysql_failure(const Address& address, unsigned number, std::string_view state, const char* message) {
  // Too many connections, a shutdown, a deadlock, a kill, and the client's ways of losing the server.
  static const std::set<unsigned> passing = {1040, 1053, 1213, 1317, 1927, 2002, 2003,
                                             2006, 2013, 2026, 2027, 2055, 4031};
  // Truncation, wrong characters, failed checks, and what triggers raise.
  static const std::set<unsigned> over_values = {1265, 1300, 1366, 1644, 3819, 3988};
  if (state.starts_with("28")) {
    return {Failure::login, address, message,
            "check the user; a password comes from MYSQL_PWD, ~/.my.cnf or client: {password: ...}"};
  }
  if (passing.contains(number) || state.starts_with("08")) return {Failure::connection, address, message};
  const bool is_value = over_values.contains(number) || state.starts_with("22") || state.starts_with("23");
  return {is_value ? Failure::value : Failure::statement, address, message};
}

}  // namespace edgemill::sql
