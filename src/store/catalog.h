#pragma once

#include <memory>
#include <optional>
#include <set>

#include "core/target.h"
#include "store/snapshot.h"

namespace edgemill::store {

class Database;

inline constexpr std::int64_t format_version = 1;

// What a commit records besides its snapshot.
struct CommitRecord {
  std::vector<std::string> files;  // new ones
  std::set<std::string> forgotten_mappings;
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
  std::vector<std::int64_t> versions();
  // Oldest first.
  void for_each_manifest(const std::function<void(const Manifest&)>& each, std::int64_t last = INT64_MAX);
  // The latest by default. All its parts, or the chosen ones, are pinned against expiry. Throws UsageError if
  // there is no such version.
  std::shared_ptr<const Snapshot> read_snapshot(std::optional<std::int64_t> version,
                                                const std::function<bool(const PartInfo&)>& pins = {});
  MappingStates read_mappings();
  std::set<std::string> read_files();
  // Adds the snapshot's version, or replaces that version's parts with ones that hold the same.
  void commit(const Snapshot& snapshot, const CommitRecord& record);
  // The first that was committed at that time or later. It reads only the versions before that one.
  std::optional<std::int64_t> first_version_since(const std::string& time);

  struct Expired {
    std::int64_t versions = 0;
    std::set<std::string> files;  // for the caller to remove
  };
  // Forgets the versions before `oldest_kept`, and the parts and files that no version has. To bound its
  // work, it leaves whatever is newer than version `last_swept` for another time.
  Expired expire(std::int64_t oldest_kept, std::int64_t last_swept);
  // Throws DataError if SQLite finds damage.
  void check_integrity();

 private:
  bool has_tables();
  Manifest read_manifest(std::optional<std::int64_t> version);
  PartInfo read_part(std::int64_t id);
  void write_mappings(const CommitRecord& record);

  Folder folder_;
  std::unique_ptr<Database> database_;
};

}  // namespace edgemill::store
