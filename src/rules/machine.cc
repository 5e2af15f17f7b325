#include "rules/machine.h"

#include <utility>

#include "rules/coercion.h"

namespace edgemill::rules {
namespace {

void move_rows(Selection& from, Selection& to) {
  to.insert(to.end(), from.begin(), from.end());
  from.clear();
}

// Moves the rows that fail the test to `others`, which is empty.
template <class Test>
void part_rows(Selection& rows, Selection& others, Test passes) {
  // Most tests send every row one way.
  if (std::ranges::none_of(rows, passes)) return rows.swap(others);
  if (std::ranges::all_of(rows, passes)) return;
  others.resize(rows.size());
  Row* passed = rows.data();
  Row* failed = others.data();
  // Written to both, since a processor cannot foresee which way a row goes.
  for (const Row row : rows) {
    const bool has_passed = passes(row);
    *passed = *failed = row;
    passed += static_cast<int>(has_passed);
    failed += static_cast<int>(!has_passed);
  }
  rows.resize(passed - rows.data());
  others.resize(failed - others.data());
}

void meter(const Call& call) {
  std::int64_t bytes = 0;
  for (const Value* column : call.arguments) {
    for (const Row row : call.rows) bytes += column[row].is_collection() ? 0 : column[row].size;
  }
  call.budget.spend(bytes / 64);
}

}  // namespace

Frame::Frame(const Layout& layout, std::size_t rows)
    : waiting(layout.labels), prepared(layout.arguments), rows_(rows), values_(layout.slots * rows) {}

void Frame::reset() {
  budget.reset();
  for (Selection& rows : waiting) rows.clear();
  skipped.clear();
  rejected.clear();
}

void run_steps(const Steps& steps, Frame& frame, Selection& rows) {
  for (const Step& step : steps) {
    frame.budget.spend(std::ssize(rows));
    step(frame, rows);
  }
}

Step call_step(const Function& function, std::vector<int> arguments, int result, std::string origin,
               bool is_metered, Layout& layout) {
  const int first = std::exchange(layout.arguments, layout.arguments + static_cast<int>(arguments.size()));
  return [=, run = function.run, arguments = std::move(arguments), origin = std::move(origin)](
             Frame& frame, Selection& rows) {
    if (rows.empty()) return;
    std::vector<const Value*> columns(arguments.size());
    std::ranges::transform(arguments, columns.begin(), [&](int slot) { return frame[slot]; });
    Call call{frame.budget, columns, std::span(frame.prepared).subspan(first, columns.size()), frame[result],
              rows};
    if (is_metered) meter(call);
    while (call.done < rows.size()) {
      try {
        run(call);
      } catch (const RowError& error) {
        frame.rejected.emplace_back(rows[call.done], RowError{origin + error.what, error.fix});
        rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(call.done));
        call.rows = rows;
      }
    }
  };
}

Step copy_step(int from, int to) {
  return [=](Frame& frame, const Selection& rows) {
    const Value* source = frame[from];
    Value* target = frame[to];
    if (rows.size() == frame.rows() && from != to) {
      std::copy_n(source, rows.size(), target);
    } else {
      for (const Row row : rows) target[row] = source[row];
    }
  };
}

Step branch_step(int tested, bool tests_presence, Steps if_so, Steps if_not, Layout& layout) {
  return [=, label = layout.labels++, if_so = std::move(if_so), if_not = std::move(if_not)](Frame& frame,
                                                                                            Selection& rows) {
    if (rows.empty()) return;
    const Value* values = frame[tested];
    Selection& others = frame.waiting[label];
    if (tests_presence) {
      part_rows(rows, others, [=](Row row) { return !values[row].is_null(); });
    } else {
      part_rows(rows, others, [=](Row row) { return is_true(values[row]); });
    }
    if (!rows.empty()) run_steps(if_so, frame, rows);
    if (!others.empty()) run_steps(if_not, frame, others);
    move_rows(others, rows);
  };
}

Step loop_step(Steps body) {
  return [body = std::move(body)](Frame& frame, Selection& rows) {
    while (!rows.empty()) {
      // Steps cost something even when no row reaches them.
      frame.budget.spend(std::ssize(body) / 8);
      run_steps(body, frame, rows);
    }
  };
}

Step jump_step(int label) {
  return [=](Frame& frame, Selection& rows) { move_rows(rows, frame.waiting[label]); };
}

Step landing_step(int label) {
  return [=](Frame& frame, Selection& rows) { move_rows(frame.waiting[label], rows); };
}

Step skip_step() {
  return [](Frame& frame, Selection& rows) { move_rows(rows, frame.skipped); };
}

}  // namespace edgemill::rules
