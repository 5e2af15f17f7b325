// Cuts a mapping's input into windows. Where rows must be counted or passed over, blocks are decoded a few
// ahead; otherwise they go out undecoded, for any thread to take.
#pragma once

#include "core/stopwatch.h"
#include "pipeline/input_queue.h"

namespace edgemill::pipeline {

class Feed {
 public:
  // As for InputQueue.
  Feed(const MappingPlan& plan, Positions known, const LoadOptions& options, Findings& findings);

  InputQueue& inputs() { return inputs_; }
  // True also where reading on would fail.
  bool has_rows();

  // Mappings of one source take the same rows: all but the first are told how many that took.
  void open_window(std::optional<std::int64_t> rows);
  // Nothing at the end of the window.
  std::optional<Piece> next();
  // Call this for each piece, in order, once it is decoded.
  static void advance(const Piece& piece, const Rows& rows);
  Positions close_window();
  // The rows of the last window, if it was cut by the clock.
  std::optional<std::int64_t> rows_by_clock() const;

 private:
  void decode_ahead(std::optional<Piece> first);
  std::int64_t rows_in_window(const Rows& rows);

  InputQueue inputs_;
  std::optional<WindowSpec> window_;
  bool uses_clock_;
  std::deque<Piece> ahead_;     // decoded, and none empty
  std::exception_ptr failure_;  // what comes after those
  std::int64_t room_ = 0;
  std::int64_t taken_ = 0;
  std::optional<Clock::time_point> opened_;
  std::optional<double> period_;  // of the window's first row, by its time column
};

}  // namespace edgemill::pipeline
