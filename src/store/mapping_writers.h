#pragma once

#include "core/target.h"
#include "store/stage.h"

namespace edgemill::store {

class ElementWrite : public PreparedWrite {
 public:
  // Before write(): leaves out the elements for which `wanted` is 0.
  virtual void keep_only(std::span<const std::uint8_t> wanted) = 0;
};

// Creates and updates vertices, or edges.
class ElementWriter : public MappingWriter {
 public:
  virtual std::unique_ptr<ElementWrite> prepare_elements(Elements& elements) = 0;
  std::unique_ptr<PreparedWrite> prepare(Elements& elements) final { return prepare_elements(elements); }
};

// The stage must outlive a writer, and have one writer at a time.
std::unique_ptr<ElementWriter> make_vertex_writer(Stage& stage, const MappingShape& mapping);
std::unique_ptr<ElementWriter> make_edge_writer(Stage& stage, const MappingShape& mapping);
std::unique_ptr<MappingWriter> make_mirror_writer(Stage& stage, const MappingShape& mapping);
std::unique_ptr<MappingWriter> make_delete_writer(Stage& stage, const MappingShape& mapping);

}  // namespace edgemill::store
