// Three stages: one thread at a time cuts blocks, any thread decodes and maps one, and one thread at a time
// writes them in order. The number of blocks in flight is fixed, which bounds memory.
#include "pipeline/mapping_run.h"

#include <fmt/format.h>

#include "core/in_order.h"
#include "core/names.h"
#include "core/threads.h"
#include "formats/records.h"
#include "pipeline/mapped_rows.h"
#include "pipeline/spread.h"

namespace edgemill::pipeline {
namespace {

constexpr std::size_t rejects_shown = 3;
constexpr double seconds_per_checkpoint = 1;

LoadOptions paced(const MappingPlan& plan, const LoadContext& load) {
  LoadOptions options = load.options;
  options.block_bytes = load.pace.block_bytes(options.block_bytes * plan.block_factor);
  return options;
}

}  // namespace

struct MappingRun::Work {
  Piece piece;
  std::unique_ptr<MappedRows> rows;  // until the target has had its say
  std::unique_ptr<PreparedWrite> prepared;
  Counts counts;
  std::int64_t elements = 0;
  std::vector<RejectedRow> rejected;
  std::vector<std::uint64_t> row_hashes;

  void count() {
    counts = rows->row_counts();
    elements = std::ranges::count(rows->live, 1);
    rejected = rows->rejected_rows();
    rows.reset();
  }
};

MappingRun::MappingRun(const MappingPlan& plan, Positions known, LoadContext& load)
    : plan_(plan),
      load_(load),
      must_open_(known.empty() && !load.options.follow && plan.job.table != nullptr &&
                 !plan.job.table->table.empty()),
      is_spread_(load.options.cluster != nullptr && can_spread(plan, load)),
      feed_(plan, std::move(known), paced(plan, load), load.findings),
      guard_(plan.job.spec->max_rejects ? plan.job.spec->max_rejects : load.job.max_rejects),
      judged_{plan.shape.name},
      unsaved_(std::in_place),
      must_retry_(load.options.retry_rejects && plan.shape.mode != Mode::mirror) {}

bool MappingRun::has_rows() { return is_spread_ ? !feed_.inputs().is_empty() : feed_.has_rows(); }

bool MappingRun::has_work() {
  is_mirror_turn_ = feed_.inputs().take_mirror_turn() || is_mirror_turn_;
  return verdict_ || must_open_ || must_retry_ || is_mirror_turn_ || has_rows();
}

MappingReport MappingRun::run_window(TargetTransaction& transaction, std::optional<std::int64_t> rows,
                                     bool& has_read, Unsettled& unsettled) {
  if (verdict_) std::rethrow_exception(verdict_);
  window_ = {plan_.shape.name};
  is_paused_ = false;
  feed_.open_window(rows);
  if (has_work()) {
    must_open_ = false;
    const Clock::time_point start = Clock::now();
    const bool is_mirror = std::exchange(is_mirror_turn_, false);
    if (is_mirror) {
      guard_.restart();
      judged_ = {plan_.shape.name};
    }
    std::unique_ptr<MappingWriter> writer = transaction.write(plan_.shape);
    replay(transaction, *writer, take_rejects(transaction, is_mirror));
    const std::int64_t read_before = judged_.counts.read;
    const bool may_pause = !is_mirror && plan_.shape.has_fixed_order && !plan_.job.source->window;
    bool has_begun = false;
    const auto next = [&] {
      const bool is_due = plan_.is_remote && seconds_since(load_.window_start) > seconds_per_checkpoint;
      is_paused_ =
          may_pause && std::exchange(has_begun, true) && (is_due || load_.options.wind_up.stop_requested());
      return is_paused_ ? std::nullopt : feed_.next();
    };
    is_spread_ ? spread(transaction, *writer) : stream(*writer, next, keeper(transaction, true), true);
    has_read = has_read || (!is_mirror && judged_.counts.read > read_before);
    // The verdict on all of a mapping's rows needs them all.
    if (is_mirror || (!verdict_ && !load_.options.follow && !feed_.inputs().resumes() && !feed_.has_rows()))
      guard_.finish(judged_, plan_.job.table != nullptr);
    show_progress(true);
    const ElementCounts elements = writer->finish();
    window_.counts += {.created = elements.created, .updated = elements.updated, .deleted = elements.deleted};
    window_.seconds = seconds_since(start);
    if (is_mirror) unsettled.emplace_back(plan_.shape.name, std::move(writer));
  }
  Positions moved = feed_.close_window();
  if (!unsaved_ && moved.empty()) return window_;
  if (unsaved_) moved.merge(unsaved_->inputs);
  unsaved_ = {plan_.job.definition(), load_.job_identity, plan_.job.table != nullptr ? "" : plan_.shape.label,
              plan_.shape.is_edges(), std::move(moved)};
  transaction.remember(plan_.shape.name, *unsaved_);
  return window_;
}

// Rows that are about to be read again are rejected again if they must be. Returns the others, if they are to
// be retried.
std::vector<Reject> MappingRun::take_rejects(TargetTransaction& transaction, bool is_mirror_turn) {
  const std::set<std::string> changed = feed_.inputs().take_changed();
  if (is_mirror_turn || !changed.empty()) {
    transaction.take_rejects(
        plan_.shape.name,
        [&](std::string_view input) { return is_mirror_turn || changed.contains(std::string(input)); }, {});
  }
  std::vector<Reject> retried;
  if (std::exchange(must_retry_, false)) {
    transaction.take_rejects(
        plan_.shape.name, [](std::string_view) { return true; },
        [&](Reject row) { retried.push_back(std::move(row)); });
  }
  return retried;
}

void MappingRun::replay(TargetTransaction& transaction, MappingWriter& writer, std::vector<Reject> rejects) {
  constexpr std::size_t most_rows = 4096;
  auto next = rejects.begin();
  const auto take_some = [&]() -> std::optional<Piece> {
    if (next == rejects.end()) return std::nullopt;
    const Reject& first = *next;
    std::vector<Problem> records;
    for (; next != rejects.end() && records.size() < most_rows && next->input == first.input &&
           next->layout == first.layout;
         ++next) {
      records.push_back(std::move(next->problem));
    }
    return Piece{std::make_shared<Input>(Unread{.name = first.input}), nullptr,
                 decode_records(std::move(records), first.layout, *plan_.job.source, plan_.request)};
  };
  if (!rejects.empty()) stream(writer, take_some, keeper(transaction, false), false);
}

// The tasks' results are taken in the order of the input, so the load fails where one process would have.
void MappingRun::spread(TargetTransaction& transaction, MappingWriter& writer) {
  show_progress(false);
  std::vector<std::string> receipts;
  std::map<std::string, std::int64_t> earlier_rows;  // in the shares of an input before this one
  const std::vector<Unread> inputs = feed_.inputs().take_all();
  if (inputs.empty()) return;
  auto results = read_in_tasks(plan_, inputs, writer.brief(inputs), *transaction.stage(), load_);
  // What a server has taken must be on record before the load fails, or mending the input would double it.
  const bool records_first = plan_.is_remote && std::ranges::none_of(results, [](const TaskResult& result) {
                               return result.failure.has_value();
                             });
  const auto judged = [&](const auto& step) {
    try {
      step();
    } catch (const DataError&) {
      if (!records_first) throw;
      if (!std::exchange(is_paused_, true)) verdict_ = std::current_exception();
    }
  };
  const KeepReject keep = keeper(transaction, true);
  for (TaskResult& result : results) {
    for (const std::string& note : result.notes) load_.findings.note(note);
    replay_rejects(result, *transaction.stage(),
                   [&](const Reject& reject, std::int64_t row) { judged([&] { keep(reject, row); }); });
    judged([&] { add_rows(result.counts, result.elements, true); });
    if (result.failure) result.failure->raise();
    for (auto& [name, end] : result.ends) {
      end.rows = earlier_rows[name] += end.rows;
      feed_.inputs().finish(name, end);
    }
    receipts.push_back(std::move(result.receipt));
  }
  for (const Unread& input : inputs) load_.progress.bytes += input.split->bytes();
  writer.take_over(receipts);
}

const MappingReport& MappingRun::run_task(MappingWriter& writer, const KeepReject& keep) {
  const auto keep_in_task = [&](const Reject& reject, std::int64_t row) {
    keep(reject, window_.counts.read + row);
  };
  feed_.open_window(std::nullopt);
  stream(writer, [&] { return feed_.next(); }, keep_in_task, true);
  return window_;
}

void MappingRun::stream(MappingWriter& writer, const NextPiece& next, const KeepReject& keep,
                        bool is_judged) {
  using WorkPointer = std::unique_ptr<Work>;
  const auto cut_stage = [&] {
    throw_if_stopped(load_.options.stop);
    auto piece = next();
    return piece ? std::make_unique<Work>(std::move(*piece)) : nullptr;
  };
  const auto map_stage = [&](WorkPointer work) {
    if (work->piece.block) work->piece.rows = std::exchange(work->piece.block, nullptr)->decode();
    if (load_.options.follow || plan_.job.source->window || plan_.is_remote ||
        load_.options.wind_up.stop_possible())
      work->row_hashes = hash_values(*work->piece.rows);
    work->rows = std::make_unique<MappedRows>(plan_, work->piece.rows);
    work->prepared = writer.prepare(*work->rows);
    if (!writer.rejects_on_write()) work->count();
    return work;
  };
  work_in_order(plan_.is_remote ? 2 : 3 * thread_count(), cut_stage, map_stage,
                [&](const WorkPointer& work) { write(*work, keep, is_judged); });
}

// Its rows count from the last add_rows().
MappingRun::KeepReject MappingRun::keeper(TargetTransaction& transaction, bool is_judged) {
  return [this, &transaction, is_judged](const Reject& kept, std::int64_t row) {
    transaction.reject(plan_.shape, kept);
    if (load_.options.on_reject) load_.options.on_reject(plan_.shape.name, kept.problem);
    if (window_.first_rejects.size() < rejects_shown) window_.first_rejects.push_back(kept.problem);
    if (!is_judged) return;
    if (judged_.first_rejects.size() < rejects_shown) judged_.first_rejects.push_back(kept.problem);
    guard_.add_reject(judged_.counts.read + row, judged_);
  };
}

void MappingRun::add_rows(const Counts& counts, std::int64_t elements, bool is_judged) {
  window_.counts += counts;
  window_.elements += elements;
  load_.progress.rows += counts.read;
  load_.progress.rejected += counts.rejected;
  if (is_judged) guard_.add_rows_up_to((judged_.counts += counts).read, judged_);
}

void MappingRun::write(Work& work, const KeepReject& keep, bool is_judged) {
  if (work.rows) {
    work.rows->input = is_judged ? work.piece.input->unread.name : "";
    work.rows->first_row = is_judged ? work.piece.input->rows : window_.counts.read;
    std::exchange(work.prepared, nullptr)->write();
    work.count();
  }
  Reject kept{.input = work.piece.input->unread.name,
              .layout = work.rejected.empty() ? "" : work.piece.rows->layout()};
  for (RejectedRow& rejected : work.rejected) {
    kept.problem = std::move(rejected.problem);
    keep(kept, rejected.row);
  }
  note_late_columns(*work.piece.rows);
  add_rows(work.counts, work.elements, is_judged);
  if (work.prepared) work.prepared->write();
  Feed::advance(work.piece, *work.piece.rows);
  work.piece.input->rows_hash = add_hashes(work.piece.input->rows_hash, work.row_hashes);
  load_.progress.bytes += work.piece.bytes;
  show_progress(false);
  load_.pace.wait(load_.progress, load_.options.stop);
}

// "All other columns" were those of the sample.
void MappingRun::note_late_columns(Rows& rows) {
  constexpr std::size_t most_noted = 20;
  if (plan_.job.spec->properties || plan_.shape.mode == Mode::remove || rows.count == 0) return;
  for (const std::string& column : rows.unrequested) {
    if (std::ranges::count(plan_.described, column) > 0) continue;
    if (late_columns_.size() == most_noted || !late_columns_.insert(column).second) continue;
    load_.findings.note(
        fmt::format("{}: column {} is not loaded, since the first rows of source {} lack it; to keep it, "
                    "list the properties of {} and load with --reload",
                    printable(rows.locate(0, -1).file), quote(column), quote(plan_.shape.source),
                    quote(plan_.shape.name)));
  }
}

void MappingRun::show_progress(bool is_indexing) const {
  load_.progress.mapping = plan_.shape.name;
  load_.progress.indexing = is_indexing;
  if (load_.options.on_progress) load_.options.on_progress(load_.progress);
}

}  // namespace edgemill::pipeline
