// Schema resolution, as a rewriting of bytes, so that whatever reads a value deals with one schema.
#pragma once

#include <map>

#include "formats/avro_binary.h"

namespace edgemill::avro {

// The value is sound, but the reader's schema has no place for it.
class Unresolved : public DataError {
 public:
  using DataError::DataError;
};

// The schemas must outlive it. Use it from one thread at a time.
class Resolver {
 public:
  // Reads one value of the writer's type, and appends it as the reader's.
  void rewrite(const Node& writer, const Node& reader, Input& input, std::string& out, int depth = 0);

 private:
  void rewrite_record(const Node& writer, const Node& reader, Input& input, std::string& out, int depth);
  const std::vector<int>& places(const Node& writer, const Node& reader);

  // For each of the writer's fields, its place among the reader's, or -1.
  std::map<std::pair<const Node*, const Node*>, std::vector<int>> places_;
};

}  // namespace edgemill::avro
