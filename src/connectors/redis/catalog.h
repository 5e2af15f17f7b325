#pragma once

#include <map>

#include "connectors/redis/description.h"
#include "core/stopwatch.h"

namespace edgemill::redis {

// A properties file and its descriptions. It asks nothing of the server. Use it from one thread at a time.
class Catalog {
 public:
  // By SCHEMA.NAME.
  using Tables = std::map<std::string, std::shared_ptr<const Table>>;

  // As for read_settings(). All calls throw UsageError.
  Catalog(const std::filesystem::path& file, const std::filesystem::path& folder);

  const std::shared_ptr<const Settings>& settings() const { return settings_; }
  // Reads the descriptions again if their time is up.
  const Tables& tables();
  // A name with no schema is in the default one, or else in the only one that has it.
  std::shared_ptr<const Table> table(const std::string& name);
  // For a catalog that has no table.
  std::string advice() const;

 private:
  Tables read_tables() const;

  std::shared_ptr<const Settings> settings_;
  Tables tables_;
  Clock::time_point read_at_ = Clock::now();
};

}  // namespace edgemill::redis
