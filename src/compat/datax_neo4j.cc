// DataX's neo4jWriter.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "compat/datax_translation.h"
#include "connectors/neo4j/bolt.h"

namespace edgemill::compat {
namespace {

std::string converted(const Config& property, const std::string& type, const std::string& cell) {
  const std::string name = rule_text(property.required("name").text());
  std::string text = fmt::format("dx.text({})", cell);
  const auto time = [&](const std::string& start, const std::string& otherwise) {
    return rule_text(start + property["dateFormat"].text(otherwise));
  };
  if (type == "null") return "null";
  if (type == "string" || type == "map") return text;
  if (type == "local_date") return fmt::format("du.parseDate({}, {})", text, time("", "yyyy-MM-dd"));
  if (type == "local_date_time")
    return fmt::format("du.parse({}, {})", text, time("", "yyyy-MM-dd HH:mm:ss"));
  if (type == "local_time")
    return fmt::format("du.parse('1970-01-01 ' + {}, {})", text, time("yyyy-MM-dd ", "HH:mm:ss"));
  if (type == "long" || type == "integer" || type == "short") return fmt::format("dx.long({})", text);
  if (type == "list" || type.ends_with("_array"))
    text = fmt::format("re.split({}, {})", text, rule_text(property["split"].text(",")));
  if (type.starts_with("boolean")) return fmt::format("hg.boolean({}, {})", text, name);
  if (type.starts_with("double") || type.starts_with("float"))
    return fmt::format("hg.double({}, {})", text, name);
  return RE2::PartialMatch(type, "^(long|int|short|byte)") ? fmt::format("hg.long({}, {})", text, name)
                                                           : text;
}

}  // namespace

Json neo4j_settings(const Config& parameters, const std::string& into, DataxTranslation& job) {
  const ServerAddress address =
      neo4j::parse_address(into.empty() ? parameters.required("uri").text() : into, {});
  Json client = Json::object();
  if (parameters["username"] && address.get("user").empty()) client["user"] = parameters["username"].text();
  if (parameters["database"] && address.path.empty()) client["database"] = parameters["database"].text();
  if (const std::string password = parameters["password"].text();
      !password.empty() || !address.get("password").empty())
    client["password"] =
        keep_secret(job.secrets, "WRITER_PASSWORD",
                    into.empty() && !password.empty() ? password : address.get("password", password));
  for (const auto& [key, scheme] : {std::pair("bearerToken", "bearer"), {"kerberosTicket", "kerberos"}}) {
    if (!client.contains("password") && !parameters[key].text().empty())
      client.update(
          {{"auth", scheme}, {"token", keep_secret(job.secrets, "WRITER_TOKEN", parameters[key].text())}});
  }
  const std::string variable = parameters["batchDataVariableName"].text("batch");
  client["variable"] = variable;
  client["batch"] = parameters["batchSize"] ? parameters["batchSize"].count() : 1000;

  std::string rule;
  std::vector<std::string> names;
  std::vector<std::string> maps;
  std::vector<std::string> local_times;
  for (const Config& property : parameters.required("properties").items()) {
    const std::string type = property["type"].choice(
        {"string",    "boolean",     "long",         "integer",         "short",        "double",
         "float",     "local_date",  "local_time",   "local_date_time", "map",          "list",
         "null",      "char_array",  "byte_array",   "boolean_array",   "string_array", "long_array",
         "int_array", "short_array", "double_array", "float_array",     "object_array"});
    const std::string cell = fmt::format("record[{}]", names.size());
    rule += fmt::format("{} = {};\n", cell, converted(property, type, cell));
    const std::string& name = names.emplace_back(property.required("name").text());
    if (type == "map") maps.push_back(name);
    if (type.ends_with("_time"))
      local_times.push_back(
          fmt::format("{0}: local{1}time(row.{0})", neo4j::escape(name), type == "local_time" ? "" : "date"));
  }
  job.rules.push_back(rule);
  job.column_types = nullptr;
  if (!maps.empty()) client["json_columns"] = fmt::to_string(fmt::join(maps, ","));

  // Our times all have a zone, so the server takes it off.
  std::string cypher = parameters.required("cypher").text();
  const std::string rows =
      fmt::format("[row IN ${} | row {{.*, {}}}]", variable, fmt::join(local_times, ", "));
  if (!local_times.empty()) replace_matches(cypher, RE2::QuoteMeta('$' + variable) + R"(\b)", rows);
  return {{"into", address.shareable}, {"client", client}, {"cypher", cypher}, {"names", names}};
}

}  // namespace edgemill::compat
