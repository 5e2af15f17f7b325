// Rows run in chunks that fit the processor's cache. A chunk has the budget of one row: if it goes over, it
// is cut smaller, so what becomes of a row never depends on its neighbours.
#include "rules/program.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "rules/columns.h"
#include "rules/compiler.h"
#include "rules/decimal.h"

namespace edgemill::rules {
namespace {

constexpr std::int64_t most_rows = 512;
constexpr std::int64_t most_values = 1 << 20;
constexpr int most_rows_over_budget = 20;
constexpr std::int64_t most_bytes_made = 512 << 20;

using Columns = std::span<const std::shared_ptr<arrow::Array>>;

class Run {
 public:
  Run(Code& code, Columns columns, std::span<const std::uint8_t> live)
      : code_(code),
        columns_(columns),
        live_(live),
        chunk_rows_(std::clamp<std::int64_t>(
            std::min(most_values / (code.layout.slots + 1), std::ssize(live)), 1, most_rows)),
        frame_(code.layout, chunk_rows_) {
    for (const auto& [slot, value] : code.constants) std::fill_n(frame_[slot], chunk_rows_, value);
    for (std::size_t i = 0; i < code.outputs.size(); ++i) {
      const Output& output = code.outputs[i];
      if (output.is_computed)
        builders_.emplace_back(i, ColumnBuilder(output.is_spelt ? nullptr : output.type, std::ssize(live)));
    }
  }

  Outcome run() {
    for (std::int64_t first = 0; first < std::ssize(live_);) {
      const std::int64_t count = std::min(chunk_rows_, std::ssize(live_) - first);
      try {
        compute(first, count);
      } catch (const OverBudget& over) {
        if (count > 1) {
          chunk_rows_ = std::max<std::int64_t>(count / 8, 1);
          continue;
        }
        refuse(over);
      }
      keep(first, count);
      first += count;
    }
    outcome_.columns.resize(code_.outputs.size());
    for (auto& [output, builder] : builders_) outcome_.columns[output] = builder.finish();
    std::ranges::sort(outcome_.faults, {}, &RowFault::row);
    return std::move(outcome_);
  }

 private:
  void compute(std::int64_t first, std::int64_t count) {
    frame_.reset();
    rows_.resize(count);
    Row* next = rows_.data();
    for (Row row = 0; row < static_cast<Row>(count); ++row) {
      *next = row;
      next += live_[first + row];
    }
    rows_.resize(next - rows_.data());
    if (rows_.empty()) return;
    for (const int slot : code_.blanks) std::fill_n(frame_[slot], count, Value());
    for (std::size_t i = 0; i < code_.loads.size(); ++i) {
      const auto& [slot, least_scale] = code_.loads[i];
      const std::span values(frame_[slot], count);
      load_values(*columns_[i], first, values, frame_.budget);
      for (Value& value : least_scale ? values : std::span<Value>()) {
        if (!value.is_null()) value = Decimal::of(value).trimmed(*least_scale).keep(frame_.budget);
      }
    }
    run_steps(code_.steps, frame_, rows_);
    for (const auto& [output, builder] : builders_) {
      if (builder.converts(code_.stores[output].type)) prepare(output, builder);
    }
  }

  void prepare(std::size_t output, const ColumnBuilder& builder) {
    Value* values = frame_[code_.stores[output].slot];
    std::erase_if(rows_, [&](Row row) {
      try {
        values[row] = builder.prepare(values[row], frame_.budget);
        return false;
      } catch (RowError& error) {
        frame_.rejected.emplace_back(row, std::move(error));
        return true;
      }
    });
  }

  void refuse(const OverBudget& over) {
    const RowError error{
        over.is_memory ? fmt::format("the rules need more than {} MiB for one row", Budget::most_bytes >> 20)
                       : fmt::format("the rules need more than {} steps for one row", Budget::most_steps),
        "look for a loop that does not end"};
    // Each such row is slow, so a rule that never ends is not tried on millions.
    if (++code_.rows_over_budget > most_rows_over_budget)
      fail(fmt::format("{}, row after row", error.what), error.fix);
    frame_.reset();
    rows_.clear();
    frame_.rejected.emplace_back(0, error);
  }

  [[noreturn]] void fail(const std::string& what, const std::string& fix) const {
    throw DataError(
        Problem{.what = fmt::format("rule on line {}: {}", std::max(code_.first_line, 1), what), .fix = fix});
  }

  void keep(std::int64_t first, std::int64_t count) {
    for (const Row row : frame_.skipped) outcome_.skipped.push_back(first + row);
    for (auto& [row, error] : frame_.rejected)
      outcome_.faults.push_back({first + row, -1, std::move(error.what), std::move(error.fix)});
    Selection lost;
    if (std::ssize(rows_) < count) {
      std::array<bool, most_rows> is_kept{};
      for (const Row row : rows_) is_kept[row] = true;
      for (Row row = 0; row < static_cast<Row>(count); ++row) {
        if (!is_kept[row]) lost.push_back(row);
      }
    }
    for (auto& [output, builder] : builders_) {
      const std::span values(frame_[code_.stores[output].slot], count);
      for (const Row row : lost) values[row] = {};
      for (const Value& value : values) bytes_made_ += value.size;
      if (bytes_made_ > most_bytes_made)
        fail(fmt::format("the rules make more than {} MiB of one block of rows", most_bytes_made >> 20),
             "make their values shorter");
      builder.append(values);
    }
  }

  Code& code_;
  Columns columns_;
  std::span<const std::uint8_t> live_;
  std::int64_t chunk_rows_;
  Frame frame_;
  Selection rows_;
  std::vector<std::pair<std::size_t, ColumnBuilder>> builders_;  // each with its output
  std::int64_t bytes_made_ = 0;
  Outcome outcome_;
};

}  // namespace

Program::Program(std::span<const Rule> rules, const Record& record, Purpose purpose)
    : code_(std::make_shared<Code>()) {
  Compiler compiler(record, *code_);
  for (const Rule& rule : rules)
    compiler.add_rule(rule, purpose == Purpose::filter && &rule == &rules.back());
  compiler.finish();
}

const std::vector<Problem>& Program::mistakes() const { return code_->mistakes; }
bool Program::is_understood() const { return code_->is_understood; }
const std::vector<Read>& Program::reads() const { return code_->reads; }
const std::vector<Output>& Program::outputs() const { return code_->outputs; }

Outcome Program::run(Columns columns, std::span<const std::uint8_t> live) const {
  return Run(*code_, columns, live).run();
}

}  // namespace edgemill::rules
