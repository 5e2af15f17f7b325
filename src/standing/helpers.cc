#include "standing/helpers.h"

#include "core/names.h"
#include "core/threads.h"
#include "standing/definition.h"
#include "store/snapshot_copy.h"
#include "traversal/edge_filter.h"
#include "traversal/program_run.h"

namespace edgemill::standing {
namespace {

struct Call {
  std::string name;
  std::string definition;
  store::SnapshotCopy before;
  store::SnapshotCopy after;
};

std::optional<Call> from_first(Ranks& ranks, std::optional<Call> call) {
  return detail::Team(&ranks, {}).from(0, std::move(call));
}

class Helper {
 public:
  Helper(const Job& job, const LoadOptions& options) : job_(job), options_(options) {}

  void run() {
    while (const auto call = from_first(*options_.ranks, {})) {
      try {
        answer(*call);
      } catch (Error& error) {
        name_traversal(error, call->name);
        throw;
      }
    }
    for (const auto& [name, program] : programs_) program->close();
  }

 private:
  void answer(const Call& call) {
    // Kept until the next, so that what has been checksummed stays so.
    const auto before = reader_.open(call.before);
    after_ = reader_.open(call.after);
    TraversalSpec spec = parse_definition(call.name, call.definition);
    const bool is_program = spec.algorithm == user_program;
    if (is_program) spec = *find_named(job_.traversals, call.name);
    spec.options.ranks = options_.ranks;
    spec.options.stop = options_.stop;
    if (!is_program) {
      algorithms::Task task(
          traversal::filter_edges(traversal::own_shards(after_, spec.options), spec.options), spec.options);
      task.find_ends(true);
      return void(algorithms::find_algorithm(spec.algorithm).per_vertex(task));
    }
    auto& program = programs_[call.name];
    if (!program)
      program = spec.program ? spec.program : traversal::load_program(job_.folder / spec.algorithm);
    traversal::ProgramRun run(*program, Graph(traversal::filter_edges(after_, spec.options)), spec.options,
                              Graph(before));
    while (run.step(nullptr)) continue;
  }

  const Job& job_;
  const LoadOptions& options_;
  store::CopyReader reader_;
  std::shared_ptr<const store::Snapshot> after_;
  std::map<std::string, std::shared_ptr<Traversal>> programs_;
};

}  // namespace

RunOptions call_helpers(const Round& round, const TraversalSpec& spec) {
  RunOptions options = spec.options;
  options.ranks = round.ranks;
  if (round.ranks == nullptr) return options;
  round.stage.files.sync();
  from_first(*round.ranks,
             Call{spec.name, definition_of(spec), copy_of(*round.before), copy_of(*round.after)});
  return options;
}

void dismiss_helpers(Ranks& ranks) { from_first(ranks, {}); }

void help(const Job& job, const LoadOptions& options) try {
  with_threads(options.threads, [&] { Helper(job, options).run(); });
} catch (const Error&) {
  // Stopping is how following ends.
  if (!options.follow || !options.stop.stop_requested()) throw;
}

}  // namespace edgemill::standing
