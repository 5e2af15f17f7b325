#include "compat/hugegraph/schema_script.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "compat/hugegraph/groovy.h"
#include "core/names.h"
#include "core/small_file.h"

namespace edgemill::compat {
namespace {

// A builder's method sets some members of the request, and gives its arguments to others in turn.
struct Method {
  const char* kinds;  // the first letters of those that have it
  Json fixed;
  std::vector<std::string> members;
  bool adds = false;  // all its arguments, to the one member's list
};

const std::map<std::string, Method>& methods() {
  static const auto table = [] {
    std::map<std::string, Method> all;
    const auto choice = [&](const char* kinds, const std::string& method, const std::string& member,
                            const std::map<std::string, std::string>& shortcuts) {
      all[method] = {kinds, {}, {member}};
      for (const auto& [name, value] : shortcuts) all[name] = {kinds, {{member, value}}};
    };
    choice("p", "dataType", "data_type",
           {{"asText", "TEXT"},
            {"asInt", "INT"},
            {"asLong", "LONG"},
            {"asByte", "BYTE"},
            {"asFloat", "FLOAT"},
            {"asDouble", "DOUBLE"},
            {"asBoolean", "BOOLEAN"},
            {"asDate", "DATE"},
            {"asUUID", "UUID"},
            {"asUuid", "UUID"},
            {"asBlob", "BLOB"}});
    choice("p", "cardinality", "cardinality",
           {{"valueSingle", "SINGLE"}, {"valueList", "LIST"}, {"valueSet", "SET"}});
    choice("p", "aggregateType", "aggregate_type",
           {{"calcSum", "SUM"}, {"calcMax", "MAX"}, {"calcMin", "MIN"}, {"calcOld", "OLD"}});
    choice("p", "writeType", "write_type", {});
    choice("v", "idStrategy", "id_strategy",
           {{"usePrimaryKeyId", "PRIMARY_KEY"},
            {"useCustomizeStringId", "CUSTOMIZE_STRING"},
            {"useCustomizeNumberId", "CUSTOMIZE_NUMBER"},
            {"useCustomizeUuidId", "CUSTOMIZE_UUID"},
            {"useAutomaticId", "AUTOMATIC"}});
    choice("e", "frequency", "frequency", {{"singleTime", "SINGLE"}, {"multiTimes", "MULTIPLE"}});
    choice("i", "indexType", "index_type",
           {{"secondary", "SECONDARY"},
            {"range", "RANGE"},
            {"search", "SEARCH"},
            {"shard", "SHARD"},
            {"unique", "UNIQUE"}});
    all.insert({{"properties", {"ve", {}, {"properties"}, true}},
                {"nullableKeys", {"ve", {}, {"nullable_keys"}, true}},
                {"primaryKeys", {"v", {}, {"primary_keys"}, true}},
                {"sortKeys", {"e", {}, {"sort_keys"}, true}},
                {"by", {"i", {}, {"fields"}, true}},
                {"ttl", {"ve", {}, {"ttl"}}},
                {"ttlStartTime", {"ve", {}, {"ttl_start_time"}}},
                {"enableLabelIndex", {"ve", {}, {"enable_label_index"}}},
                {"sourceLabel", {"e", {}, {"source_label"}}},
                {"targetLabel", {"e", {}, {"target_label"}}},
                {"link", {"e", {}, {"source_label", "target_label"}}},
                {"asBase", {"e", {{"edgelabel_type", "PARENT"}}}},
                {"withBase", {"e", {{"edgelabel_type", "SUB"}}, {"parent_label"}}},
                {"onV", {"i", {{"base_type", "VERTEX_LABEL"}}, {"base_value"}}},
                {"onE", {"i", {{"base_type", "EDGE_LABEL"}}, {"base_value"}}},
                {"on", {"i", {}, {"base_type", "base_value"}}},
                {"rebuild", {"i", {}, {"rebuild"}}},
                {"ifNotExist", {"pvei", {{"check_exist", false}}}},
                {"userdata", {"pvei", {}, {"key", "value"}}},
                {"id", {"pvei", {}, {"id"}}}});
    return all;
  }();
  return table;
}

bool fits(const std::string& member, const Json& argument) {
  if (member == "enable_label_index" || member == "rebuild" || member == "base_type")
    return argument.is_boolean();
  return member == "value" ||
         (member == "ttl" || member == "id" ? argument.is_number_integer() : argument.is_string());
}

void apply(const GroovyCall& call, const std::string& kind, Json& body, const std::string& file) {
  std::vector<std::string> known = {"create", "append", "eliminate", "remove", "build"};
  for (const auto& [name, method] : methods()) {
    if (std::string_view(method.kinds).find(kind[0]) != std::string_view::npos) known.push_back(name);
  }
  if (!methods().contains(call.method) || std::ranges::count(known, call.method) == 0)
    throw UsageError(Problem{.file = file,
                             .line = call.line,
                             .what = fmt::format("{}() is not supported here", call.method),
                             .fix = suggest(call.method, known, "methods")});
  const Method& method = methods().at(call.method);
  bool is_sound = method.adds || call.arguments.size() == method.members.size();
  for (std::size_t i = 0; is_sound && i < call.arguments.size(); ++i)
    is_sound = fits(method.members[method.adds ? 0 : i], call.arguments[i]);
  if (!is_sound)
    throw UsageError(Problem{.file = file,
                             .line = call.line,
                             .what = fmt::format("{}() does not take these arguments", call.method)});
  if (call.method == "userdata") {
    body["user_data"][call.arguments[0].get<std::string>()] = call.arguments[1];
    return;
  }
  if (!method.fixed.is_null()) body.update(method.fixed);
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    method.adds ? body[method.members[0]].push_back(call.arguments[i])
                : void(body[method.members[i]] = call.arguments[i]);
  if (call.method == "on") body["base_type"] = call.arguments[0] == true ? "VERTEX_LABEL" : "EDGE_LABEL";
}

Json::iterator find_member(Json& members, const Json& name) {
  return std::find_if(members.begin(), members.end(),
                      [&](const Json& member) { return member["name"] == name; });
}

}  // namespace

SchemaScript::SchemaScript(const std::filesystem::path& file) : file_(file) {
  for (const GroovyChain& chain : parse_groovy(read_small_file(file), file_)) {
    const GroovyCall& first = chain.front();
    std::string verb;
    std::string kind;
    const bool is_known =
        RE2::FullMatch(lower_case(first.method),
                       "(get|remove|)(propertykey|vertexlabel|edgelabel|indexlabel)s?", &verb, &kind);
    if (verb == "get" && chain.size() == 1) continue;
    if (!is_known || first.arguments.empty() || !first.arguments.back().is_string() ||
        (!verb.empty() && chain.size() > 1))
      throw UsageError(
          Problem{.file = file_,
                  .line = first.line,
                  .what = fmt::format("schema.{}() is not supported in this form", first.method),
                  .fix = "start with propertyKey, vertexLabel, edgeLabel or indexLabel, and a name"});
    Step step{kind + 's', verb, {{"name", first.arguments.back()}}, first.line};
    for (const GroovyCall& call : std::span(chain).subspan(1)) {
      if (&call == &chain.back() && RE2::FullMatch(call.method, "create|append|eliminate|remove|build")) {
        step.action = call.method;
      } else {
        apply(call, step.kind, step.body, file_);
      }
    }
    if (!step.action.empty() && step.action != "build") steps_.push_back(std::move(step));
  }
}

void SchemaScript::run(hugegraph::Rest& server) const {
  for (const auto& [kind, action, body, line] : steps_) {
    const std::string route =
        fmt::format("/schema/{}/{}", kind, hugegraph::escape(body["name"].get<std::string>()));
    try {
      if (action == "create") {
        server.change("POST", "/schema/" + kind, body);
      } else {
        action == "remove" ? server.change("DELETE", route)
                           : server.change("PUT", fmt::format("{}?action={}", route, action), body);
      }
    } catch (const ServerFailure& failure) {
      if (failure.cause != ServerFailure::refused) throw;
      throw DataError(Problem{.file = file_,
                              .line = line,
                              .what = "the server refused it: " + failure.problems()[0].what,
                              .outcome = "The statements above it took effect, and no row was loaded."});
    }
  }
}

void SchemaScript::check_names(const Step& step, Json& schema) const {
  const auto require = [&](const Json& name, const char* kind, const char* noun) {
    if (find_member(schema[kind], name) != schema[kind].end()) return;
    throw UsageError(Problem{.file = file_,
                             .line = step.line,
                             .what = fmt::format("there is no {} {}", noun, name.dump()),
                             .fix = "create it above this line"});
  };
  for (const char* list : {"properties", "primary_keys", "sort_keys", "nullable_keys"}) {
    for (const Json& name : step.body.value(list, Json::array()))
      require(name, "propertykeys", "property key");
  }
  for (const char* end : {"source_label", "target_label"}) {
    if (step.body.contains(end)) require(step.body[end], "vertexlabels", "vertex label");
  }
  if (step.action == "append" || step.action == "eliminate")
    require(step.body["name"], step.kind.c_str(), "member named");
}

Json SchemaScript::foresee(Json schema) const {
  for (const Step& step : steps_) {
    check_names(step, schema);
    Json& members = schema[step.kind];
    const auto known = find_member(members, step.body["name"]);
    if (step.action == "create" && known == members.end()) {
      members.push_back(step.body);
      members.back()["id"] = members.size();
    } else if (step.action == "remove" && known != members.end()) {
      members.erase(known);
    } else if (step.action == "append") {
      for (const char* list : {"properties", "nullable_keys"}) {
        for (const Json& name : step.body.value(list, Json::array())) (*known)[list].push_back(name);
      }
    }
  }
  return schema;
}

}  // namespace edgemill::compat
