#include "standing/standing.h"

#include <set>

#include <fmt/format.h>

#include "core/names.h"
#include "core/threads.h"
#include "standing/definition.h"
#include "traversal/edge_filter.h"
#include "traversal/program_run.h"

namespace edgemill::standing {
namespace {

using store::PartKind;

std::int64_t count_edges(const store::Snapshot& snapshot) {
  std::int64_t edges = 0;
  for (const auto& [label, count] : snapshot.manifest().edge_counts) edges += count;
  return edges;
}

}  // namespace

void name_traversal(Error& error, const std::string& name) {
  for (Problem& problem : error.problems())
    problem.what = fmt::format("traversal {}: {}", quote(name), problem.what);
}

bool Round::is_small() const {
  return !is_first() && !is_filtered &&
         std::cmp_less(traversal::Delta::size(*before, *after), count_edges(*after) / 32 + 2000);
}

// A kernel on the whole graph is some tens of times faster per edge.
std::int64_t Round::budget() const { return count_edges(*after) / 16 + 50'000; }

StandingTraversals::StandingTraversals(const Job& job, const Stored& stored, const Schema* schema,
                                       const std::stop_token& stop,
                                       const std::function<void(Problem)>& on_mistake) {
  std::vector<TraversalSpec> specs = job.traversals;
  for (const auto& [name, info] : stored) {
    if (find_named(specs, name) == nullptr) specs.push_back(parse_definition(name, info.definition));
  }
  for (const TraversalSpec& spec : specs) {
    try {
      if (find_named(specs, spec.name) != &spec)
        throw UsageError(Problem{.what = "two have this name", .fix = "give each its own"});
      const bool is_unread = spec.algorithm.empty() && !spec.program && !job.mistakes.empty();
      if (spec.algorithm == "none" || is_unread) continue;
      TraversalSpec own = spec;
      own.options.stop = stop;
      add(std::move(own), job.folder, schema);
    } catch (const UsageError& error) {
      for (const Problem& problem : error.problems()) {
        const bool is_in_job = find_named(job.traversals, spec.name) != nullptr;
        on_mistake({.file = job.file,
                    .line = spec.line,
                    .what = fmt::format("{}traversal {}: {}", is_in_job ? "" : "the graph's ",
                                        quote(spec.name), problem.what),
                    .fix = is_in_job ? problem.fix
                                     : "list it under `traversals:`, with `algorithm: none` to remove it"});
      }
    }
  }
  entries_.sort([](const Entry& a, const Entry& b) {
    const auto rank = [](const Entry& entry) {
      return !entry.spec.program ? 2 : entry.spec.program->is_incremental() ? 0 : 1;
    };
    return rank(a) < rank(b);
  });
}

void StandingTraversals::add(TraversalSpec spec, const std::filesystem::path& folder, const Schema* schema) {
  // A graph never says which code to run, so that loading into someone else's is safe.
  if (spec.algorithm == user_program && !spec.program)
    throw UsageError(Problem{.what = "it is a user's program, which this job does not give"});
  if (spec.options.top || spec.options.limit) {
    throw UsageError(Problem{.what = "a standing answer is kept whole",
                             .fix = "leave out top and limit; `edgemill result` takes --top"});
  }
  if (!spec.program && traversal::names_library(spec.algorithm))
    spec.program = traversal::load_program(folder / spec.algorithm);
  if (spec.options.where && spec.program && spec.program->is_incremental()) {
    throw UsageError(Problem{.what = "a program with evolve() is shown every change, so it takes no `where`",
                             .fix = "test the edges in the program"});
  }
  const algorithms::Algorithm* algorithm =
      spec.program ? nullptr : &algorithms::find_algorithm(spec.algorithm);
  algorithms::check_options(algorithm, spec.options, schema);
  Entry& entry = entries_.emplace_back(std::move(spec));
  entry.keeper = algorithm == nullptr               ? make_program_keeper(entry.spec)
                 : algorithm->per_vertex != nullptr ? make_vertex_keeper(entry.spec, *algorithm)
                 : algorithm->name == "path"        ? make_path_keeper(entry.spec)
                                                    : make_ring_keeper(entry.spec);
  entry.info = {definition_of(entry.spec), entry.keeper->shape()};
}

bool StandingTraversals::differ_from(const Stored& stored) const {
  Stored wanted;
  for (const Entry& entry : entries_) wanted[entry.spec.name] = entry.info;
  return wanted != stored;
}

void StandingTraversals::update(store::Stage& stage, Ranks* ranks,
                                const std::function<void(const std::string&, const GraphEdits&)>& apply) {
  store::Snapshot& snapshot = stage.snapshot;
  const Stored stored = std::exchange(snapshot.manifest().traversals, {});
  std::set<std::string> continued;
  for (const Entry& entry : entries_) {
    const std::string& name = entry.spec.name;
    const auto log = snapshot.parts(PartKind::results, name);
    if (!log.empty() && stored.at(name) == entry.info &&
        entry.keeper->can_continue(std::make_shared<store::Snapshot>(snapshot),
                                   store::LogReader(log).payload_fields())) {
      continued.insert(name);
    }
    snapshot.manifest().traversals[name] = entry.info;
  }
  snapshot.remove_if([&](const store::Part& part) {
    return part.info().kind == PartKind::results && !continued.contains(part.info().label);
  });
  const auto before_of = [&](const Entry& entry) {
    return continued.contains(entry.spec.name) ? stage.before
                                               : std::make_shared<store::Snapshot>(snapshot.folder());
  };
  // Programs run one at a time, since they may edit the graph and call back. The others run side by side,
  // unless there are ranks to call on.
  for (auto next = entries_.begin(); next != entries_.end();) {
    std::vector<const Entry*> batch = {&*next++};
    for (; next != entries_.end() && !batch[0]->spec.program && ranks == nullptr; ++next)
      batch.push_back(&*next);
    const auto after = std::make_shared<store::Snapshot>(snapshot);
    std::vector<store::PartInfo> parts(batch.size());
    std::vector<std::exception_ptr> failures(batch.size());
    parallel_ranges(batch.size(), 1, [&](std::size_t i, std::size_t) {
      const std::string& name = batch[i]->spec.name;
      const RunOptions& options = batch[i]->spec.options;
      try {
        parts[i] = batch[i]->keeper->update(
            {stage, before_of(*batch[i]), traversal::filter_edges(after, options),
             [&](const GraphEdits& edits) { apply(name, edits); }, options.where.has_value(), ranks});
      } catch (Error& error) {
        name_traversal(error, name);
        failures[i] = std::current_exception();
      }
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (failures[i]) std::rethrow_exception(failures[i]);
      // The first part gives the columns, even if it has no rows.
      if (parts[i].count > 0 || !continued.contains(parts[i].label)) snapshot.add(parts[i]);
      parts[i].kind = PartKind::changes;
      if (parts[i].count > 0) snapshot.add(std::move(parts[i]));
    }
  }
}

void StandingTraversals::close() {
  for (const Entry& entry : entries_) entry.keeper->close();
}

std::vector<std::string> StandingTraversals::notes(const store::Snapshot& snapshot) const {
  std::vector<std::string> notes;
  for (const Entry& entry : entries_) {
    for (const std::string& start : entry.spec.options.from) {
      if (traversal::look_up_vertex(snapshot, start) != store::no_vertex) continue;
      notes.push_back(fmt::format("traversal {} starts at {}, which is not in the graph",
                                  quote(entry.spec.name), quote(start)));
    }
  }
  return notes;
}

}  // namespace edgemill::standing
