#include "store/store_target.h"

#include <chrono>

#include <fmt/chrono.h>

#include "store/catalog.h"
#include "store/mapping_writers.h"
#include "store/reject_writer.h"

namespace edgemill::store {
namespace {

class StoreTransaction final : public TargetTransaction {
 public:
  StoreTransaction(Catalog& catalog, const Snapshot& start, const WriteOptions& options, bool start_empty)
      : catalog_(catalog),
        stage_{start, StagedFiles(start.folder(), start.manifest().version), options.memory, options.stop},
        rejects_(stage_),
        record_{.forget_mappings = start_empty} {}

  std::unique_ptr<MappingWriter> write(const MappingShape& mapping) override {
    return mapping.is_edges() ? make_edge_writer(stage_, mapping) : make_vertex_writer(stage_, mapping);
  }

  void reject(const MappingShape& mapping, const Problem& row) override { rejects_.add(mapping, row); }

  void remember(const std::string& mapping, const MappingState& state) override {
    record_.mappings[mapping] = state;
  }

  std::int64_t commit() override {
    rejects_.finish();
    record_.files = stage_.files.sync();
    if (stage_.stop.stop_requested()) throw Cancelled();
    Manifest& manifest = record_.version.manifest = stage_.snapshot.manifest();
    manifest.committed_at =
        fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
    for (const auto& part : stage_.snapshot.parts()) record_.version.parts.push_back(part->info());
    // A commit that reports a failure may still have reached the disk, so the next writer decides.
    stage_.files.keep();
    try {
      catalog_.commit(record_);
    } catch (Error& error) {
      error.problems().back().outcome =
          fmt::format("The graph is whole, with or without version {}; running the load again is safe.",
                      manifest.version);
      throw;
    }
    return manifest.version;
  }

 private:
  Catalog& catalog_;
  Stage stage_;
  RejectWriter rejects_;
  CommitRecord record_;
};

bool is_staged_name(const std::string& name) {
  return name.ends_with(".segment") || name.ends_with(".delta") || name.starts_with("scratch-");
}

class StoreTarget final : public Target {
 public:
  StoreTarget(const Folder& folder, std::optional<WriteOptions> write)
      : folder_(folder), files_(*folder.files), write_(std::move(write)), latest_(folder) {
    if (!files_.exists(folder_.path)) return;
    if (!files_.exists(folder_.catalog()) &&
        !(files_.exists(folder_.segments()) && files_.exists(folder_.lock()))) {
      require_empty_folder();
      return;
    }
    if (write_) take_lock();
    catalog_ = std::make_unique<Catalog>(folder_, write_.has_value());
    if (catalog_->latest_version() == 0) return;
    latest_ = Snapshot(folder_, catalog_->read_version({}));
    states_ = catalog_->read_mappings();
  }

  std::int64_t version() const override { return latest_.manifest().version; }
  Schema schema() const override { return latest_.schema(); }
  MappingStates mapping_states() const override { return states_; }

  std::unique_ptr<TargetTransaction> begin(const Schema& schema, bool start_empty) override {
    if (!catalog_) create();
    if (version() == 0) {
      files_.sync_folder(folder_.path / "..");
      files_.make_folder(folder_.segments());
      files_.sync_folder(folder_.path);
    }
    remove_orphans();
    Snapshot start = start_empty ? Snapshot(folder_) : latest_;
    start.manifest().version = version() + 1;
    start.manifest().schema = schema;
    return std::make_unique<StoreTransaction>(*catalog_, start, write_.value(), start_empty);
  }

 private:
  void require_empty_folder() const {
    if (!files_.exists(folder_.path / ".")) {
      throw UsageError(Problem{.file = folder_.path,
                               .what = "this is a file, and a graph is a folder",
                               .fix = "point `into` at a new folder"});
    }
    for (const std::string& name : files_.list(folder_.path)) {
      if (name == "lock" || name == "lost+found" || name.starts_with("catalog.db") || name.starts_with('.'))
        continue;
      throw UsageError(Problem{.file = folder_.path,
                               .what = "this folder holds other files, and is not a graph",
                               .fix = "point `into` at a new or empty folder"});
    }
  }

  void take_lock() {
    lock_ = files_.open(folder_.lock(), OpenMode::create);
    if (!lock_->try_lock(0, 1, Lock::exclusive)) throw_busy();
  }

  [[noreturn]] void throw_busy() const {
    throw IoError(
        Problem{.file = folder_.path,
                .what = "another process is writing to this graph, which admits one writer at a time",
                .outcome = "Nothing was written.",
                .fix = "run the command again once the other has finished"});
  }

  void make_folders(const std::filesystem::path& folder) {
    if (folder.empty() || files_.exists(folder)) return;
    make_folders(folder.parent_path());
    files_.make_folder(folder);
    files_.sync_folder(folder / "..");
  }

  void create() {
    make_folders(folder_.path);
    take_lock();
    catalog_ = std::make_unique<Catalog>(folder_, true);
    if (catalog_->latest_version() != 0) throw_busy();
  }

  // What a writer that crashed left behind.
  void remove_orphans() {
    const std::set<std::string> committed = catalog_->read_files();
    std::vector<std::string> orphans = files_.list(folder_.segments());
    std::erase_if(orphans,
                  [&](const std::string& name) { return committed.contains(name) || !is_staged_name(name); });
    if (orphans.empty()) return;
    catalog_->check_integrity();
    for (const auto& part : latest_.parts()) {
      for (const auto& [role, segment] : part->info().segments) {
        if (!committed.contains(segment.file))
          throw_damaged(folder_.catalog(), "its list of files is incomplete");
      }
    }
    for (const std::string& name : orphans) files_.remove(folder_.segments() / name);
  }

  Folder folder_;
  FileSystem& files_;
  std::optional<WriteOptions> write_;
  std::unique_ptr<File> lock_;
  std::unique_ptr<Catalog> catalog_;
  Snapshot latest_;
  MappingStates states_;
};

}  // namespace

std::unique_ptr<Target> open_store_target(const Folder& folder, const std::optional<WriteOptions>& write) {
  return std::make_unique<StoreTarget>(folder, write);
}

}  // namespace edgemill::store
