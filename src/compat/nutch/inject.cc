// Seeds are parsed and sorted on one thread while another writes the batch before. A database adds sorted
// keys to its index much faster.
#include "edgemill/inject.h"

#include <algorithm>
#include <future>
#include <utility>

#include <fmt/format.h>

#include "compat/nutch/seeds.h"
#include "connectors/records/web_page.h"
#include "core/threads.h"

namespace edgemill {
namespace nutch {
namespace {

struct Batch {
  records::RowGroup rows;
  std::vector<std::pair<const std::string*, std::int64_t>> places;
  std::vector<std::int64_t> repeats;  // how many lines each row stands for
};

class Injector {
 public:
  explicit Injector(const InjectOptions& options)
      : options_(options), rules_(options.filter, options.normalizer) {}

  InjectReport run(const std::vector<std::string>& paths) {
    try {
      read_seeds(paths, report_.notes, [&](const SeedText& text) { add(text); });
      open();
      hand_over();
      finish_writing();
    } catch (Error& error) {
      if (writing_.valid()) writing_.wait();
      if (has_committed_)
        error.problems()[0].outcome =
            "The pages so far are committed; injecting the same seeds again adds the rest.";
      throw;
    }
    const auto note = [&](const Tally& tally, const std::string& what) {
      if (tally.lines > 0)
        report_.notes.push_back(fmt::format("{} of the lines {}; first {}, line {}", tally.lines, what,
                                            tally.first.file, tally.first.line));
    };
    for (const auto& [reason, tally] : filtered_) {
      report_.filtered += tally.lines;
      note(tally, "were filtered, as " + reason);
    }
    note(odd_numbers_, "have a score or an interval that is no number, and got the default");
    return std::move(report_);
  }

 private:
  // Not before the seeds are known to be there.
  void open() {
    if (table_) return;
    const sql::Address address = records::record_address(options_.store, ".");
    records::Mapping mapping = records::read_mapping(options_.store, ".");
    connection_ = sql::connect(address, sql::Access::write);
    table_.emplace(std::move(mapping), address.brand, *connection_,
                   options_.store.creates_table ? connection_.get() : nullptr);
    parser_.emplace(options_, rules_, *table_);
    report_.table = fmt::format("table {} of {}", table_->name().text(), address.shown);
    std::ranges::copy(table_->notes(), std::back_inserter(report_.notes));
  }

  void add(const SeedText& text) {
    constexpr std::size_t most_rows = 100'000;
    constexpr std::size_t most_bytes = 16 << 20;
    throw_if_stopped(options_.stop);
    open();
    if (files_.empty() || files_.back() != text.file) files_.push_back(text.file);
    Seeds seeds = parser_->parse(text);
    const auto add_to = [](Tally& all, Tally& more) {
      if (std::exchange(all.lines, all.lines + more.lines) == 0) all.first = std::move(more.first);
    };
    for (auto& [reason, tally] : seeds.filtered) add_to(filtered_[reason], tally);
    add_to(odd_numbers_, seeds.odd_numbers);
    for (Problem& problem : seeds.rejects) reject(std::move(problem), 1);
    std::ranges::move(seeds.pages, std::back_inserter(waiting_));
    waiting_bytes_ += text.text.size();
    // The first batches are small, so that the database starts early.
    if (waiting_.size() >= std::min(most_rows, handed_over_) || waiting_bytes_ >= most_bytes) hand_over();
  }

  void reject(Problem problem, std::int64_t lines) {
    report_.rejected += lines;
    problem.outcome = "The seed was not injected.";
    if (options_.on_reject) options_.on_reject(problem);
  }

  // Of equal keys the first counts, as it would in an earlier batch; or with `overwrites`, the last.
  Batch sort_waiting() {
    std::vector<std::pair<std::string_view, Seed*>> order;
    order.reserve(waiting_.size());
    for (Seed& seed : waiting_) order.emplace_back(seed.cells[0].spelling, &seed);
    std::ranges::sort(order);
    Batch batch{{{0}}};
    for (const std::string& field : page_fields()) batch.rows.columns.push_back(table_->column_of(field));
    batch.rows.cells.reserve(order.size() * batch.rows.columns.size());
    for (auto first = order.begin(); first != order.end();) {
      const auto end =
          std::find_if(first, order.end(), [&](const auto& other) { return other.first != first->first; });
      Seed& seed = *(options_.overwrites ? end - 1 : first)->second;
      std::ranges::move(seed.cells, std::back_inserter(batch.rows.cells));
      batch.places.emplace_back(seed.file, seed.line);
      batch.repeats.push_back(end - std::exchange(first, end));
    }
    handed_over_ += waiting_.size();
    waiting_.clear();
    waiting_bytes_ = 0;
    return batch;
  }

  struct Written {
    std::int64_t lines = 0;
    std::int64_t inserted = 0;
    std::vector<std::pair<Problem, std::int64_t>> refusals;
  };

  Written write(const Batch& batch) {
    Written written;
    for (const std::int64_t lines : batch.repeats) written.lines += lines;
    connection_->begin_writing();
    written.inserted = table_->write(
        *connection_, batch.rows, options_.overwrites ? records::Existing::update : records::Existing::keep,
        [&](std::size_t row, const sql::Failure& failure) {
          written.lines -= batch.repeats[row];
          written.refusals.emplace_back(
              Problem{.file = *batch.places[row].first,
                      .line = batch.places[row].second,
                      .what = "the table refuses this page: " + failure.problems()[0].what},
              batch.repeats[row]);
        });
    connection_->commit();
    has_committed_ = true;
    return written;
  }

  void hand_over() {
    Batch batch = sort_waiting();
    finish_writing();
    if (!batch.repeats.empty())
      writing_ = std::async(std::launch::async, [this, batch = std::move(batch)] { return write(batch); });
  }

  void finish_writing() {
    if (!writing_.valid()) return;
    Written written = writing_.get();
    report_.injected += written.lines;
    if (!options_.overwrites) report_.kept += written.lines - written.inserted;
    for (auto& [problem, lines] : written.refusals) reject(std::move(problem), lines);
  }

  const InjectOptions& options_;
  UrlRules rules_;
  std::unique_ptr<sql::Connection> connection_;
  std::optional<records::RecordTable> table_;
  std::optional<SeedParser> parser_;
  InjectReport report_;
  std::map<std::string, Tally> filtered_;
  Tally odd_numbers_;
  std::vector<std::shared_ptr<const std::string>> files_;  // to which seeds point
  std::vector<Seed> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::size_t handed_over_ = 0;
  bool has_committed_ = false;
  std::future<Written> writing_;
};

}  // namespace
}  // namespace nutch

InjectReport inject(const std::vector<std::string>& seeds, const InjectOptions& options) {
  return nutch::Injector(options).run(seeds);
}

std::optional<std::string> nutch_key(std::string_view url, bool normalizes) {
  static const nutch::UrlRules shipped({}, {});
  const std::string text = normalizes ? shipped.normalize(url).value_or("") : std::string(url);
  const auto parts = records::parse_url(text);
  return parts ? std::optional(records::key_of(*parts)) : std::nullopt;
}

}  // namespace edgemill
