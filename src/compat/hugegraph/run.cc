// One run of the loader: the schema, the load within its error limits, and the files that it leaves.
#include <unistd.h>

#include <chrono>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "api/front_end.h"
#include "compat/hugegraph/failures.h"
#include "compat/hugegraph/schema_script.h"
#include "compat/scratch_state.h"
#include "connectors/hugegraph/hugegraph.h"
#include "core/names.h"
#include "core/small_file.h"
#include "core/stopwatch.h"
#include "edgemill/output.h"

namespace edgemill::compat {
namespace {

namespace fs = std::filesystem;

class LoaderRun {
 public:
  LoaderRun(const LoaderArguments& arguments, LoadOptions options)
      : flags_(arguments),
        options_(std::move(options)),
        target_(flags_.target()),
        own_folder_(struct_folder(flags_)),
        script_(flags_.has("schema") ? SchemaScript(flags_.text("schema")) : SchemaScript()),
        translation_(flags_) {}

  std::string yaml() {
    return to_yaml(translation_.job(foresee_catalog(!flags_.has("schema")), target_, "").json);
  }

  LoaderReport run() {
    report_.mode = flags_.is_on("incremental-mode") ? "INCREMENTAL"
                   : flags_.is_on("failure-mode")   ? "FAILURE"
                                                    : "NORMAL";
    report_.prints_progress = flags_.is_on("print-progress", true);
    // Whatever can be found wrong is, before the server is cleared or changed.
    const hugegraph::Catalog foreseen = foresee_catalog(true);
    const std::string into = is_dry() ? "" : target_;
    job_ = translation_.job(foreseen, into, "");
    job_ = translation_.job(server_ && !is_dry() ? prepare_server() : foreseen, into, choose_state());
    if (!job_.origins.empty()) load_rows();
    report_.load.seconds = seconds_since(start_);
    if (!is_dry()) leave_files();
    return std::move(report_);
  }

 private:
  bool is_dry() const { return flags_.is_on("dry-run"); }
  bool clears() const { return flags_.is_on("clear-all-data") && !is_dry(); }
  bool has_input(bool LoaderInput::* trait) const {
    return std::ranges::any_of(translation_.inputs, [&](const auto& input) { return input.second.*trait; });
  }
  // A topic's offsets are kept from run to run, as a consumer group's would be.
  bool goes_on() const {
    return flags_.is_on("incremental-mode") || (has_input(&LoaderInput::is_stream) && !clears());
  }
  bool can_leave_files() const {
    return access((fs::exists(own_folder_) ? own_folder_ : fs::absolute(own_folder_).parent_path()).c_str(),
                  W_OK) == 0;
  }

  hugegraph::Catalog foresee_catalog(bool may_connect) {
    if (may_connect && hugegraph::is_url(target_)) server_.emplace(target_, flags_.client(), options_.stop);
    return hugegraph::Catalog(script_.foresee(
        server_ && !flags_.is_on("clear-all-data") ? server_->get("/schema") : Json::object()));
  }

  hugegraph::Catalog prepare_server() {
    if (clears())
      server_->change("DELETE", "/clear?confirm_message=" + hugegraph::escape("I'm sure to delete all data"));
    script_.run(*server_);
    return hugegraph::Catalog(server_->get("/schema"));
  }

  // Each run but an incremental one reads everything. For a server its state starts afresh; in a graph's
  // folder its mappings get new names, and this returns their suffix.
  std::string choose_state() {
    const bool is_retry = flags_.is_on("failure-mode");
    if (is_dry() || (target_.find("://") != std::string::npos && (is_retry || !can_leave_files()))) {
      options_.state = scratch_.emplace(flags_.text("file")).path();
      return "";
    }
    if (target_.find("://") != std::string::npos) {
      options_.state = state_folder_of({.file = "edgemill", .folder = own_folder_, .into = target_}, {});
      if (!goes_on()) fs::remove_all(options_.state);
      fs::create_directories(own_folder_);
      return "";
    }
    options_.reload = clears();
    const fs::path last_run = own_mark(target_, "run");
    if (goes_on()) return fs::exists(last_run) ? read_small_file(last_run) : "";
    if (!fs::exists(fs::path(target_) / "catalog.db")) return "";
    std::string suffix = fmt::format(
        "@{:%Y%m%dT%H%M%S}", std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()));
    if (!is_retry) write_text(suffix, last_run);
    return suffix;
  }

  void count_failure(const std::string& mapping, const Problem& row) {
    const MappingOrigin& origin = job_.origins.at(mapping);
    const Stage stage = stage_of(row.what);
    LoaderElements& elements = origin.is_edges ? report_.edges : report_.vertices;
    if (stage == Stage::read && !origin.is_first) return;
    ++(stage == Stage::read    ? report_.read_failures
       : stage == Stage::parse ? elements.parse_failures
                               : elements.insert_failures);
    const auto place = static_cast<std::size_t>(stage);
    const std::string name = std::array{"read", "parse", "insert"}.at(place);
    const std::string flag = fmt::format("max-{}-errors", name);
    const std::int64_t limit = flags_.is_on("test-mode") ? 1
                               : flags_.is_on("failure-mode")
                                   ? -1
                                   : flags_.number(flag, stage == Stage::insert ? 500 : 1);
    if (++failures_.at(place) != limit || !enough_.request_stop()) return;
    report_.stop = {
        .what = fmt::format("More than {} {} error, stop parsing and waiting all insert tasks finished",
                            limit, name),
        .outcome = "What had been read was loaded.",
        .fix = fmt::format("raise --{}, and go on with --incremental-mode true", flag)};
  }

