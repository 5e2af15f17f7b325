#include "standing/definition.h"

#include <nlohmann/json.hpp>

namespace edgemill::standing {
namespace {

template <class Options, class Visit>
void for_each_option(Options& options, Visit visit) {
  visit("from", options.from);
  visit("to", options.to);
  visit("edges", options.edges);
  visit("undirected", options.undirected);
  visit("where", options.where);
  visit("weight", options.weight);
  visit("time", options.time);
  visit("span", options.span);
  visit("iterations", options.iterations);
  visit("hops", options.hops);
  visit("damping", options.damping);
  visit("from_touched", options.from_touched);
  visit("parameters", options.parameters);
}

template <class T>
concept Optional = requires(T value) { value.has_value(); };

}  // namespace

std::string definition_of(const TraversalSpec& spec) {
  nlohmann::json json = {{"algorithm", spec.program ? user_program : spec.algorithm}};
  for_each_option(spec.options, [&]<class T>(const char* name, const T& value) {
    if constexpr (Optional<T>) {
      if (value) json[name] = *value;
    } else if (value != T()) {
      json[name] = value;
    }
  });
  return json.dump();
}

TraversalSpec parse_definition(const std::string& name, const std::string& definition) {
  const auto json = nlohmann::json::parse(definition);
  TraversalSpec spec{.name = name, .algorithm = json.at("algorithm")};
  for_each_option(spec.options, [&]<class T>(const char* key, T& value) {
    if (!json.contains(key)) return;
    if constexpr (Optional<T>) {
      value = json[key].get<typename T::value_type>();
    } else {
      json[key].get_to(value);
    }
  });
  return spec;
}

}  // namespace edgemill::standing
