#include "store/snapshot_copy.h"

namespace edgemill::store {

SnapshotCopy copy_of(const Snapshot& snapshot) {
  SnapshotCopy copy{std::filesystem::absolute(snapshot.folder().path), to_text(snapshot.manifest())};
  for (const auto& part : snapshot.parts())
    copy.parts.emplace_back(reinterpret_cast<std::uintptr_t>(part.get()), to_text(part->info()));
  return copy;
}

std::shared_ptr<const Snapshot> CopyReader::open(const SnapshotCopy& copy) {
  const Folder folder{&local_file_system(), copy.folder};
  if (!folder.files->exists(folder.segments())) {
    throw UsageError(Problem{.file = copy.folder,
                             .what = "one of the machines does not have this folder",
                             .fix = "put it on storage that all of them mount at the same path"});
  }
  std::erase_if(parts_, [](const auto& entry) { return entry.second.expired(); });
  std::vector<std::shared_ptr<const Part>> parts;
  for (const auto& described : copy.parts) {
    auto& part = parts.emplace_back(parts_[described].lock());
    if (!part) parts_[described] = part = std::make_shared<Part>(folder, parse_part(described.second));
  }
  return std::make_shared<Snapshot>(folder, parse_manifest(copy.manifest), std::move(parts));
}

}  // namespace edgemill::store
