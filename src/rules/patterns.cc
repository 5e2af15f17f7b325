// Regular expressions, by RE2, which matches in linear time.
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/names.h"
#include "core/parse.h"
#include "rules/define.h"
#include "rules/text.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

class Pattern {
 public:
  explicit Pattern(Text text) : re_(text, RE2::Quiet) {
    if (re_.ok()) return;
    throw RowError{
        fmt::format("{} is not a regular expression: {}", quote(text), re_.error()),
        "escape a sign that stands for itself, as in \\(; look-around and back-references are not supported"};
  }

  bool matches(Budget& budget, Text text) const {
    budget.spend(cost(text.size()));
    return RE2::FullMatch(text, re_);
  }

  // Calls each(groups) for every match, until it returns false. Group 0 is the whole match.
  template <class Each>
  void find_all(Budget& budget, Text text, Each each) const {
    if (text.data() == nullptr) text = "";
    std::vector<Text> groups(re_.NumberOfCapturingGroups() + 1);
    budget.spend(cost(text.size()));
    for (std::size_t from = 0;
         re_.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), std::ssize(groups));) {
      // A search may read to the end of the text, however soon its match ends.
      budget.spend(1 + cost(text.size() - from) / 64);
      from = groups[0].data() + groups[0].size() - text.data();
      if (!each(groups) || (groups[0].empty() && from == text.size())) return;
      if (groups[0].empty()) from += offset_of(text.substr(from), 1);
    }
  }

  // As Java reads a replacement: $1, ${name}, and a backslash before a sign that stands for itself.
  void append_replacement(std::string& out, Text by, const std::vector<Text>& groups,
                          const Budget& budget) const {
    for (const Text whole = by; !by.empty(); budget.foresee(out.size())) {
      if (!take(by, "$")) {
        if (by.size() > 1) take(by, "\\");
        out += by[0];
        by.remove_prefix(1);
      } else if (const std::size_t group = take_group(by); group < groups.size()) {
        out += groups[group];
      } else {
        throw RowError{fmt::format("the replacement {} names a group that the pattern lacks", quote(whole)),
                       "write \\$ for a dollar sign"};
      }
    }
  }

 private:
  std::int64_t cost(std::size_t bytes) const { return bytes * re_.ProgramSize() / 1024; }

  std::size_t take_group(Text& by) const {
    if (const std::size_t end = by.find('}'); by.starts_with('{') && end != Text::npos) {
      const auto named = re_.NamedCapturingGroups().find(std::string(by.substr(1, end - 1)));
      by.remove_prefix(end + 1);
      return named == re_.NamedCapturingGroups().end() ? SIZE_MAX : named->second;
    }
    if (by.empty() || !is_digit(by[0])) return SIZE_MAX;
    int group = 0;
    do {
      group = group * 10 + (by[0] - '0');
      by.remove_prefix(1);
    } while (!by.empty() && is_digit(by[0]) && group * 10 + (by[0] - '0') <= re_.NumberOfCapturingGroups());
    return group;
  }

  RE2 re_;
};

Text replace(Budget& budget, Text text, const Pattern& pattern, Text by, bool is_every) {
  std::string& out = budget.scratch();
  if (text.data() == nullptr) text = "";
  const char* copied = text.data();
  pattern.find_all(budget, text, [&](const std::vector<Text>& groups) {
    out.append(copied, groups[0].data());
    pattern.append_replacement(out, by, groups, budget);
    copied = groups[0].data() + groups[0].size();
    return is_every;
  });
  return budget.keep(out.append(copied, text.data() + text.size()));
}

