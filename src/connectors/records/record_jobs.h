// A record store as a job's source, and as one of its tables.
#pragma once

#include "connectors/sql/session.h"
#include "core/source.h"
#include "core/target.h"

namespace edgemill::records {

std::unique_ptr<Source> open_source(const SourceSpec& spec, const std::filesystem::path& folder,
                                    std::shared_ptr<sql::Session> session);

// Throws UsageError where the rows are no such records. It asks nothing of the database.
void check_output(const MappingShape& mapping, const std::filesystem::path& folder);
// Within that connection's transaction.
std::unique_ptr<MappingWriter> open_writer(const MappingShape& mapping, const std::filesystem::path& folder,
                                           sql::Connection& connection);

}  // namespace edgemill::records
