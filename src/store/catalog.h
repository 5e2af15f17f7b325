#pragma once

#include <memory>
#include <optional>
#include <set>

#include "core/target.h"
#include "store/manifest.h"

namespace edgemill::store {

class Database;

inline constexpr std::int64_t format_version = 1;

struct VersionRecord {
  Manifest manifest;
  std::vector<PartInfo> parts;  // in the manifest's order
};

// Everything that one commit adds.
struct CommitRecord {
  VersionRecord version;  // the parts with id 0 are new; committing numbers them
  std::vector<std::string> files;
  bool forget_mappings = false;
  MappingStates mappings;
};

// The SQLite file that says which segments make up each version. Use it from one thread at a time.
class Catalog {
 public:
  // With `create`, an absent catalog is made. Otherwise a folder without one throws UsageError.
  explicit Catalog(const Folder& folder, bool create = false);
  ~Catalog();

  // 0 before the first commit.
  std::int64_t latest_version();
  // Throws UsageError if there is no such version.
  VersionRecord read_version(std::optional<std::int64_t> version);
  MappingStates read_mappings();
  std::set<std::string> read_files();
  void commit(CommitRecord& record);
  // Throws DataError if SQLite finds damage.
  void check_integrity();

 private:
  bool has_tables();
  std::string read_checked(std::string_view sql, std::int64_t key);

  Folder folder_;
  std::unique_ptr<Database> database_;
};

}  // namespace edgemill::store
