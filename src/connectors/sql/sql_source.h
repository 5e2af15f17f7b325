// A table or query of a database; docs/databases.md has the rules.
#pragma once

#include "connectors/sql/relation.h"
#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill::sql {

// From the columns that are stored, to those that the source is to have.
using Reshape = std::function<std::vector<Selected>(const std::vector<Selected>&)>;

std::unique_ptr<Source> open_source(const SourceSpec& spec, std::shared_ptr<Session> session,
                                    const Reshape& reshape = {});

}  // namespace edgemill::sql
