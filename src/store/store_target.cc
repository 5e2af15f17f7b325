#include "store/store_target.h"

#include <chrono>

#include <fmt/chrono.h>

#include "core/threads.h"
#include "store/catalog.h"
#include "store/deletion.h"
#include "store/mapping_writers.h"
#include "store/merge.h"
#include "store/reject_writer.h"

namespace edgemill::store {
namespace {

// These sort as the times do.
std::string spell_time(std::chrono::system_clock::time_point time) {
  return fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(time));
}

// The writer's hold on a graph.
struct Head {
  std::unique_ptr<Catalog> catalog;
  std::shared_ptr<const Snapshot> latest;

  void publish(Stage& stage, CommitRecord record) {
    record.files = stage.files.sync();
    throw_if_stopped(stage.stop);
    for (const auto& part : stage.snapshot.parts()) part->pin();
    // A commit that reports a failure may still have reached the disk, so the next writer decides.
    stage.files.keep();
    try {
      catalog->commit(stage.snapshot, record);
    } catch (Error& error) {
      if (const std::int64_t version = stage.snapshot.manifest().version;
          version != latest->manifest().version) {
        error.problems().back().outcome = fmt::format(
            "The graph is whole, with or without version {}; running the load again is safe.", version);
      }
      throw;
    }
    latest = std::make_shared<Snapshot>(std::move(stage.snapshot));
  }
};

class StoreTransaction final : public TargetTransaction {
 public:
  StoreTransaction(Head& head, const Schema& schema, const std::optional<Reset>& reset,
                   const WriteOptions& options)
      : head_(head),
        stage_{reset && reset->everything ? Snapshot(head.latest->folder()) : *head.latest,
               StagedFiles(head.latest->folder(), head.latest->manifest().version + 1),
               options.memory,
               options.stop,
               reset ? std::make_shared<Snapshot>(head.latest->folder()) : head.latest,
               options.cluster},
        rejects_(stage_) {
    stage_.snapshot.remove_if([](const Part& part) { return part.info().kind == PartKind::changes; });
    Manifest& manifest = stage_.snapshot.manifest();
    manifest.version = head.latest->manifest().version + 1;
    manifest.schema = schema;
    if (manifest.next_link == 0) manifest.shards = options.shards.value_or(head.latest->manifest().shards);
    if (!reset) return;
    remove_loaded(stage_, *reset);
    record_.forgotten_mappings = reset->mappings;
    for (const std::string& mapping : reset->mappings)
      rejects_.take(mapping, [](std::string_view) { return true; }, {});
  }

  std::unique_ptr<MappingWriter> write(const MappingShape& mapping) override {
    if (mapping.mode == Mode::mirror) return make_mirror_writer(stage_, mapping);
    if (mapping.mode == Mode::remove) return make_delete_writer(stage_, mapping);
    return mapping.is_edges() ? make_edge_writer(stage_, mapping) : make_vertex_writer(stage_, mapping);
  }

  void reject(const MappingShape& mapping, const Reject& row) override { rejects_.add(mapping, row); }

  void take_rejects(const std::string& mapping, const std::function<bool(std::string_view)>& is_chosen,
                    const std::function<void(Reject)>& each) override {
    rejects_.take(mapping, is_chosen, each);
  }

  void remember(const std::string& mapping, const MappingState& state) override {
    record_.mappings[mapping] = state;
  }

  bool has_changes() const override {
    return rejects_.has_changes() || std::ranges::any_of(stage_.snapshot.parts(), [](const auto& part) {
             return part->catalog_id == 0 && part->info().kind != PartKind::rejects;
           });
  }

  Stage* stage() override { return &stage_; }

  void commit(const Counts& counts) override {
    rejects_.finish();
    Manifest& manifest = stage_.snapshot.manifest();
    manifest.committed_at = spell_time(std::chrono::system_clock::now());
    manifest.load_counts = {{"read", counts.read},         {"loaded", counts.loaded},
                            {"rejected", counts.rejected}, {"skipped", counts.skipped},
                            {"created", counts.created},   {"updated", counts.updated},
                            {"deleted", counts.deleted}};
    head_.publish(stage_, std::move(record_));
  }

 private:
  Head& head_;
  Stage stage_;
  RejectWriter rejects_;
  CommitRecord record_;
};

bool is_staged_name(const std::string& name) {
  return name.find('/') == std::string::npos &&
         (name.ends_with(".segment") || name.ends_with(".delta") || name.starts_with("scratch-"));
}

class StoreTarget final : public Target {
 public:
  StoreTarget(const Folder& folder, std::optional<WriteOptions> write)
      : folder_(folder),
        files_(*folder.files),
        write_(std::move(write)),
        head_{nullptr, std::make_shared<Snapshot>(folder)} {
    if (!files_.exists(folder_.path)) return;
    if (!files_.exists(folder_.catalog()) &&
        !(files_.exists(folder_.segments()) && files_.exists(folder_.lock()))) {
      require_empty_folder();
      return;
    }
    if (write_) take_lock();
    head_.catalog = std::make_unique<Catalog>(folder_, write_.has_value());
    if (head_.catalog->latest_version() == 0) return;
    head_.latest = head_.catalog->read_snapshot({});
    // A copy through git or an object store loses the folder while it is empty.
    if (write_ && !files_.exists(folder_.segments()) && head_.catalog->read_files().empty()) make_segments();
  }

