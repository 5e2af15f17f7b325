#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include <arrow/type.h>

#include "connectors/source_opener.h"
#include "core/threads.h"
#include "query/relations.h"

namespace edgemill::query {
namespace {

// Decodes a few blocks at a time, on all cores.
class SourceScan {
 public:
  SourceScan(std::unique_ptr<Source> source, ReadRequest request, std::stop_token stop)
      : source_(std::move(source)),
        splits_(source_->splits()),
        request_(std::move(request)),
        stop_(std::move(stop)) {}

  std::optional<Batch> next() {
    if (decoded_.empty()) decode_more();
    if (decoded_.empty()) return std::nullopt;
    const std::unique_ptr<Rows> rows = std::move(decoded_.front());
    decoded_.pop_front();
    if (!rows->faults.empty()) {
      const RowFault& fault = rows->faults[0];
      Problem problem = rows->locate(fault.row, fault.request);
      problem.what = fault.what;
      problem.outcome = "A load would reject this row; a query has no result without it.";
      problem.fix = fault.fix;
      throw DataError(std::move(problem));
    }
    Batch batch{rows->columns, std::vector<std::int64_t>(rows->count)};
    std::iota(batch.ids.begin(), batch.ids.end(), std::exchange(count_, count_ + rows->count));
    return batch;
  }

 private:
  void decode_more() {
    const std::size_t wanted = count_ == 0 ? 1 : 2 * thread_count();
    std::vector<std::unique_ptr<Block>> blocks;
    while (blocks.size() < wanted && (reader_ || opened_ < splits_.size())) {
      throw_if_stopped(stop_);
      if (!reader_) reader_ = splits_[opened_++]->open(request_);
      if (auto block = reader_->next()) {
        blocks.push_back(std::move(block));
      } else {
        reader_ = nullptr;
      }
    }
    decoded_.resize(blocks.size());
    tbb::parallel_for(std::size_t{0}, blocks.size(),
                      [&](std::size_t i) { decoded_[i] = blocks[i]->decode(); });
  }

  std::unique_ptr<Source> source_;
  std::vector<std::shared_ptr<Split>> splits_;
  ReadRequest request_;
  std::stop_token stop_;
  std::size_t opened_ = 0;
  std::unique_ptr<SplitReader> reader_;
  std::deque<std::unique_ptr<Rows>> decoded_;
  std::int64_t count_ = 0;
};

class SourceRelation final : public Relation {
 public:
  SourceRelation(std::shared_ptr<const Job> job, const SourceSpec& spec, const std::stop_token& stop)
      : job_(std::move(job)), spec_(spec), unread_(open(stop)) {
    constexpr double usual_row_bytes = 50;
    name = spec.name;
    reads_once = std::ranges::count(spec.paths, "-") > 0;
    for (SourceColumn& column : unread_->describe({}).columns) {
      if (column.name.empty()) continue;
      if (columns.empty()) is_first_inferred_ = column.inferred;
      const Type type = column.inferred && !spec.infers_types ? arrow::utf8() : column.type;
      columns.push_back({column.name, type, type_name(*type), column.ambiguity});
    }
    if (columns.empty())
      throw UsageError(Problem{.what = "the source " + name + " is empty, so it has no columns"});
    double bytes = 0;
    for (const auto& split : unread_->splits()) bytes += static_cast<double>(split->bytes());
    if (bytes > 0) likely_rows = bytes / usual_row_bytes;
  }

  Batches scan(const Read& read, const Surroundings& surroundings) override {
    if (!unread_ && reads_once)
      throw UsageError(Problem{.what = "standard input can be read only once",
                               .fix = "copy it with CREATE TEMP TABLE t AS SELECT ..."});
    if (!unread_) (unread_ = open(surroundings.stop))->describe({});
    ReadRequest request;
    for (const int column : read.columns)
      request.columns.push_back({columns[column].name, columns[column].type});
    // A read needs a column, even to count.
    if (read.columns.empty())
      request.columns.push_back({columns[0].name, is_first_inferred_ ? arrow::utf8() : columns[0].type});
    const auto rows = std::make_shared<SourceScan>(std::move(unread_), std::move(request), surroundings.stop);
    return [rows] { return rows->next(); };
  }

  std::string explain(const Read& /*read*/, std::optional<int> /*key*/) const override {
    return "every row of the source";
  }

 private:
  std::unique_ptr<Source> open(const std::stop_token& stop) const {
    return SourceOpener(*job_).open(spec_, {.stop = stop});
  }

  std::shared_ptr<const Job> job_;
  const SourceSpec& spec_;
  std::unique_ptr<Source> unread_;
  bool is_first_inferred_ = false;
};

}  // namespace

std::shared_ptr<Relation> source_relation(const std::shared_ptr<const Job>& job, const SourceSpec& spec,
                                          const std::stop_token& stop) {
  if (spec.catalog.empty()) return std::make_shared<SourceRelation>(job, spec, stop);
  return redis_relation(std::make_shared<redis::Catalog>(job->folder / spec.catalog, job->folder),
                        spec.table);
}

}  // namespace edgemill::query
