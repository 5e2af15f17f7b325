#include "rules/compiler.h"

namespace edgemill::rules {
namespace {

// Unlike a Mistake, it ends the rule.
struct TooMuchWork {
  Place place;
};

}  // namespace

Compiler::Compiler(const Record& record, Code& code) : record_(record), code_(code), steps_(&code.steps) {
  for (const Input& input : record.columns) columns_.push_back({input.name, input, new_slot()});
}

void Compiler::add_rule(const Rule& rule, bool filters) {
  if (rule_ == nullptr) code_.first_line = rule.line;
  rule_ = &rule;
  try {
    const Syntax script = parse(rule);
    // What an unreadable rule does to the columns is unknown, so later rules would only seem wrong.
    if (!code_.is_understood) return;
    Routine routine;
    if (filters) routine.result = {new_slot()};
    run_routine(routine, script);
    if (filters) branch(*routine.result, false, [] {}, [&] { steps_->push_back(skip_step()); });
  } catch (const Mistake& mistake) {
    code_.is_understood = false;
    note(mistake);
  } catch (const TooMuchWork& limit) {
    code_.is_understood = false;
    note({limit.place, "the rule is too large, once its functions and loops are written out",
          "nest fewer of them"});
  }
}

void Compiler::finish() {
  for (Column& column : columns_) {
    if (column.fate.empty()) add_output(column);
  }
  for (const Column& column : columns_) {
    if (column.is_loaded && !column.input) code_.blanks.push_back(column.slot);
    if (column.is_loaded && column.input) {
      code_.reads.push_back({column.input->name, column.input->type});
      code_.loads.push_back({column.slot, column.input->least_scale});
    }
    if (column.text_slot) {
      code_.reads.push_back({column.input->name, ValueType().column_type()});
      code_.loads.push_back({*column.text_slot});
    }
  }
}

Problem Compiler::locate(const Mistake& mistake) const {
  const std::string_view text = rule_->text;
  const std::string_view before = text.substr(0, mistake.place.begin);
  const std::size_t start = before.rfind('\n') + 1;
  const std::string_view line = text.substr(start, text.find('\n', start) - start);
  return {.line = std::max(rule_->line, 1) + std::ranges::count(before, '\n'),
          .what = mistake.what,
          .text = std::string(line),
          .fix = mistake.fix,
          .mark_begin = before.size() - start,
          .mark_end = std::min(mistake.place.end - start, line.size() + 1)};
}

// A lambda is compiled for each call, and would repeat its mistakes.
void Compiler::note(const Mistake& mistake) {
  constexpr std::size_t most_noted = 100;
  if (code_.mistakes.size() >= most_noted) return;
  Problem problem = locate(mistake);
  const auto is_same = [&](const Problem& other) {
    return other.line == problem.line && other.mark_begin == problem.mark_begin && other.text == problem.text;
  };
  if (std::ranges::none_of(code_.mistakes, is_same)) code_.mistakes.push_back(std::move(problem));
}

void Compiler::count_work(Place place) {
  constexpr std::int64_t most_work = 200'000;
  constexpr int most_lambdas = 8;
  if (++work_ > most_work || lambdas_ > most_lambdas) throw TooMuchWork{place};
}

}  // namespace edgemill::rules
