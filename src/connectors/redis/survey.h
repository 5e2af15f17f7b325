// Guessing a catalog and its descriptions from a sample of keys.
#pragma once

#include "connectors/redis/description.h"
#include "connectors/redis/servers.h"

namespace edgemill::redis {

struct SurveyedTable {
  std::string description;  // JSON
  std::shared_ptr<const Table> table;
  Keys keys;
};

struct Survey {
  std::shared_ptr<const Settings> settings;
  std::string properties;  // with no password
  std::vector<SurveyedTable> tables;
  std::vector<std::string> notes;
};

bool is_url(const std::string& text);

// The properties look for descriptions in `folder`.
Survey survey(const std::string& url, const std::string& folder);

}  // namespace edgemill::redis
