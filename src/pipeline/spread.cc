#include "pipeline/spread.h"

#include <fmt/format.h>

#include "core/names.h"
#include "core/wire.h"
#include "store/task_stage.h"

namespace edgemill::pipeline {
namespace {

// A server takes rows as they come, so where a later row must win, one task sends them all in order.
bool needs_order(const MappingPlan& plan) {
  return plan.is_remote && plan.shape.mode == Mode::append && !plan.job.doubles_rows();
}

const char* why_not_spread(const MappingPlan& plan, const LoadContext& load) {
  if (plan.job.table != nullptr) return "it writes a table";
  if (load.options.follow || plan.job.source->window) return "its input comes in windows";
  if (load.job.max_rate.rows > 0 || load.job.max_rate.bytes > 0) return "the job has a max_rate";
  if (plan.job.source->open_rows || plan.source->has_ended()) return "only the driver has its input";
  if (!plan.shape.has_fixed_order) return "its source is one split, read in one snapshot";
  if (plan.shape.mode == Mode::mirror) return "it is a mirror";
  if (plan.shape.mode == Mode::remove && !plan.is_remote) return "it deletes";
  if (plan.is_remote && plan.shape.accumulates())
    return "a repeated task would add to the server's sums twice";
  if (needs_order(plan) && load.options.cluster->speculates())
    return "a speculative task could write an earlier row over a later one";
  return nullptr;
}

// A share must cut its way through all the blocks before its own, which is fast only in plain text. A
// server's keys for edges need each row's number.
int count_shares(const MappingPlan& plan, const Unread& input, std::int64_t task_bytes, int slots) {
  constexpr int most_shares = 16;
  if (plan.is_remote || !plan.job.source->is_files() || !input.split->can_grow() || input.from.rows > 0)
    return 1;
  return static_cast<int>(
      std::clamp<std::int64_t>(input.split->bytes() / task_bytes, 1, std::min(slots, most_shares)));
}

// Small files are read together.
std::vector<std::vector<Portion>> divide(const MappingPlan& plan, const std::vector<Unread>& inputs,
                                         const LoadOptions& options) {
  constexpr std::int64_t most_task_bytes = 256 << 20;
  const int slots = std::max(options.cluster->slots(), 1);
  std::int64_t total = 0;
  for (const Unread& input : inputs) total += input.split->bytes();
  const std::int64_t task_bytes =
      std::max(std::min(total / (2 * slots), most_task_bytes), options.block_bytes);
  std::vector<std::vector<Portion>> tasks;
  std::int64_t room = 0;
  for (const Unread& input : inputs) {
    const Split& split = *input.split;
    const int shares = count_shares(plan, input, task_bytes, slots);
    for (int share = 0; share < shares; ++share) {
      const bool is_apart = shares > 1 || room < split.bytes() || !plan.job.source->is_files();
      if (tasks.empty() || (is_apart && !needs_order(plan))) {
        tasks.emplace_back();
        room = task_bytes;
      }
      tasks.back().push_back(
          {split.name(), split.shown(), input.name, input.from, input.skip, split.bytes(), share, shares});
      room -= split.bytes();
    }
  }
  return tasks;
}

}  // namespace

bool can_spread(const MappingPlan& plan, LoadContext& load) {
  const char* const reason = why_not_spread(plan, load);
  if (reason != nullptr)
    load.findings.note(
        fmt::format("the driver reads mapping {} itself, since {}", quote(plan.shape.name), reason));
  return reason == nullptr;
}

std::vector<TaskResult> read_in_tasks(const MappingPlan& plan, const std::vector<Unread>& inputs,
                                      std::string brief, store::Stage& stage, const LoadContext& load) {
  const Reading reading{store::show_to_others(stage), plan.shape.name, names_of(plan.shape.properties),
                        std::move(brief), load.options.block_bytes * plan.block_factor};
  Tasks tasks{"reading " + quote(plan.shape.name), to_wire(std::pair(Tasks::Kind::read, reading))};
  for (const auto& portions : divide(plan, inputs, load.options)) tasks.each.push_back(to_wire(portions));
  std::vector<TaskResult> results(tasks.each.size());
  std::ranges::transform(load.options.cluster->run(tasks), results.begin(), from_wire<TaskResult>);
  return results;
}

void replay_rejects(const TaskResult& result, const store::Stage& stage, const MappingRun::KeepReject& keep) {
  if (!result.rejects) return;
  const store::Segment segment(stage.snapshot.folder(), *result.rejects);
  const auto stored = segment.array<char>(result.rejects->bytes);
  for (std::string_view bytes(stored.data(), stored.size()); !bytes.empty();) {
    const auto [reject, row] = detail::take<std::pair<Reject, std::int64_t>>(bytes);
    keep(reject, row);
  }
}

}  // namespace edgemill::pipeline
