// The Cypher of one mapping. Each statement takes $rows, and a row is a list: its ends' ids, its key, and its
// properties.
#pragma once

#include "core/graph_server.h"

namespace edgemill::neo4j {

class Statements {
 public:
  Statements(const ServerMapping& mapping, std::string id_property)
      : mapping_(mapping), id_(std::move(id_property)) {}

  // It returns how many rows found their ends. With `is_new`, it does not look for an earlier copy of an
  // edge.
  std::string write(bool is_new) const;
  // Returns the place and the end of each row that lacks one.
  std::string find_missing() const;
  // The first returns each row's place and a map of its properties that accumulate. The second takes rows
  // that end with that map.
  std::string save() const;
  std::string restore() const;

 private:
  std::string node(std::size_t end) const;
  std::string ends(const char* verb) const;
  std::string element(bool with_properties = false) const;
  std::string assignments() const;

  const ServerMapping& mapping_;
  std::string id_;
};

}  // namespace edgemill::neo4j