// As in Java: at most `limit` parts if that is above zero, and at zero no empty ones at the end.
Value split_by_pattern(Budget& budget, Text text, const Pattern& pattern, std::int64_t limit) {
  std::vector<Text> parts;
  Text rest = text;
  if (!text.empty() && limit != 1) {
    pattern.find_all(budget, text, [&](const std::vector<Text>& groups) {
      if (groups[0].empty() && groups[0].data() == text.data()) return true;
      parts.emplace_back(rest.data(), groups[0].data());
      rest = text.substr(groups[0].data() + groups[0].size() - text.data());
      return std::ssize(parts) + 1 != limit;
    });
  }
  parts.push_back(rest);
  while (limit == 0 && !text.empty() && !parts.empty() && parts.back().empty()) parts.pop_back();
  return list_of_texts(parts, budget);
}

std::optional<Text> extract(Budget& budget, Text text, const Pattern& pattern,
                            std::optional<std::int64_t> group) {
  std::optional<Text> found;
  pattern.find_all(budget, text, [&](const std::vector<Text>& groups) {
    const std::size_t index = group.value_or(groups.size() > 1 ? 1 : 0);
    if (index >= groups.size()) throw RowError{fmt::format("the pattern has no group {}", *group)};
    if (groups[index].data() != nullptr) found = groups[index];
    return false;
  });
  return found;
}

bool is_in(Call& call, const Value& part, const Value& whole) {
  Budget& budget = call.budget;
  if (part.is_null() || whole.is_null()) return part.kind == whole.kind;
  if (whole.kind == Kind::text)
    return detail::take<const Pattern&>(whole, budget, call.prepared[1])
        .matches(budget, to_text(part, budget));
  if (!whole.is_collection()) return equals(part, whole, budget);
  if (!part.is_collection()) return has_member(whole, part, budget);
  for (std::size_t i = 0; i < part.size; i += part.kind == Kind::map ? 2 : 1) {
    if (!has_member(whole, part.items()[i], budget)) return false;
  }
  return true;
}

}  // namespace

void define_patterns(Definitions& all) {
  all.functions.push_back({"=~",
                           {{}, {anything, detail::parameter<const Pattern&>().check}},
                           returns(Kind::boolean),
                           [](Call& call) {
                             for (; call.done < call.rows.size(); ++call.done) {
                               const Row row = call.rows[call.done];
                               call.results[row] =
                                   Value::of(is_in(call, call.arguments[0][row], call.arguments[1][row]));
                             }
                           }});
  const Typing texts = returns(ValueType::list_of({kinds(Kind::text)}));
  all.add(".matches",
          [](Budget& budget, Text text, const Pattern& pattern) { return pattern.matches(budget, text); });
  all.add(".replaceAll", [](Budget& budget, Text text, const Pattern& pattern, Text by) {
    return replace(budget, text, pattern, by, true);
  });
  all.add(".replaceFirst", [](Budget& budget, Text text, const Pattern& pattern, Text by) {
    return replace(budget, text, pattern, by, false);
  });
  all.add(".split", texts, [](Budget& budget, Text text, const Pattern& pattern) {
    return split_by_pattern(budget, text, pattern, 0);
  });
  all.add(".split", texts, [](Budget& budget, Text text, const Pattern& pattern, std::int64_t limit) {
    return split_by_pattern(budget, text, pattern, limit);
  });
  for (const std::string name : {"matches", "replaceAll", "replaceFirst", "split"})
    all.alias("re." + name, '.' + name);
  all.add("re.find", [](Budget& budget, Text text, const Pattern& pattern) {
    return extract(budget, text, pattern, 0).has_value();
  });
  all.add("re.extract", [](Budget& budget, Text text, const Pattern& pattern) {
    return extract(budget, text, pattern, std::nullopt);
  });
  all.add("re.extract", [](Budget& budget, Text text, const Pattern& pattern, std::int64_t group) {
    return extract(budget, text, pattern, group);
  });
  all.add("re.extractAll", texts, [](Budget& budget, Text text, const Pattern& pattern) {
    std::vector<Text> found;
    pattern.find_all(budget, text, [&](const std::vector<Text>& groups) {
      found.push_back(groups[groups.size() > 1 ? 1 : 0]);
      return true;
    });
    return list_of_texts(found, budget);
  });
}

}  // namespace edgemill::rules
