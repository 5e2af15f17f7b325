// A mapping's elements as HugeGraph's JSON and ids.
#pragma once

#include "connectors/hugegraph/catalog.h"
#include "core/graph_server.h"

namespace edgemill::hugegraph {

// The catalog must have the mapping's labels.
class ElementText {
 public:
  ElementText(const Catalog& catalog, const ServerMapping& mapping);

  const Label& label() const { return label_; }

  // As BatchWriter::adapt. The rest takes elements that have been through it.
  void adapt(Elements& elements) const;

  void append_element(std::string& out, const Elements& elements, std::int64_t row) const;
  // One end as a vertex with nothing but its id.
  void append_bare_vertex(std::string& out, const Elements& elements, std::size_t end,
                          std::int64_t row) const;
  // As JSON, and as routes take it before escaping.
  std::string vertex_id(const Elements& elements, std::size_t end, std::int64_t row) const;
  std::string route_id(const Elements& elements, std::size_t end, std::int64_t row) const;
  // Servers up to 1.3 have the label's id once.
  std::string edge_id(const Elements& elements, std::int64_t row, bool has_parent_id) const;

 private:
  struct End {
    Label label;
    std::vector<PropertyKey> keys;
  };
  struct Field {
    std::string member;  // its name in JSON, and a colon
    PropertyKey key;
    bool is_written = true;
  };

  std::string plain_id(const Elements& elements, std::size_t end, std::int64_t row) const;
  void open_vertex(std::string& out, const Elements& elements, std::size_t end, std::int64_t row) const;

  const ServerMapping& mapping_;
  Label label_;
  std::vector<End> ends_;
  std::vector<Field> key_;
  std::vector<Field> properties_;
  std::string edge_start_;
};

}  // namespace edgemill::hugegraph
