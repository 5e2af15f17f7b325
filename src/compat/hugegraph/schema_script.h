// What a schema script's builder calls do.
#pragma once

#include "compat/job_text.h"
#include "connectors/hugegraph/rest.h"

namespace edgemill::compat {

class SchemaScript {
 public:
  SchemaScript() = default;
  // Throws UsageError.
  explicit SchemaScript(const std::filesystem::path& file);

  // Throws DataError, with its line, for what the server refuses.
  void run(hugegraph::Rest& server) const;
  // What GET schema would give after a run on a server for which it gives `schema` now. Throws UsageError.
  Json foresee(Json schema) const;

 private:
  struct Step {
    std::string kind;    // as routes have it
    std::string action;  // create, append, eliminate or remove
    Json body;
    int line = 0;
  };

  void check_names(const Step& step, Json& schema) const;

  std::string file_;
  std::vector<Step> steps_;
};

}  // namespace edgemill::compat
