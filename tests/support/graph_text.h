// Graphs and tables as text, to compare.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <arrow/record_batch.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "edgemill/graph.h"

namespace edgemill::test {

using Cells = std::vector<std::string>;
using Lines = std::vector<std::string>;

// Null is an empty cell.
inline std::vector<Cells> cells_of(const Table& table) {
  std::vector<Cells> rows;
  while (const auto batch = require(table->Next())) {
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      Cells& cells = rows.emplace_back();
      for (const auto& column : batch->columns()) append_text(cells.emplace_back(), *column, row);
    }
  }
  return rows;
}

inline std::string joined(const Cells& cells) {
  std::string line;
  for (const std::string& cell : cells) line += (&cell == cells.data() ? "" : "|") + cell;
  return line;
}

inline Lines lines_of(const Table& table) {
  Lines lines;
  for (const Cells& cells : cells_of(table)) lines.push_back(joined(cells));
  return lines;
}

template <class Items>
Items sorted(Items items) {
  std::ranges::sort(items);
  return items;
}

// Every vertex and edge, each after its label, in the order of the export.
inline Lines elements_of(const Graph& graph) {
  Lines lines;
  const auto add = [&](const std::string& label, const Table& table) {
    for (const std::string& line : lines_of(table)) lines.push_back(joined({label, line}));
  };
  const GraphInfo info = graph.info();
  for (const auto& label : info.vertices) add(label.name, graph.vertices(label.name));
  for (const auto& label : info.edges) add(label.name, graph.edges(label.name));
  return lines;
}

// What the action throws, which must be of that type.
template <class Thrown, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Thrown& error) {
    std::string message;
    for (const Problem& problem : error.problems()) message += to_string(problem) + '\n';
    return message;
  }
  return "nothing was thrown";
}

}  // namespace edgemill::test
