// Loads, each on a thread of its own.
#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <ranges>
#include <thread>
#include <utility>

#include <fmt/chrono.h>

#include "api/front_end.h"
#include "core/stopwatch.h"
#include "server/json_values.h"

namespace edgemill::server {
namespace {

class Run {
 public:
  Run(std::int64_t id, const Workspace& workspace, Job job, LoadOptions options)
      : id_(id), workspace_(workspace), job_(std::move(job)), options_(std::move(options)) {
    for (const MappingOutline& mapping : outline_mappings(job_)) mappings_.push_back({mapping.name});
    thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  }

  std::int64_t id() const { return id_; }
  const std::string& job_file() const { return job_.file; }
  void cancel() { thread_.request_stop(); }

  bool is_running() const {
    const std::scoped_lock lock(mutex_);
    return state_ == "running";
  }

  Json describe() const {
    const std::scoped_lock lock(mutex_);
    Json mappings = Json::array();
    for (const Mapping& mapping : mappings_) {
      Json& added = mappings.emplace_back(counts_json(mapping.counts));
      added.update({{"name", mapping.name}, {"state", mapping.state}});
    }
    return {{"id", id_},
            {"job", job_.file},
            {"state", state_},
            {"mode", options_.reload          ? "reload"
                     : options_.retry_rejects ? "retry"
                     : options_.follow        ? "follow"
                                              : "load"},
            {"started_at", fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(started_at_))},
            {"seconds", state_ == "running" ? seconds_since(start_) : report_.seconds},
            {"bytes", progress_.bytes},
            {"total_bytes", progress_.total_bytes},
            {"version", report_.version},
            {"changed", report_.changed},
            {"mappings", mappings},
            {"notes", notes_json(workspace_, report_.notes)},
            {"problems", problems_json(workspace_, problems_)}};
  }

 private:
  struct Mapping {
    std::string name;
    std::string state = "waiting";
    Counts counts;
  };

  static Json counts_json(const Counts& counts) {
    return {{"read", counts.read},       {"loaded", counts.loaded},   {"rejected", counts.rejected},
            {"skipped", counts.skipped}, {"created", counts.created}, {"updated", counts.updated},
            {"deleted", counts.deleted}};
  }

  // One mapping runs at a time, so what the totals have gained is its own.
  void advance(const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    for (Mapping& mapping : mappings_) {
      if (mapping.name == progress.mapping) {
        mapping.counts +=
            {.read = progress.rows - progress_.rows, .rejected = progress.rejected - progress_.rejected};
        mapping.state = progress.indexing ? "indexing" : "reading";
      } else if (mapping.state != "waiting") {
        mapping.state = "done";
      }
    }
    progress_ = progress;
  }

  void commit(const LoadReport& version) {
    const std::scoped_lock lock(mutex_);
    report_.version = version.version;
    report_.changed = true;
    report_.notes = version.notes;
    for (Mapping& mapping : mappings_) mapping.state = "done";
  }

  void finish(LoadReport report) {
    const std::scoped_lock lock(mutex_);
    report_ = std::move(report);
    mappings_.clear();
    for (const MappingReport& mapping : report_.mappings)
      mappings_.push_back({mapping.name, "done", mapping.counts});
    state_ = "done";
  }

  void fail(const char* state, std::vector<Problem> problems) {
    const std::scoped_lock lock(mutex_);
    problems_ = std::move(problems);
    report_.seconds = seconds_since(start_);
    state_ = state;
  }

  void work(const std::stop_token& stop) {
    LoadOptions options = options_;
    options.stop = stop;
    options.on_progress = [this](const Progress& progress) { advance(progress); };
    options.on_version = [this](const LoadReport& version, const Graph&) { commit(version); };
    try {
      finish(load(job_, options));
    } catch (const Cancelled& error) {
      fail("cancelled", error.problems());
    } catch (const Error& error) {
      fail("failed", error.problems());
    } catch (const std::exception& error) {
      fail("failed", {{.what = error.what()}});
    }
  }

  const std::int64_t id_;
  const Workspace& workspace_;
  const Job job_;
  const LoadOptions options_;
  const std::chrono::system_clock::time_point started_at_ = std::chrono::system_clock::now();
  const Clock::time_point start_ = Clock::now();
  mutable std::mutex mutex_;
  std::string state_ = "running";
  std::vector<Mapping> mappings_;
  Progress progress_;
  LoadReport report_;
  std::vector<Problem> problems_;
  std::jthread thread_;
};

class Runs {
 public:
  explicit Runs(Workspace& workspace) : workspace_(workspace) {}

  Json start(const Request& request) {
    constexpr std::size_t most_kept = 100;
    const std::string path = request.text("job");
    Job job = workspace_.open_job(path, workspace_.read(path).text);
    const std::scoped_lock lock(mutex_);
    if (std::ranges::any_of(runs_,
                            [&](const auto& run) { return run->job_file() == path && run->is_running(); }))
      throw workspace::Conflict(
          Problem{.file = path, .what = "this job is running", .fix = "wait for it, or cancel it"});
    const auto oldest = std::ranges::find_if(runs_, [](const auto& run) { return !run->is_running(); });
    if (runs_.size() >= most_kept && oldest != runs_.end()) runs_.erase(oldest);
    runs_.push_back(std::make_unique<Run>(++started_, workspace_, std::move(job),
                                          LoadOptions{.reload = request.flag("reload"),
                                                      .retry_rejects = request.flag("retry_rejects"),
                                                      .allow_deletes = request.flag("allow_deletes"),
                                                      .follow = request.flag("follow")}));
    return runs_.back()->describe();
  }

  Json list() const {
    const std::scoped_lock lock(mutex_);
    Json runs = Json::array();
    for (const auto& run : runs_ | std::views::reverse) runs.push_back(run->describe());
    return {{"runs", runs}};
  }

  Json cancel(const Request& request) {
    const std::scoped_lock lock(mutex_);
    const auto run = std::ranges::find(runs_, request.count("id").value_or(0), &Run::id);
    if (run == runs_.end()) throw UsageError(Problem{.what = "there is no run with that id"});
    (*run)->cancel();
    return (*run)->describe();
  }

 private:
  Workspace& workspace_;
  mutable std::mutex mutex_;
  std::deque<std::unique_ptr<Run>> runs_;
  std::int64_t started_ = 0;
};

}  // namespace

void add_run_routes(Routes& routes, Workspace& workspace) {
  const auto runs = std::make_shared<Runs>(workspace);
  routes.json["GET /api/runs"] = [runs](const Request&) { return runs->list(); };
  routes.json["POST /api/runs"] = [runs](const Request& request) { return runs->start(request); };
  routes.json["POST /api/runs/cancel"] = [runs](const Request& request) { return runs->cancel(request); };
}

}  // namespace edgemill::server
