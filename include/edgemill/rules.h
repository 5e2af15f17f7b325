// Adding functions to the rule language of docs/rules.md.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace edgemill {

// std::monostate is null.
using RuleValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

struct RuleFunction {
  std::string name;
  std::vector<std::string> parameters;  // each bool, int64, float64 or string
  std::string result;                   // likewise
  // Called from any thread, perhaps twice for a row, and never with a null: that gives null. An exception
  // rejects the row, with its what() as the reason.
  std::function<RuleValue(const std::vector<RuleValue>&)> run;
};

// From now on, rules may call `NAME.function(...)`. Throws UsageError for a name that is taken or a type that
// is unknown.
void register_rule_namespace(const std::string& name, const std::vector<RuleFunction>& functions);

}  // namespace edgemill
