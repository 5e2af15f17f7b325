// Each transformer becomes a line of one rule.
#include <fmt/format.h>

#include "compat/datax_translation.h"

namespace edgemill::compat {
namespace {

std::string filter_condition(const std::string& cell, const std::vector<Config>& arguments) {
  const std::string test = arguments[0].choice({"like", "not like", ">", "<", ">=", "<=", "=", "==", "!="});
  const std::string value = rule_text(arguments[1].text());
  if (arguments[1].text().empty()) arguments[1].refuse("is empty", "give the value to compare with");
  if (test.ends_with("like"))
    return fmt::format("{}dx.text({}).matches({})", test == "like" ? "" : "!", cell, value);
  const bool is_equality = test == "=" || test == "==";
  if (lower_case(arguments[1].text()) == "null" && (is_equality || test == "!="))
    return fmt::format("(dx.text({}) ?? {}) {} {}", cell, value, is_equality ? "==" : "!=", value);
  return fmt::format("dx.compare({}, {}) {} 0", cell, value, is_equality ? "==" : test);
}

std::string statement_of(const Config& transformer) {
  static const std::map<std::string, std::size_t> counts = {
      {"dx_substr", 2}, {"dx_replace", 3}, {"dx_pad", 3}, {"dx_digest", 2}, {"dx_filter", 2}};
  if (transformer["name"].text() == "dx_groovy")
    transformer["name"].refuse(
        "is \"dx_groovy\", and Groovy is not run",
        "take it out, print the job with --emit-job, and write the code as a rule there");
  const std::string name =
      transformer.required("name").choice({"dx_substr", "dx_replace", "dx_pad", "dx_digest", "dx_filter"});
  const Config parameters = transformer.required("parameter");
  const std::string cell = fmt::format("record[{}]", parameters.required("columnIndex").count());
  const std::vector<Config> arguments = parameters["paras"].items();
  if (arguments.size() != counts.at(name))
    parameters["paras"].refuse(fmt::format("must have {} values for {}", counts.at(name), name));
  if (name == "dx_filter") return fmt::format("if ({}) skip();", filter_condition(cell, arguments));
  if (name == "dx_substr")
    return fmt::format("{0} = dx.substr({0}, {1}, {2});", cell, arguments[0].count(), arguments[1].count());
  if (name == "dx_replace")
    return fmt::format("{0} = dx.replace({0}, {1}, {2}, {3});", cell, arguments[0].count(),
                       arguments[1].count(), rule_text(arguments[2].text()));
  if (name == "dx_digest") {
    const bool is_upper = arguments[1].choice({"toUpperCase", "toLowerCase"}) == "touppercase";
    return fmt::format("{0} = digest.{1}(dx.text({0}) ?? ''){2};", cell, arguments[0].choice({"md5", "sha1"}),
                       is_upper ? ".toUpperCase()" : "");
  }
  if (arguments[2].text().empty()) arguments[2].refuse("is empty", "give the text to pad with");
  return fmt::format("{0} = su.{1}Pad(su.left(dx.text({0}) ?? '', {2}), {2}, {3});", cell,
                     arguments[0].choice({"l", "r"}) == "l" ? "left" : "right", arguments[1].count(),
                     rule_text(arguments[2].text()));
}

}  // namespace

void add_transformers(const Config& transformers, DataxTranslation& job) {
  std::string rule;
  for (const Config& transformer : transformers.items())
    rule += (rule.empty() ? "" : "\n") + statement_of(transformer);
  if (rule.empty()) return;
  job.transformer_rule = job.rules.size();
  job.rules.push_back(rule);
}

}  // namespace edgemill::compat
