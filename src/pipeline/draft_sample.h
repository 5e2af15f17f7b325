// The first rows of a source, and what they say about its columns.
#pragma once

#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/source.h"
#include "pipeline/draft_names.h"
#include "pipeline/draft_sources.h"

namespace edgemill::draft {

struct Column : SourceColumn {
  Words words;
  // These are filled for a column whose type could be an id's.
  std::vector<std::string> cells;  // one for each row, and empty for null
  std::unordered_set<std::string> values;
  std::unordered_set<std::string> shapes;  // AC17 has the shape a9
  std::size_t filled = 0;
  bool could_be_id = false;
  bool is_integer = true;  // every value is an int64, written as we would write it

  bool is_unique() const { return could_be_id && values.size() == cells.size(); }
};

struct Sample : FoundSource {
  std::vector<Column> columns;
  std::size_t rows = 0;
  double coverage = 1;  // the share of the source that was sampled, roughly
};

// Also adds to the source's spelling whatever the rows call for beyond doubt.
Sample sample_source(FoundSource source,
                     const std::function<std::unique_ptr<Source>(const SourceSpec&)>& open);

}  // namespace edgemill::draft
