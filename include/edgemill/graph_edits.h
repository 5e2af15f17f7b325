#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace edgemill {

struct VertexId {
  std::string label;
  std::variant<std::int64_t, std::string> id;  // a composite id is a JSON array
};

// A value is converted to its property's type as text would be. A new property takes the value's type.
using PropertyValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;
using Properties = std::vector<std::pair<std::string, PropertyValue>>;

// Changes to a graph, made by a program. They are applied by kind, in the order of the functions here.
class GraphEdits {
 public:
  enum class Kind { put_vertex, put_edge, remove_edges, remove_vertex };

  struct Edit {
    Kind kind;
    std::string label;
    std::vector<VertexId> ends;
    Properties properties;
  };

  // Creates the vertex if need be, and sets these properties.
  void put_vertex(const VertexId& vertex, Properties properties = {}) {
    edits_.push_back({Kind::put_vertex, vertex.label, {vertex}, std::move(properties)});
  }
  // Creates missing ends. Where the label has a key, `properties` must hold it.
  void put_edge(std::string label, VertexId from, VertexId to, Properties properties = {}) {
    edits_.push_back(
        {Kind::put_edge, std::move(label), {std::move(from), std::move(to)}, std::move(properties)});
  }
  // The edge with that key or, where the label has no key, all between the pair.
  void remove_edges(std::string label, VertexId from, VertexId to, Properties key = {}) {
    edits_.push_back(
        {Kind::remove_edges, std::move(label), {std::move(from), std::move(to)}, std::move(key)});
  }
  // With its edges.
  void remove_vertex(const VertexId& vertex) {
    edits_.push_back({Kind::remove_vertex, vertex.label, {vertex}, {}});
  }

  void append(const GraphEdits& later) {
    edits_.insert(edits_.end(), later.edits_.begin(), later.edits_.end());
  }
  const std::vector<Edit>& all() const { return edits_; }

  // Internal.
  auto members() { return std::tie(edits_); }

 private:
  std::vector<Edit> edits_;
};

}  // namespace edgemill
