#include "pipeline/feed.h"

#include <cmath>

#include <arrow/api.h>

#include "core/threads.h"

namespace edgemill::pipeline {
namespace {

class RowSlice final : public Rows {
 public:
  RowSlice(const std::shared_ptr<Rows>& whole, std::int64_t first, std::int64_t end)
      : whole_(whole), first_(first) {
    count = end - first;
    unrequested = whole->unrequested;
    for (const auto& column : whole->columns) columns.push_back(column->Slice(first, count));
    const auto& all = whole->faults;
    faults.assign(std::ranges::lower_bound(all, first, {}, &RowFault::row),
                  std::ranges::lower_bound(all, end, {}, &RowFault::row));
    for (RowFault& fault : faults) fault.row -= first;
    if (const auto* slice = dynamic_cast<RowSlice*>(whole.get())) {
      first_ += slice->first_;
      whole_ = slice->whole_;
    }
  }

  Problem locate(std::int64_t row, int request) override { return whole_->locate(first_ + row, request); }
  std::string layout() const override { return whole_->layout(); }
  std::optional<std::int64_t> position_after(std::int64_t row) const override {
    return whole_->position_after(first_ + row);
  }

 private:
  std::shared_ptr<Rows> whole_;
  std::int64_t first_;
};

std::shared_ptr<Rows> without_first(const std::shared_ptr<Rows>& rows, std::int64_t count) {
  return count == 0 ? rows : std::make_shared<RowSlice>(rows, count, rows->count);
}

}  // namespace

// Under --follow, the clock decides instead how often the source is looked at.
Feed::Feed(const MappingPlan& plan, Positions known, const LoadOptions& options, Findings& findings)
    : inputs_(plan, std::move(known), options, findings),
      window_(plan.job.source->window),
      uses_clock_(window_ && window_->seconds > 0 && window_->column.empty() && !options.follow) {}

bool Feed::has_rows() {
  while (ahead_.empty() && !failure_ && !inputs_.is_empty()) decode_ahead(std::nullopt);
  return !ahead_.empty() || failure_;
}

void Feed::decode_ahead(std::optional<Piece> first) {
  std::vector<Piece> pieces;
  if (first) pieces.push_back(std::move(*first));
  try {
    while (pieces.size() < 2 * thread_count()) {
      auto piece = inputs_.cut();
      if (!piece) break;
      pieces.push_back(std::move(*piece));
    }
  } catch (const DataError&) {
    failure_ = std::current_exception();
  }
  std::vector<std::exception_ptr> failures(pieces.size());
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, pieces.size(), [&](std::size_t i) {
      try {
        pieces[i].rows = std::exchange(pieces[i].block, nullptr)->decode();
      } catch (const DataError&) {
        failures[i] = std::current_exception();
      }
    });
  });
  // A failure waits for its own window, and keeps its input and those after it from counting as whole.
  const std::size_t sound =
      std::ranges::find_if(failures, [](const auto& failure) { return failure != nullptr; }) -
      failures.begin();
  if (sound < pieces.size()) failure_ = failures[sound];
  for (Piece& piece : std::span(pieces).subspan(sound)) ++piece.input->pieces_waiting;
  for (Piece& piece : std::span(pieces).first(sound)) {
    std::int64_t& skip = piece.input->unread.skip;
    const std::int64_t skipped = std::min(skip, piece.rows->count);
    skip -= skipped;
    if (skipped == piece.rows->count) continue;
    piece.rows = without_first(piece.rows, skipped);
    ++piece.input->pieces_waiting;
    ahead_.push_back(std::move(piece));
  }
}

void Feed::open_window(std::optional<std::int64_t> rows) {
  room_ = rows.value_or(window_ && window_->rows > 0 ? window_->rows : INT64_MAX);
  taken_ = 0;
  opened_ = uses_clock_ && !rows ? std::optional(Clock::now()) : std::nullopt;
  period_.reset();
}

// How many of these the window still takes. Its time column is the last that was requested.
std::int64_t Feed::rows_in_window(const Rows& rows) {
  const std::int64_t most = std::min(room_ - taken_, rows.count);
  if (!window_ || window_->column.empty()) return most;
  const auto& times = static_cast<const arrow::TimestampArray&>(*rows.columns.back());
  for (std::int64_t row = 0; row < most; ++row) {
    if (times.IsNull(row)) continue;
    const double period = std::floor(static_cast<double>(times.Value(row)) / (window_->seconds * 1e6));
    if (period > period_.value_or(period)) return row;
    if (!period_) period_ = period;
  }
  return most;
}

std::optional<Piece> Feed::next() {
  if (!window_ && ahead_.empty() && !failure_) {
    auto piece = inputs_.cut();
    if (!piece || piece->input->unread.skip == 0) return piece;
    decode_ahead(std::move(piece));
  }
  const bool is_over =
      taken_ == room_ || (taken_ > 0 && opened_ && seconds_since(*opened_) >= window_->seconds);
  if (is_over || !has_rows()) return std::nullopt;
  if (ahead_.empty()) std::rethrow_exception(failure_);
  Piece& front = ahead_.front();
  const std::int64_t count = rows_in_window(*front.rows);
  taken_ += count;
  if (count == front.rows->count) {
    Piece whole = std::move(front);
    ahead_.pop_front();
    --whole.input->pieces_waiting;
    return whole;
  }
  room_ = taken_;
  if (count == 0) return std::nullopt;
  const std::shared_ptr<Rows> rows = std::exchange(front.rows, without_first(front.rows, count));
  return Piece{front.input, nullptr, std::make_shared<RowSlice>(rows, 0, count),
               std::exchange(front.bytes, 0)};
}

void Feed::advance(const Piece& piece, const Rows& rows) {
  if (rows.count > 0)
    piece.input->rows = rows.position_after(rows.count - 1).value_or(piece.input->rows + rows.count);
}

Positions Feed::close_window() {
  has_rows();  // so that an input which ends here is known to be whole
  return inputs_.take_positions();
}

std::optional<std::int64_t> Feed::rows_by_clock() const {
  return uses_clock_ ? std::optional(taken_) : std::nullopt;
}

}  // namespace edgemill::pipeline
