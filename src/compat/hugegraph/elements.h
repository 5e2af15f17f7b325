// From a vertex or edge mapping of the mapping file to ours. Its rules compute a column ~NAME for each
// property.
#pragma once

#include "compat/hugegraph/inputs.h"
#include "connectors/hugegraph/catalog.h"

namespace edgemill::compat {

// Neither has a name or a source yet.
Json translate_vertices(const Config& mapping, const LoaderInput& input, const hugegraph::Catalog& catalog);
Json translate_edges(const Config& mapping, const LoaderInput& input, const hugegraph::Catalog& catalog);

}  // namespace edgemill::compat
