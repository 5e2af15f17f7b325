#pragma once

#include "core/target.h"
#include "store/stage.h"

namespace edgemill::store {

// The stage must outlive the writer, and have one writer at a time.
std::unique_ptr<MappingWriter> make_vertex_writer(Stage& stage, const MappingShape& mapping);
std::unique_ptr<MappingWriter> make_edge_writer(Stage& stage, const MappingShape& mapping);

}  // namespace edgemill::store
