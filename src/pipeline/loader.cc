#include "pipeline/loader.h"

#include <ranges>

#include <fmt/format.h>

#include "core/names.h"
#include "core/threads.h"
#include "pipeline/edits.h"
#include "pipeline/reload.h"

namespace edgemill::pipeline {

Loader::Loader(const Job& job, const LoadOptions& options, Target* target, Findings& findings)
    : load_{job, options, findings, job_identity(job, &options), Pace(job.max_rate)}, target_(target) {
  plan();
  total_.version = target_->version();
  total_.server = target_->server();
  for (const MappingPlan& mapping : plan_.mappings) total_.mappings.push_back({mapping.shape.name});
}

void Loader::plan() {
  const Job& job = load_.job;
  const LoadOptions& options = load_.options;
  Findings& findings = load_.findings;
  MappingStates states = target_ != nullptr ? target_->mapping_states() : MappingStates();
  Schema schema = target_ != nullptr ? target_->schema() : Schema();
  auto traversals = target_ != nullptr ? target_->graph().snapshot()->manifest().traversals
                                       : standing::StandingTraversals::Stored();
  for (const JobMapping& mapping : list_mappings(job)) {
    if (!states.contains(mapping.name) || states.at(mapping.name).job == load_.job_identity) continue;
    findings.note(
        fmt::format("mapping {} was last loaded by another job file, and is taken for the same one; if it is "
                    "not, give it its own `name`",
                    quote(mapping.name)));
  }
  if (options.reload && commits_ == 0) {
    reset_ = plan_reload(job, load_.job_identity, states, schema, findings);
    std::erase_if(states, [&](const auto& state) { return reset_->mappings.contains(state.first); });
  }
  // A mapping that could not be read whole would look edited.
  for (const JobMapping& mapping : job.mistakes.empty() ? edited_mappings(job, states, options.retry_rejects)
                                                        : std::vector<JobMapping>()) {
    const bool may_retry = edited_mappings(job, states, true).empty();
    findings.mistake(
        mapping.spec->line,
        fmt::format("mapping {} has been edited since it was loaded", quote(mapping.name)),
        fmt::format("load with --reload to read all of this job's input afresh{}",
                    may_retry ? ", or with --retry-rejects to apply the edit to rejected and new rows" : ""));
  }
  runs_.clear();
  plan_ = make_plan(job, target_, std::move(schema), states,
                    {.follows = options.follow, .stop = options.stop}, findings);
  vet_plan(plan_, target_, options.reload && commits_ == 0, findings);
  if (!standing_) {
    standing_.emplace(job, traversals, plan_.whole_schema(findings), options.stop,
                      [&](Problem mistake) { findings.add(std::move(mistake)); });
  }
  findings.throw_mistakes();

  // When following, version k is window k, so a new graph waits for its first rows.
  const bool may_be_empty = !options.follow || (target_->version() > 0 && !reset_);
  must_commit_ =
      may_be_empty && (reset_ || standing_->differ_from(traversals) || !edited_mappings(job, states).empty());
  has_new_schema_ = true;
  for (MappingPlan& mapping : plan_.mappings) {
    mapping.shape.allows_deletes = options.allow_deletes;
    must_commit_ = must_commit_ || (!options.follow && !states.contains(mapping.shape.name));
    if (mapping.is_undescribed) continue;
    InputQueue& inputs =
        runs_.emplace_back(mapping, std::move(states[mapping.shape.name].inputs), load_).feed().inputs();
    inputs.refresh();
    load_.progress.total_bytes += inputs.bytes();
    looked_at_[mapping.source.get()] = Clock::now();
  }
  findings.throw_mistakes();
}

LoadReport Loader::run() {
  if (!(reset_ && reset_->everything) && target_->reshard())
    load_.findings.note(
        fmt::format("the graph's edges were divided again, for shards: {}", *load_.job.shards));
  try {
    if (load_.options.follow) follow();
    while (!load_.options.follow && has_work() && !load_.options.wind_up.stop_requested()) run_window();
    total_.has_input_left = load_.options.wind_up.stop_requested() && (load_.options.follow || has_work());
    if (load_.job.keep && commits_ > 0) target_->tidy(load_.job.keep);
  } catch (const Cancelled&) {
    // Stopping is how following ends, and loses nothing once only upkeep is left.
    if (!load_.options.follow && (is_in_window_ || has_work())) throw;
  }
  standing_->close();
  for (const std::string& note : standing_->notes(*target_->graph().snapshot())) load_.findings.note(note);
  total_.bytes = load_.progress.bytes;
  return std::move(total_);
}

bool Loader::has_work() { return must_commit_ || std::ranges::any_of(runs_, &MappingRun::has_work); }

void Loader::follow() {
  constexpr double shortest_pause = 0.002;
  constexpr double longest_pause = 0.05;
  for (Clock::time_point last_work = Clock::now(); !load_.options.wind_up.stop_requested();) {
    if (has_work() && !is_held_back()) {
      run_window();
      last_work = Clock::now();
    } else if (!has_work() && has_ended()) {
      return;
    }
    const Clock::time_point start = Clock::now();
    look_for_input();
    if (has_ended() || (has_work() && !is_held_back())) continue;
    // Prompt while input keeps coming, and never busy for long, however many files there are.
    sleep_unless_stopped(std::max(std::clamp(seconds_since(last_work) / 20, shortest_pause, longest_pause),
                                  4 * seconds_since(start)),
                         load_.options.stop);
  }
}

// Edges wait a little for a file of vertices that is still being written.
bool Loader::is_held_back() {
  constexpr double patience = 2;
  if (std::ranges::none_of(runs_, [](MappingRun& run) {
        return !run.plan().shape.is_edges() && run.feed().inputs().is_waiting();
      })) {
    held_since_.reset();
    return false;
  }
  if (!held_since_) held_since_ = Clock::now();
  return seconds_since(*held_since_) < patience;
}

bool Loader::has_ended() const {
  bool has_pipes = false;
  for (const MappingPlan& mapping : plan_.mappings) {
    if (mapping.source->has_ended() == false) return false;
    has_pipes = has_pipes || mapping.source->has_ended();
  }
  return has_pipes;
}

// Vertices are looked for last, so that those written before an edge are seen with it.
void Loader::look_for_input() {
  throw_if_stopped(load_.options.stop);
  std::vector<Source*> sources;
  for (const MappingRun& run : runs_) {
    if (std::ranges::count(sources, run.plan().source.get()) == 0) sources.push_back(run.plan().source.get());
  }
  for (Source* source : sources | std::views::reverse) {
    auto readers =
        runs_ | std::views::filter([&](const MappingRun& run) { return run.plan().source.get() == source; });
    const auto& window = readers.front().plan().job.source->window;
    const bool is_early =
        window && window->column.empty() && seconds_since(looked_at_[source]) < window->seconds;
    if (is_early || std::ranges::any_of(readers, &MappingRun::has_work)) continue;
    looked_at_[source] = Clock::now();
    source->refresh();
    for (MappingRun& run : readers) run.feed().inputs().refresh();
  }
  if (has_described_more()) plan();
  load_.findings.throw_mistakes();
}

// A source that had no rows to show its columns needs planning once it has some.
bool Loader::has_described_more() {
  return std::ranges::any_of(plan_.mappings, [&](const MappingPlan& mapping) {
    if (!mapping.is_undescribed) return false;
    mapping.source->refresh();
    std::string stamps;
    for (const auto& split : mapping.source->splits())
      stamps += fmt::format("{} {}\n", split->stamp(), split->is_settled());
    if (std::exchange(undescribed_stamps_[mapping.source.get()], stamps) == stamps) return false;
    return !mapping.source->describe({}).columns.empty();
  });
}

void Loader::run_mappings(TargetTransaction& transaction, LoadReport& version) {
  std::map<const Source*, std::optional<std::int64_t>> rows_by_clock;
  bool has_mirrored_vertices = false;
  bool is_paused = false;
  for (const bool is_edges : {false, true}) {
    Unsettled unsettled;
    for (MappingRun& run : runs_) {
      if (is_paused || run.plan().shape.is_edges() != is_edges) continue;
      // Edges that lacked an end, or went with one, may have it now.
      if (has_mirrored_vertices && run.plan().shape.mode == Mode::mirror && !run.has_work()) {
        run.feed().inputs().forget_stamps();
        run.feed().inputs().refresh();
      }
      auto& rows = rows_by_clock[run.plan().source.get()];
      version.mappings.push_back(run.run_window(transaction, rows, version.changed, unsettled));
      if (!rows) rows = run.feed().rows_by_clock();
      is_paused = run.is_paused() || load_.options.wind_up.stop_requested();
    }
    for (const auto& [name, writer] : unsettled) {
      const ElementCounts counts = writer->settle();
      find_named(version.mappings, name)->counts += {.updated = counts.updated, .deleted = counts.deleted};
    }
    has_mirrored_vertices = !unsettled.empty() && transaction.has_changes();
  }
  for (const MappingReport& mapping : version.mappings) version.counts += mapping.counts;
}

void Loader::run_window() {
  constexpr std::int64_t commits_per_expiry = 64;
  const Clock::time_point start = load_.window_start = Clock::now();
  is_in_window_ = true;
  auto transaction = target_->begin(has_new_schema_ ? plan_.schema : target_->schema(), reset_);
  LoadReport version{.changed = std::exchange(must_commit_, false)};
  run_mappings(*transaction, version);
  version.changed = version.changed || transaction->has_changes();
  is_in_window_ = version.changed;
  if (!version.changed) return add_to_total(version);
  standing_->update(
      *transaction->stage(), load_.options.ranks, [&](const std::string& name, const GraphEdits& edits) {
        const ElementCounts counts = apply_edits(*transaction, edits_mapping(name), edits);
        version.counts += {.created = counts.created, .updated = counts.updated, .deleted = counts.deleted};
      });
  transaction->commit(version.counts);
  transaction.reset();
  is_in_window_ = false;
  ++commits_;
  reset_.reset();
  has_new_schema_ = false;
  for (MappingRun& run : runs_) run.committed();
  total_.version = version.version = target_->version();
  version.notes = load_.findings.notes();
  version.seconds = seconds_since(start);
  add_to_total(version);
  if (load_.options.on_version) load_.options.on_version(version, target_->graph());
  target_->tidy(commits_ % commits_per_expiry == 0 ? load_.job.keep : std::nullopt);
}

void Loader::add_to_total(const LoadReport& version) {
  total_.changed = total_.changed || version.changed;
  total_.counts += version.counts;
  for (const MappingReport& mapping : version.mappings) {
    MappingReport& total = *find_named(total_.mappings, mapping.name);
    total.counts += mapping.counts;
    total.elements += mapping.elements;
    total.seconds += mapping.seconds;
    if (total.first_rejects.empty()) total.first_rejects = mapping.first_rejects;
  }
}

}  // namespace edgemill::pipeline
