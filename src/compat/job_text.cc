#include "compat/job_text.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/emitter.h>

namespace edgemill::compat {
namespace {

constexpr const char* variable_key = "${}";

void emit(YAML::Emitter& out, const Json& value, bool is_rule) {
  if (value.is_object() && value.contains(variable_key)) {
    out << YAML::DoubleQuoted << "${" + value[variable_key].get<std::string>() + '}';
  } else if (value.is_object()) {
    out << (value.empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& [key, item] : value.items()) {
      emit(out, key, false);
      emit(out, item, key == "rules");
    }
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << (is_rule || (!value.empty() && value[0].is_object()) ? YAML::Block : YAML::Flow) << YAML::BeginSeq;
    for (const Json& item : value) emit(out, item, is_rule);
    out << YAML::EndSeq;
  } else if (!value.is_string()) {
    out << value.dump();
  } else if (std::string text = value; is_rule) {
    out << YAML::Literal << text;
  } else {
    static const RE2 plain(R"([\w/][\w/.-]*)");
    RE2::GlobalReplace(&text, R"(\$\{)", "$${");
    out << (RE2::FullMatch(text, plain) ? YAML::Auto : YAML::DoubleQuoted) << text;
  }
}

}  // namespace

std::string to_yaml(const Json& job) {
  YAML::Emitter out;
  emit(out, job, false);
  return std::string(out.c_str()) + '\n';
}

Json variable(const std::string& name) { return {{variable_key, name}}; }

Json keep_secret(std::map<std::string, std::string>& secrets, const std::string& stem,
                 const std::string& secret) {
  std::string name = stem;
  for (int n = 2; secrets.try_emplace(name, secret).first->second != secret; ++n)
    name = fmt::format("{}{}", stem, n);
  return variable(name);
}

std::string rule_text(const std::string& text) {
  std::string literal = "'";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c < ' ' || c == 0x7F || (c == '$' && text[i + 1] == '{')) {
      literal += fmt::format("\\u{:04x}", c);
    } else {
      literal += (c == '\\' || c == '\'' ? "\\" : "") + text.substr(i, 1);
    }
  }
  return literal + '\'';
}

}  // namespace edgemill::compat
