// A table or query of a database; docs/databases.md has the rules.
#pragma once

#include "connectors/sql/session.h"
#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill::sql {

std::unique_ptr<Source> open_source(const SourceSpec& spec, std::shared_ptr<Session> session);

}  // namespace edgemill::sql
