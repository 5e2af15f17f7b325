#include "edgemill/error.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/names.h"

namespace edgemill {
namespace {

std::string describe_all(const std::vector<Problem>& problems) {
  std::string text;
  for (const Problem& problem : problems) text += (text.empty() ? "" : "\n") + to_string(problem);
  return text;
}

// A URL that is given in place of a file or an option reaches code that knows nothing of passwords.
std::string printable_without_passwords(std::string_view text) {
  // Digits and then a slash are a port and a path.
  static const RE2 after_user(R"((://[^\s:/@\[]*:)(?:(?:/|\d*[^\s\d/])\S*|\d+)@)");
  static const RE2 as_option(R"((?i)([?&;](?:password|pwd|token)=)[^\s&;"]+)");
  std::string shown = printable(text);
  RE2::GlobalReplace(&shown, after_user, R"(\1***@)");
  RE2::GlobalReplace(&shown, as_option, R"(\1***)");
  return shown;
}

// A long line is shown from a little before the mark.
std::string with_caret(const Problem& problem) {
  constexpr std::size_t most_shown = 100;
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  const std::string_view line = problem.text;
  const std::size_t begin = std::min(problem.mark_begin, line.size());
  std::size_t first = begin > most_shown ? begin - most_shown / 2 : 0;
  while (first > 0 && !starts_character(line[first])) --first;
  const std::string before = (first > 0 ? "..." : "") + printable(line.substr(first, begin - first));
  const std::string marked = printable(line.substr(begin, problem.mark_end - begin), most_shown);
  return fmt::format(
      "\n{:>5} | {}{}\n      | {}{}", problem.line, before, printable(line.substr(begin), most_shown),
      std::string(std::ranges::count_if(before, starts_character), ' '),
      std::string(std::max<std::size_t>(1, std::ranges::count_if(marked, starts_character)), '^'));
}

}  // namespace

std::string to_string(const Problem& problem) {
  std::vector<std::string> place;
  if (!problem.file.empty()) place.push_back(printable_without_passwords(problem.file));
  if (problem.line > 0) place.push_back(fmt::format("line {}", problem.line));
  if (problem.column > 0 && !problem.column_name.empty()) {
    place.push_back(fmt::format("column {} ({})", problem.column, quote(problem.column_name)));
  } else if (problem.column > 0) {
    place.push_back(fmt::format("column {}", problem.column));
  } else if (!problem.column_name.empty()) {
    place.push_back("column " + quote(problem.column_name));
  }
  std::string text = place.empty() ? "" : fmt::format("{}: ", fmt::join(place, ", "));
  text += printable_without_passwords(problem.what);
  if (problem.mark_end > problem.mark_begin) {
    text += with_caret(problem);
  } else if (!problem.text.empty()) {
    text += fmt::format("\n{:>5} | {}", problem.line, printable(problem.text, 200));
  }
  if (!problem.outcome.empty()) text += "\n  " + printable(problem.outcome);
  if (!problem.fix.empty()) text += "\n  fix: " + printable(problem.fix);
  return text;
}

Error::Error(std::vector<Problem> problems)
    : std::runtime_error(describe_all(problems)), problems_(std::move(problems)) {}

}  // namespace edgemill
