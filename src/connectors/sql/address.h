// Where a database is, and how to log in to it.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace edgemill::sql {

enum class Brand { postgresql, mysql, sqlite, odbc };

using Settings = std::map<std::string, std::string>;

struct Address {
  Brand brand = Brand::sqlite;
  // host, port, database, user and password, and whatever else the URL or `client` sets. SQLite's path and
  // ODBC's connection string are the database.
  Settings settings;
  std::string shown;  // has no user, password or option

  std::string get(const std::string& name) const;
  std::string password() const;
  // The text, less any password.
  std::string scrub(std::string text) const;

  auto operator<=>(const Address&) const = default;
};

bool is_database_url(std::string_view url);

// Throws UsageError, which never shows the URL. SQLite's path starts at `folder`.
Address parse_address(const std::string& url, const Settings& client, const std::filesystem::path& folder);

struct ShareableUrl {
  std::string url;       // with no password
  std::string variable;  // the usual name for the password that it had; empty if it had none
};

ShareableUrl without_password(const std::string& url);

}  // namespace edgemill::sql