  void load_rows() {
    if (is_dry()) job_.json["into"] = (options_.state / "graph").string();
    Job job = parse_job(to_yaml(job_.json), flags_.text("file") + " (as --emit-job prints it)",
                        translation_.secrets);
    job.folder = ".";
    options_.follow = has_input(&LoaderInput::never_ends);
    options_.wind_up = enough_.get_token();
    options_.on_reject = [this](const std::string& mapping, const Problem& row) {
      count_failure(mapping, row);
    };
    if (flags_.number("max-read-lines", -1) > 0)
      options_.on_version = [this](const LoadReport&, const Graph&) { enough_.request_stop(); };
    report_.load = load(job, options_);
    if (!report_.load.has_input_left && !flags_.is_on("test-mode")) report_.stop.reset();
    for (MappingReport& mapping : report_.load.mappings) {
      const MappingOrigin& origin = job_.origins.at(mapping.name);
      LoaderElements& elements = origin.is_edges ? report_.edges : report_.vertices;
      elements.parsed += mapping.elements;
      elements.inserted += is_dry() ? 0 : mapping.elements;
      elements.seconds += mapping.seconds;
      report_.read += origin.is_first ? mapping.counts.read : 0;
      if (mapping.counts.skipped > 0)
        report_.load.notes.push_back(
            fmt::format("{}: {} rows gave no element, as their id or its list is empty",
                        printable(mapping.name), mapping.counts.skipped));
      for (Problem& row : mapping.first_rejects) {
        if (row.column_name.starts_with('~')) row.column_name.clear();
        if (row.fix.find("missing_vertex") != std::string::npos)
          row.fix = "load that vertex, or leave out --check-vertex";
        row.what = plain_reason(row.what);
      }
    }
    report_.read -= report_.read_failures;
    for (LoaderElements* elements : {&report_.vertices, &report_.edges})
      elements->parsed += elements->insert_failures;
  }

  void update_failure_files() {
    if (flags_.is_on("failure-mode")) {
      if (report_.load.has_input_left) return;
      // So that a second run does not add their sums again.
      for (const auto& [id, input] : translation_.inputs)
        fs::rename(failure_file(flags_, id), failure_file(flags_, id).concat(".loaded"));
      return write_failures(report_.load.folder, job_, translation_, flags_, std::nullopt);
    }
    // A run that was killed has rejected rows that are in no file yet.
    const fs::path mark = own_mark(report_.load.folder, "written");
    write_failures(
        report_.load.folder, job_, translation_, flags_,
        goes_on() && fs::exists(mark) ? std::optional(std::stoll(read_small_file(mark))) : std::nullopt);
    write_text(std::to_string(report_.load.version), mark);
  }

  fs::path own_mark(const fs::path& folder, const char* kind) const {
    return folder / fmt::format(".{}.{}", own_folder_.filename().string(), kind);
  }

  void leave_files() {
    const bool has_failures = report_.load.counts.rejected > 0;
    if (!can_leave_files()) {
      if (scratch_) scratch_->is_kept = has_failures;
      return report_.load.notes.push_back(own_folder_.string() +
                                          " cannot be written, so no progress or failure-data is left there");
    }
    if (report_.load.version > 0) update_failure_files();
    if (has_failures) report_.failure_data = failure_file(flags_, "any").parent_path();
    fs::create_directories(own_folder_);
    fs::path latest;
    for (const fs::directory_entry& entry : fs::directory_iterator(own_folder_)) {
      if (entry.path().filename().string().starts_with("load-progress"))
        latest = std::max(latest, entry.path());
    }
    if (flags_.is_on("incremental-mode") && !latest.empty()) {
      const Config progress(latest, read_small_file(latest));
      report_.vertices.inserted_before = static_cast<std::int64_t>(progress["vertex_progress"].number());
      report_.edges.inserted_before = static_cast<std::int64_t>(progress["edge_progress"].number());
    }
    const Json progress = {{"vertex_progress", report_.vertices.inserted_before + report_.vertices.inserted},
                           {"edge_progress", report_.edges.inserted_before + report_.edges.inserted},
                           {"input_progress", Json::object()}};
    const std::chrono::zoned_time now(std::chrono::current_zone(), std::chrono::floor<std::chrono::seconds>(
                                                                       std::chrono::system_clock::now()));
    write_text(progress.dump(),
               own_folder_ / fmt::format("load-progress_{:%Y%m%d-%H%M%S}", now.get_local_time()));
  }

  Clock::time_point start_ = Clock::now();
  LoaderFlags flags_;
  LoadOptions options_;
  std::string target_;
  fs::path own_folder_;
  SchemaScript script_;
  LoaderTranslation translation_;
  std::optional<hugegraph::Rest> server_;
  std::optional<ScratchState> scratch_;
  LoaderJob job_;
  std::stop_source enough_;
  std::array<std::int64_t, 3> failures_{};  // by stage
  LoaderReport report_;
};

}  // namespace
}  // namespace edgemill::compat

namespace edgemill {

std::string translate_hugegraph_loader(const LoaderArguments& arguments) {
  return compat::LoaderRun(arguments, {}).yaml();
}

LoaderReport run_hugegraph_loader(const LoaderArguments& arguments, LoadOptions loading) {
  return compat::LoaderRun(arguments, std::move(loading)).run();
}

}  // namespace edgemill
