// Three stages: one thread at a time cuts blocks, any thread decodes and maps one, and one thread at a time
// writes them in order. The number of blocks in flight is fixed, which bounds memory.
#include "pipeline/mapping_run.h"

#include <tbb/parallel_pipeline.h>

#include "core/threads.h"
#include "pipeline/mapped_rows.h"
#include "pipeline/reject_limit.h"

namespace edgemill::pipeline {
namespace {

constexpr std::size_t rejects_shown = 3;

struct Work {
  std::unique_ptr<Block> block;
  std::int64_t bytes_so_far = 0;
  std::unique_ptr<PreparedWrite> prepared;
  Counts counts;
  std::vector<RejectedRow> rejected;
};

using WorkPointer = std::shared_ptr<Work>;

class MappingRun {
 public:
  MappingRun(const MappingPlan& plan, const std::vector<std::shared_ptr<Split>>& splits, LoadContext& load)
      : plan_(plan),
        splits_(splits),
        load_(load),
        request_{plan.request.columns, load.options.block_bytes},
        writer_(load.transaction.write(plan.shape)),
        guard_(plan.job.spec->max_rejects ? plan.job.spec->max_rejects : load.job.max_rejects),
        report_{plan.shape.name},
        state_{plan.job.definition()},
        bytes_before_split_(load.progress.bytes) {}

  MappingReport run() {
    load_.progress.mapping = plan_.shape.name;
    load_.progress.indexing = false;
    const auto cut_stage = [&](tbb::flow_control& flow) {
      WorkPointer work = cut();
      if (!work) flow.stop();
      return work;
    };
    const auto map_stage = [&](WorkPointer work) {
      map(*work);
      return work;
    };
    tbb::parallel_pipeline(
        3 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
        tbb::make_filter<void, WorkPointer>(tbb::filter_mode::serial_in_order, cut_stage) &
            tbb::make_filter<WorkPointer, WorkPointer>(tbb::filter_mode::parallel, map_stage) &
            tbb::make_filter<WorkPointer, void>(tbb::filter_mode::serial_in_order,
                                                [&](const WorkPointer& work) { write(*work); }));
    guard_.finish(report_);
    load_.progress.bytes = bytes_before_split_;
    load_.progress.indexing = true;
    show_progress();
    const ElementCounts elements = writer_->finish();
    report_.counts.created = elements.created;
    report_.counts.updated = elements.updated;
    report_.counts.deleted = elements.deleted;
    load_.transaction.remember(plan_.shape.name, state_);
    return std::move(report_);
  }

 private:
  WorkPointer cut() {
    for (; next_split_ < splits_.size(); ++next_split_) {
      throw_if_stopped(load_.options.stop);
      const Split& split = *splits_[next_split_];
      if (!reader_) reader_ = split.open(request_);
      if (auto block = reader_->next()) {
        return std::make_shared<Work>(std::move(block), bytes_before_split_ + reader_->bytes_read());
      }
      state_.inputs.push_back({split.name(), reader_->position()});
      for (const std::string& note : reader_->notes()) load_.findings.note(note);
      bytes_before_split_ += split.bytes();
      reader_.reset();
    }
    return nullptr;
  }

  void map(Work& work) {
    MappedRows rows(plan_, work.block->decode());
    work.prepared = writer_->prepare(rows);
    work.counts = rows.row_counts();
    work.rejected = rows.rejected_rows();
    work.block.reset();
  }

  void write(Work& work) {
    Counts& counts = report_.counts;
    for (RejectedRow& rejected : work.rejected) {
      load_.transaction.reject(plan_.shape, rejected.problem);
      if (report_.first_rejects.size() < rejects_shown)
        report_.first_rejects.push_back(std::move(rejected.problem));
      guard_.add_reject(counts.read + rejected.row, report_);
    }
    counts += work.counts;
    guard_.add_rows_up_to(counts.read, report_);
    work.prepared->write();
    load_.progress.rows += work.counts.read;
    load_.progress.rejected += work.counts.rejected;
    load_.progress.bytes = work.bytes_so_far;
    show_progress();
  }

  void show_progress() const {
    if (load_.options.on_progress) load_.options.on_progress(load_.progress);
  }

  const MappingPlan& plan_;
  const std::vector<std::shared_ptr<Split>>& splits_;
  LoadContext& load_;
  ReadRequest request_;
  std::unique_ptr<MappingWriter> writer_;
  RejectGuard guard_;
  MappingReport report_;
  MappingState state_;
  std::size_t next_split_ = 0;
  std::unique_ptr<SplitReader> reader_;
  std::int64_t bytes_before_split_;
};

}  // namespace

MappingReport run_mapping(const MappingPlan& plan, const std::vector<std::shared_ptr<Split>>& splits,
                          LoadContext& load) {
  return MappingRun(plan, splits, load).run();
}

}  // namespace edgemill::pipeline
