// A DataX job on its way to becoming ours: the reader, the transformers and the writer each add their part.
#pragma once

#include <functional>

#include "compat/job_text.h"
#include "edgemill/job.h"

namespace edgemill::compat {

inline std::string unquoted(std::string name) {
  std::erase_if(name, [](char c) { return c == '`' || c == '"'; });
  return name;
}

struct Login {
  std::string url;  // has no password
  Json client = Json::object();
};

struct DataxTranslation {
  Json sources = Json::object();
  Json column_types;  // null: as the source has them
  std::vector<std::string> rules;
  std::optional<std::size_t> transformer_rule;
  Json tables = Json::array();
  Variables secrets;
  bool may_connect = false;  // to choose among a reader's URLs
  // What the writer does to its folder, outside the job.
  std::function<void()> before = [] {};
  std::function<void()> after = [] {};

  Login hide_passwords(const std::string& url, const std::string& password_variable);
  // For a reader's or a writer's parameters.
  Login login(const Config& parameters, const std::string& url, const std::string& password_variable);
};

// The replacement is plain text, in which a backslash stands for itself.
void replace_matches(std::string& text, const std::string& pattern, std::string replacement);

void add_reader(const Config& reader, std::int64_t channels, DataxTranslation& job);
void add_transformers(const Config& transformers, DataxTranslation& job);
// Of a table, for the parameters of neo4jWriter.
Json neo4j_settings(const Config& parameters, const std::string& into, DataxTranslation& job);
void add_writer(const Config& writer, const std::string& into, DataxTranslation& job);

}  // namespace edgemill::compat
