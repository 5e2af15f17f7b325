#pragma once

#include "connectors/graphs/graph_source.h"
#include "connectors/sql/session.h"
#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill {

// Opens the sources of one job, which must outlive it.
class SourceOpener {
 public:
  explicit SourceOpener(const Job& job) : job_(job) {}

  // The source may outlive the opener.
  std::unique_ptr<Source> open(const SourceSpec& spec, const SourceOptions& options);

 private:
  std::shared_ptr<sql::Session> session_for(const SourceSpec& spec, const SourceOptions& options);

  const Job& job_;
  std::map<sql::Address, std::shared_ptr<sql::Session>> sessions_;
  std::map<std::pair<std::string, sql::Settings>, std::shared_ptr<ScannedGraph>> graphs_;
};

}  // namespace edgemill
