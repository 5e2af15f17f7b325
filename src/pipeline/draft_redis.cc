#include "pipeline/draft_redis.h"

#include <utility>

#include "connectors/redis/redis_source.h"
#include "connectors/redis/survey.h"

namespace edgemill::draft {

std::vector<Sample> sample_redis(const std::string& url, const std::filesystem::path& job_file,
                                 JobDraft& draft) {
  const std::string catalog = "redis.properties";
  const std::string descriptions = "redis-tables";
  redis::Survey survey = redis::survey(url, descriptions);
  draft.notes = survey.notes;
  draft.files[job_file.parent_path() / catalog] = survey.properties;
  std::vector<Sample> samples;
  std::vector<std::string> names;
  for (redis::SurveyedTable& found : survey.tables) {
    const redis::Table& table = *found.table;
    const std::string name = table.schema == "default" ? table.name : table.full_name();
    draft.files[job_file.parent_path() / descriptions / (name + ".json")] = found.description;
    const SourceSpec spec{.name = claim_name(table.name, names), .table = name, .catalog = catalog};
    samples.push_back(sample_source({spec}, [&](const SourceSpec&) {
      return redis::open_source(survey.settings, found.table, {}, {}, found.keys);
    }));
  }
  return samples;
}

}  // namespace edgemill::draft
