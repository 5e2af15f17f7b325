#include "traversal/edge_filter.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/names.h"
#include "core/threads.h"
#include "rules/program.h"
#include "store/column.h"
#include "traversal/links.h"

namespace edgemill::traversal {
namespace {

constexpr const char* label_column = "_label";

// A property that only other labels have is null.
rules::Program compile(const Schema& schema, const EdgeLabel& label, const RunOptions& options) {
  rules::Record record{{{label_column, arrow::utf8()}}};
  for (const auto& [name, type] : label.properties) record.columns.push_back({name, type});
  for (const EdgeLabel& other : schema.edges) {
    for (const auto& [name, type] : other.properties) {
      if (EdgeChoice{options.edges}.has(other.name) && find_named(record.columns, name) == nullptr)
        record.columns.push_back({name, type});
    }
  }
  const Rule rule{options.where.value_or("")};
  rules::Program program({&rule, 1}, record, rules::Purpose::filter);
  if (program.mistakes().empty()) return program;
  std::vector<Problem> mistakes = program.mistakes();
  for (Problem& mistake : mistakes) mistake.file = "--where";
  throw UsageError(std::move(mistakes));
}

void add_failing(const store::Snapshot& snapshot, const EdgeLabel& label, const RunOptions& options,
                 Bitmap& failing) {
  constexpr std::size_t edges_at_a_time = 16 << 10;
  const rules::Program program = compile(snapshot.schema(), label, options);
  const auto parts = snapshot.parts(store::PartKind::edge_rows, label.name);
  const Bitmap edges = snapshot.edges(label.name);
  parallel_ranges(edges.size(), edges_at_a_time, [&](std::size_t begin, std::size_t end) {
    throw_if_stopped(options.stop);
    std::vector<std::uint64_t> numbers;
    for (std::uint64_t edge = edges.next(begin, end); edge < end; edge = edges.next(edge + 1, end))
      numbers.push_back(edge);
    if (numbers.empty()) return;
    arrow::ArrayVector columns;
    for (const auto& [name, type] : program.reads()) {
      columns.push_back(name == label_column ? require(arrow::MakeArrayFromScalar(
                                                   arrow::StringScalar(label.name), std::ssize(numbers)))
                                             : store::Column(parts, name, type).take(numbers));
    }
    const rules::Outcome outcome = program.run(columns, std::vector<std::uint8_t>(numbers.size(), 1));
    for (const std::int64_t row : outcome.skipped) failing.add(numbers[row]);
    if (outcome.faults.empty()) return;
    const RowFault& fault = outcome.faults[0];
    const auto end_name = [&](const char* column) {
      return quote(
          store::VertexIds(snapshot).name(store::Column(parts, column).find(numbers[fault.row]).vertex()));
    };
    throw DataError(
        Problem{.what = fmt::format("--where fails for the edge from {} to {}: {}",
                                    end_name(store::from_column), end_name(store::to_column), fault.what),
                .fix = fault.fix});
  });
}

}  // namespace

void check_edge_filter(const Schema& schema, const RunOptions& options) {
  for (const EdgeLabel& label : schema.edges) {
    if (options.where && EdgeChoice{options.edges}.has(label.name)) compile(schema, label, options);
  }
}

std::shared_ptr<const store::Snapshot> filter_edges(const std::shared_ptr<const store::Snapshot>& snapshot,
                                                    const RunOptions& options) {
  if (!options.where) return snapshot;
  Bitmap failing(snapshot->manifest().next_edge);
  for (const EdgeLabel& label : snapshot->schema().edges) {
    if (EdgeChoice{options.edges}.has(label.name)) add_failing(*snapshot, label, options, failing);
  }
  const auto filtered = std::make_shared<store::Snapshot>(*snapshot);
  filtered->hide_edges(failing);
  return filtered;
}

}  // namespace edgemill::traversal
