#pragma once

#include <string>
#include <vector>

#include "edgemill/job.h"

namespace edgemill::pipeline {

// A job's vertex or edge mapping, seen alike. It points into the job.
struct JobMapping {
  std::string name;
  std::string label;
  const MappingSpec* spec = nullptr;
  const EdgeMapping* edge = nullptr;   // null for vertices
  const SourceSpec* source = nullptr;  // null if the job has no such source
  std::vector<const VertexRef*> ends;

  // Whether reading a row twice would count it twice.
  bool accumulates() const;
  // Changes whenever an edit to the job would give other elements from the same input.
  std::string definition() const;
};

// In the order in which they run: vertices first.
std::vector<JobMapping> list_mappings(const Job& job);

}  // namespace edgemill::pipeline
