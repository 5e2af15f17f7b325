#include "edgemill/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"

namespace edgemill {
namespace {

std::string describe_all(const std::vector<Problem>& problems) {
  std::string text;
  for (const Problem& problem : problems) text += (text.empty() ? "" : "\n") + to_string(problem);
  return text;
}

}  // namespace

std::string to_string(const Problem& problem) {
  std::vector<std::string> place;
  if (!problem.file.empty()) place.push_back(printable(problem.file));
  if (problem.line > 0) place.push_back(fmt::format("line {}", problem.line));
  if (problem.column > 0 && !problem.column_name.empty()) {
    place.push_back(fmt::format("column {} ({})", problem.column, quote(problem.column_name)));
  } else if (problem.column > 0) {
    place.push_back(fmt::format("column {}", problem.column));
  } else if (!problem.column_name.empty()) {
    place.push_back("column " + quote(problem.column_name));
  }
  std::string text = place.empty() ? "" : fmt::format("{}: ", fmt::join(place, ", "));
  text += printable(problem.what);
  if (!problem.text.empty()) text += fmt::format("\n{:>5} | {}", problem.line, printable(problem.text, 200));
  if (!problem.outcome.empty()) text += "\n  " + printable(problem.outcome);
  if (!problem.fix.empty()) text += "\n  fix: " + printable(problem.fix);
  return text;
}

Error::Error(std::vector<Problem> problems)
    : std::runtime_error(describe_all(problems)), problems_(std::move(problems)) {}

}  // namespace edgemill
