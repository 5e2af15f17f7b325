#pragma once

#include <string>
#include <vector>

#include "edgemill/job.h"

namespace edgemill::pipeline {

// A job's vertex, edge or table mapping, seen alike. It points into the job.
struct JobMapping {
  std::string name;
  std::string label;
  const MappingSpec* spec = nullptr;
  const EdgeMapping* edge = nullptr;   // null for vertices
  const SourceSpec* source = nullptr;  // null if the job has no such source
  std::vector<const VertexRef*> ends;
  const TableMapping* table = nullptr;

  // Whether a row that is read again makes a second edge or table row.
  bool doubles_rows() const;
  // Whether reading a row twice would count it twice.
  bool accumulates() const;
  // Changes whenever an edit to the job would give other elements from the same input.
  std::string definition() const;
};

// In the order in which they run: vertices, tables, edges.
std::vector<JobMapping> list_mappings(const Job& job);

}  // namespace edgemill::pipeline
