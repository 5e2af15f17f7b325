// The properties of a catalog; docs/redis.md lists them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace edgemill::redis {

struct Settings {
  std::string file;
  std::vector<std::string> nodes;  // HOST:PORT
  std::string user;
  std::string password;
  int database = 0;
  bool must_be_cluster = false;
  bool uses_tls = false;
  std::string authorities;  // these two are PEM
  std::string identity;
  double connect_seconds = 2;
  double read_seconds = 30;

  std::vector<std::string> table_names;
  std::string default_schema = "default";
  std::filesystem::path descriptions;
  std::optional<double> reload_seconds = 300;
  bool hides_internal_columns = true;
  bool has_key_prefixes = false;
  char delimiter = ':';
  int scan_count = 1000;
  int keys_per_fetch = 1000;
};

inline constexpr const char* password_variable = "REDISCLI_AUTH";

// A relative path in the file is tried from `folder`, from the file's own folder, and from two above that,
// which is where Trino starts. Throws UsageError with every mistake.
Settings read_settings(const std::filesystem::path& file, const std::filesystem::path& folder);

// The first of those places that has the path, or else the first.
std::filesystem::path find_beside(const std::filesystem::path& file, const std::filesystem::path& folder,
                                  const std::filesystem::path& path);

}  // namespace edgemill::redis
