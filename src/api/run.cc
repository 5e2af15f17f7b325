#include "edgemill/run.h"

#include <arrow/api.h>

#include "algorithms/algorithms.h"
#include "core/arrow_status.h"
#include "core/stopwatch.h"
#include "core/threads.h"
#include "store/tables.h"
#include "traversal/edge_filter.h"
#include "traversal/program_run.h"
#include "traversal/response_builder.h"
#include "traversal/row_choice.h"

namespace edgemill {
namespace {

// The time that reading it takes counts as computing.
Table timed(const Table& table, const std::shared_ptr<RunTiming>& timing) {
  return store::make_table(table->schema()->fields(), [table, timing] {
    const Stopwatch watch(timing->compute_seconds);
    const auto batch = require(table->Next());
    return batch ? batch->columns() : arrow::ArrayVector();
  });
}

Graph filtered(const Graph& graph, const RunOptions& options) {
  if (!options.where) return graph;
  return Graph(
      with_threads(options.threads, [&] { return traversal::filter_edges(graph.snapshot(), options); }));
}

Table choose_rows(Table table, const RunOptions& options) {
  if (options.top) table = traversal::top_rows(table, *options.top);
  return options.limit ? traversal::first_rows(table, *options.limit) : table;
}

// The other ranks do their part, and have no rows.
Table on_first_rank(const Table& table, const RunOptions& options) {
  if (options.ranks == nullptr || options.ranks->rank() == 0) return table;
  return store::make_table(table->schema()->fields(), [table] {
    while (require(table->Next())) continue;
    return arrow::ArrayVector();
  });
}

// A program's responses, from one iteration after another.
class Responses {
 public:
  Responses(const std::shared_ptr<Traversal>& program, const Graph& graph, const RunOptions& options,
            std::shared_ptr<RunTiming> timing)
      : program_(program),
        graph_(graph),
        threads_(options.threads),
        team_(traversal::team_for(*graph.snapshot(), options)),
        wanted_(options.top ? INT64_MAX : options.limit.value_or(INT64_MAX)),
        timing_(std::move(timing)),
        run_(*program, graph_, options, std::nullopt),
        builder_(*graph.snapshot(), program->columns()),
        vertices_(*graph.snapshot()) {}

  arrow::FieldVector fields() const {
    arrow::FieldVector fields = vertices_.fields();
    fields.insert(fields.end(), builder_.fields().begin(), builder_.fields().end());
    return fields;
  }

  arrow::ArrayVector next() {
    constexpr std::size_t batch_rows = 16 << 10;
    while (given_ == taken_.vertices.size()) {
      if (!goes_on_) return {};
      const Stopwatch watch(timing_->compute_seconds);
      goes_on_ = with_threads(threads_, [&] { return run_.step(&builder_); });
      if (!goes_on_) program_->close();
      taken_ = builder_.take();
      wanted_ -= std::ssize(taken_.vertices);
      goes_on_ = goes_on_ && team_.from(0, wanted_ > 0);
      given_ = 0;
    }
    const std::size_t count = std::min(batch_rows, taken_.vertices.size() - given_);
    for (const auto vertex : std::span(taken_.vertices).subspan(given_, count)) vertices_.append(vertex);
    arrow::ArrayVector columns = vertices_.finish();
    for (const auto& column : taken_.columns) columns.push_back(column->Slice(given_, count));
    given_ += count;
    return columns;
  }

 private:
  std::shared_ptr<Traversal> program_;
  Graph graph_;
  int threads_;
  traversal::Team team_;
  std::int64_t wanted_;  // how many more rows will be read, which only the first rank knows
  std::shared_ptr<RunTiming> timing_;
  traversal::ProgramRun run_;
  traversal::ResponseBuilder builder_;
  traversal::VertexColumns vertices_;
  traversal::ResponseBuilder::Responses taken_;
  std::size_t given_ = 0;
  bool goes_on_ = true;
};

}  // namespace

RunResult run(const std::string& name, const Graph& graph, const RunOptions& options) {
  if (traversal::names_library(name)) return run(traversal::load_program(name), graph, options);
  const algorithms::Algorithm& algorithm = algorithms::find_algorithm(name);
  algorithms::check_options(&algorithm, options, &graph.snapshot()->schema());
  const auto timing = std::make_shared<RunTiming>();
  const Clock::time_point start = Clock::now();
  algorithms::Task task(filtered(Graph(traversal::own_shards(graph.snapshot(), options)), options).snapshot(),
                        options);
  const Table rows = with_threads(options.threads, [&] {
    task.find_ends(false);
    if (algorithm.rows != nullptr) return timed(algorithm.rows(task), timing);
    auto [values, listed] = algorithm.per_vertex(task);
    if (!task.team.is_first()) listed = Bitmap();
    return traversal::vertex_value_table(task.snapshot,
                                         listed ? std::move(*listed) : task.snapshot->vertices(),
                                         algorithm.kind, std::move(values));
  });
  *timing = {task.open_seconds, seconds_since(start) - task.open_seconds};
  return {on_first_rank(choose_rows(rows, options), options), timing};
}

RunResult run(const std::shared_ptr<Traversal>& traversal, const Graph& graph, const RunOptions& options) {
  algorithms::check_options(nullptr, options, &graph.snapshot()->schema());
  const auto timing = std::make_shared<RunTiming>();
  const Stopwatch watch(timing->open_seconds);
  const auto responses = with_threads(options.threads, [&] {
    return std::make_shared<Responses>(traversal, filtered(graph, options), options, timing);
  });
  return {
      choose_rows(store::make_table(responses->fields(), [responses] { return responses->next(); }), options),
      timing};
}

Table top_rows(const Table& table, std::int64_t count) { return traversal::top_rows(table, count); }

void detail::drive(Traversal& traversal, const Graph& graph, const RunOptions& options) {
  algorithms::check_options(nullptr, options, &graph.snapshot()->schema());
  with_threads(options.threads, [&] {
    const Graph visible = filtered(graph, options);
    traversal::ProgramRun run(traversal, visible, options, std::nullopt);
    while (run.step(nullptr)) continue;
  });
  traversal.close();
}

}  // namespace edgemill
