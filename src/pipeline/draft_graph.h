// Which sampled tables are vertices, which are edges, and what their columns refer to.
#pragma once

#include <string>
#include <vector>

#include "pipeline/draft_sample.h"

namespace edgemill::draft {

// A vertex label, and the columns of one table that hold its id.
struct Reference {
  std::string label;
  std::vector<const Column*> id;
};

struct DraftMapping {
  const Sample* sample = nullptr;
  std::string label;
  std::vector<Reference> references;  // a vertex's own id, or an edge's from and to
  std::vector<const Column*> properties;
  bool is_foreign_key = false;  // an edge that a column of a vertex table stands for
  std::string reason;
  std::vector<std::string> doubts;
};

struct DraftGraph {
  std::vector<DraftMapping> vertices;
  std::vector<DraftMapping> edges;
};

// The result points into the samples, whose columns are named here if they have no header.
DraftGraph draft_graph(std::vector<Sample>& samples);

}  // namespace edgemill::draft
