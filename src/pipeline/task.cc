#include "pipeline/task.h"

#include "core/names.h"
#include "core/threads.h"
#include "core/wire.h"
#include "pipeline/spread.h"
#include "pipeline/targets.h"
#include "store/link_tasks.h"
#include "store/receipt.h"

namespace edgemill::pipeline {
namespace {

// The blocks that start within a range of bytes. Those before it are cut and not decoded, which keeps quotes
// and line numbers right with no guessing.
class ShareReader final : public SplitReader {
 public:
  ShareReader(std::unique_ptr<SplitReader> whole, const Portion& portion)
      : whole_(std::move(whole)),
        begin_(portion.bytes * portion.share / portion.shares),
        end_(portion.share + 1 < portion.shares ? portion.bytes * (portion.share + 1) / portion.shares
                                                : INT64_MAX) {}

  std::unique_ptr<Block> next() override {
    while (start_ < end_) {
      auto block = whole_->next();
      if (std::exchange(start_, whole_->bytes_read()) >= begin_ || !block) return block;
    }
    return nullptr;
  }

  std::int64_t bytes_read() const override { return whole_->bytes_read(); }
  Position position() override { return whole_->position(); }
  std::vector<std::string> notes() const override { return whole_->notes(); }

 private:
  std::unique_ptr<SplitReader> whole_;
  std::int64_t begin_;
  std::int64_t end_;
  std::int64_t start_ = 0;  // of the next block
};

class ShareSplit final : public Split {
 public:
  ShareSplit(std::shared_ptr<Split> whole, Portion portion)
      : whole_(std::move(whole)), portion_(std::move(portion)) {}

  const std::string& name() const override { return whole_->name(); }
  std::int64_t bytes() const override { return whole_->bytes(); }
  std::string stamp() const override { return whole_->stamp(); }
  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override {
    return std::make_unique<ShareReader>(whole_->open(request), portion_);
  }

 private:
  std::shared_ptr<Split> whole_;
  Portion portion_;
};

// Planned against the driver's schema, it gives what it gave among the others, and opens no other source.
Job with_one_mapping(const Job& job, const std::string& name) {
  const std::vector<JobMapping> mappings = list_mappings(job);
  const JobMapping& mapping = *find_named(mappings, name);
  Job one{.file = job.file,
          .folder = job.folder,
          .into = job.into,
          .client = job.client,
          .sources = {*mapping.source}};
  MappingSpec& spec = mapping.edge != nullptr
                          ? static_cast<MappingSpec&>(one.edges.emplace_back(*mapping.edge))
                          : one.vertices.emplace_back(*static_cast<const VertexMapping*>(mapping.spec));
  spec.name = name;
  return one;
}

[[noreturn]] void throw_changed(const std::string& input) {
  throw DataError(Problem{.file = input,
                          .what = "an executor does not see this input as the driver did",
                          .fix = "put it on storage that all the machines mount at the same path, and load "
                                 "while nothing rewrites it"});
}

class ReadTask {
 public:
  ReadTask(const Job& job, Reading reading, const LoadOptions& options)
      : reading_(std::move(reading)),
        job_(with_one_mapping(job, reading_.mapping)),
        options_{.memory = options.memory, .block_bytes = reading_.block_bytes, .stop = options.stop},
        findings_(job_) {}

  TaskResult run(const std::vector<Portion>& portions) {
    try {
      stage_ = store::open_task_stage(reading_.stage, options_);
      rejects_.emplace(stage_->files);
      read(portions);
    } catch (const DataError&) {
      result_.failure = Failure::caught();
    } catch (const UsageError&) {
      result_.failure = Failure::caught();
    }
    if (rejects_ && rejects_->bytes() > 0) result_.rejects = rejects_->finish();
    if (stage_) store::leave_for_driver(stage_->files);
    if (result_.failure) {
      for (Problem& problem : result_.failure->problems) respell(problem.file);
    }
    return std::move(result_);
  }

 private:
  void read(const std::vector<Portion>& portions) {
    const Schema& schema = stage_->snapshot.schema();
    const Plan plan = make_task_plan(job_, schema, options_.stop, findings_);
    findings_.throw_mistakes();
    const MappingPlan& mapping = plan.mappings.at(0);
    if (names_of(mapping.shape.properties) != reading_.properties) throw_changed(portions.at(0).shown);
    const std::size_t planning_notes = findings_.notes().size();

    LoadContext load{job_, options_, findings_, "", Pace({})};
    MappingRun run(mapping, {}, load);
    std::map<std::string, std::shared_ptr<Split>> splits;
    for (const auto& split : mapping.source->splits()) splits[split->name()] = split;
    for (const Portion& portion : portions)
      run.feed().inputs().add(unread_of(mapping, splits[portion.split], portion));
    const auto writer = open_task_writer(job_, mapping.shape, schema, *stage_, reading_.brief);
    const MappingReport& report = run.run_task(*writer, [&](Reject reject, std::int64_t row) {
      respell(reject.problem.file);
      rejects_->append_values(to_wire(std::pair(std::move(reject), row)));
    });
    result_ = {.counts = report.counts, .elements = report.elements, .ends = run.feed().close_window()};
    result_.receipt = writer->hand_in();
    for (const std::string& note : std::span(findings_.notes()).subspan(planning_notes))
      respell(result_.notes.emplace_back(note));
  }

  Unread unread_of(const MappingPlan& mapping, std::shared_ptr<Split> split, const Portion& portion) {
    if (!split || (portion.shares > 1 && split->bytes() != portion.bytes)) throw_changed(portion.shown);
    if (split->shown() != portion.shown) spellings_[split->shown()] = portion.shown;
    if (portion.shares > 1) split = std::make_shared<ShareSplit>(split, portion);
    // Such a split starts where it is told to.
    if (!mapping.job.source->is_files())
      split = mapping.source->find_unread({split}, {{portion.name, portion.from}}).at(0).split;
    return {split, portion.name, portion.from, portion.skip};
  }

  // A text that starts with a file's path gets the driver's way of writing it.
  void respell(std::string& text) const {
    for (auto entry = spellings_.upper_bound(text); entry != spellings_.begin();) {
      if (const auto& [ours, drivers] = *--entry; text.starts_with(ours))
        return void(text.replace(0, ours.size(), drivers));
    }
  }

  Reading reading_;
  Job job_;
  LoadOptions options_;
  Findings findings_;
  std::unique_ptr<store::Stage> stage_;
  std::optional<store::SegmentWriter> rejects_;
  std::map<std::string, std::string> spellings_;
  TaskResult result_;
};

}  // namespace

std::vector<std::string> run_task(const Job& job, std::string_view common, std::string_view task,
                                  const LoadOptions& options) {
  return with_threads(options.threads, [&]() -> std::vector<std::string> {
    const auto kind = detail::take<Tasks::Kind>(common);
    if (kind == Tasks::Kind::link) return store::send_links(common, task);
    if (kind == Tasks::Kind::renumber) return {store::renumber_run(common, task, options)};
    return {to_wire(
        ReadTask(job, from_wire<Reading>(common), options).run(from_wire<std::vector<Portion>>(task)))};
  });
}

std::string run_receiver(std::string_view common, int receiver, const NextBatch& next,
                         const LoadOptions& options) {
  detail::take<Tasks::Kind>(common);
  return with_threads(options.threads, [&] { return store::receive_links(common, receiver, next, options); });
}

}  // namespace edgemill::pipeline