  // Tasks that failed, or ran twice, leave files.
  ~StoreTarget() override {
    try {
      if (has_begun_ && write_->cluster != nullptr) remove_orphans();
    } catch (const Error&) {
      return;  // The next writer removes them.
    }
  }

  std::int64_t version() const override { return head_.latest->manifest().version; }
  Graph graph() const override { return Graph(head_.latest); }
  Schema schema() const override { return head_.latest->schema(); }
  MappingStates mapping_states() const override {
    return head_.catalog ? head_.catalog->read_mappings() : MappingStates();
  }

  std::unique_ptr<TargetTransaction> begin(const Schema& schema, const std::optional<Reset>& reset) override {
    if (!head_.catalog) create();
    if (version() == 0) {
      files_.sync_folder(folder_.path / "..");
      make_segments();
    }
    if (!std::exchange(has_begun_, true)) remove_orphans();
    return std::make_unique<StoreTransaction>(head_, schema, reset, write_.value());
  }

  bool reshard() override {
    const int shards = write_->shards.value_or(head_.latest->manifest().shards);
    if (version() == 0 || shards == head_.latest->manifest().shards) return false;
    Stage stage = same_version();
    store::reshard(stage, shards);
    head_.publish(stage, {});
    return true;
  }

  void tidy(const std::optional<Retention>& keep) override {
    // So that the cost does not grow with the versions that are kept.
    constexpr std::int64_t most_swept = 128;
    merge(Merge::small_parts);
    if (!keep) return;
    const std::int64_t oldest = oldest_kept(*keep);
    expire(oldest, std::max<std::int64_t>(oldest, 1) + most_swept);
  }

  CompactReport compact(const Retention& keep) {
    CompactReport report{.version = version(), .bytes_before = stored_bytes()};
    head_.catalog->check_integrity();
    // First, so that a full disk gains room for the merge.
    remove_orphans();
    report.expired_versions = expire(oldest_kept(keep), version());
    merge(Merge::everything);
    report.expired_versions += expire(oldest_kept(keep), version());
    report.bytes_after = stored_bytes();
    return report;
  }

 private:
  Stage same_version() const {
    return {*head_.latest, StagedFiles(folder_, version()), write_->memory, write_->stop, head_.latest};
  }

  void merge(Merge extent) {
    Stage stage = same_version();
    if (merge_parts(stage, extent)) head_.publish(stage, {});
  }

  std::int64_t oldest_kept(const Retention& keep) const {
    constexpr std::int64_t a_century = std::int64_t{100} * 365 * 24 * 3600;
    const std::int64_t by_count = version() - std::max<std::int64_t>(keep.versions, 1) + 1;
    if (keep.seconds <= 0) return by_count;
    const auto recent = head_.catalog->first_version_since(spell_time(
        std::chrono::system_clock::now() - std::chrono::seconds(std::min(keep.seconds, a_century))));
    // The one before it was the latest until then.
    return recent ? std::min(by_count, *recent - 1) : by_count;
  }

  std::int64_t expire(std::int64_t oldest, std::int64_t last_swept) {
    const Catalog::Expired expired = head_.catalog->expire(oldest, last_swept);
    for (const std::string& name : expired.files) {
      if (is_staged_name(name)) files_.remove(folder_.segments() / name);
    }
    return expired.versions;
  }

  std::int64_t stored_bytes() const {
    std::int64_t bytes = 0;
    for (const std::string& name : files_.list(folder_.segments()))
      bytes += files_.open(folder_.segments() / name, OpenMode::read)->size();
    return bytes;
  }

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

  void make_segments() {
    files_.make_folder(folder_.segments());
    files_.sync_folder(folder_.path);
  }

  void create() {
    make_folders(folder_.path);
    take_lock();
    head_.catalog = std::make_unique<Catalog>(folder_, true);
    if (head_.catalog->latest_version() != 0) throw_busy();
  }

  // What a writer that crashed left behind.
  void remove_orphans() {
    const std::set<std::string> committed = head_.catalog->read_files();
    std::vector<std::string> orphans = files_.list(folder_.segments());
    std::erase_if(orphans,
                  [&](const std::string& name) { return committed.contains(name) || !is_staged_name(name); });
    if (orphans.empty()) return;
    head_.catalog->check_integrity();
    for (const auto& part : head_.latest->parts()) {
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
  Head head_;
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<Target> open_store_target(const Folder& folder, const std::optional<WriteOptions>& write) {
  return std::make_unique<StoreTarget>(folder, write);
}

CompactReport compact(const Folder& folder, const CompactOptions& options) {
  Catalog(folder).read_snapshot({});  // says what is wrong with a folder that is no graph
  return StoreTarget(folder, WriteOptions{.stop = options.stop}).compact(options.keep);
}

}  // namespace edgemill::store
