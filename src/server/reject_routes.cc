// Rejected rows: a page of them, or all as a file.
#include <algorithm>
#include <utility>

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>
#include <arrow/util/iterator.h>

#include "core/arrow_status.h"
#include "core/threads.h"
#include "edgemill/output.h"
#include "server/json_values.h"
#include "server/word_search.h"

namespace edgemill::server {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

// A path may have come from the environment.
Batch scrubbed(const Batch& batch, const Workspace& workspace) {
  const int index = batch->schema()->GetFieldIndex("path");
  arrow::StringBuilder paths;
  for (std::int64_t row = 0; row < batch->num_rows(); ++row)
    require(paths.Append(workspace.scrub(cell_text(*batch->column(index), row))));
  return require(batch->SetColumn(index, batch->schema()->field(index), require(paths.Finish())));
}

// Those that the request chooses. `counts` gets the number that each mapping has in all.
Table chosen_rejects(const Workspace& workspace, const Request& request,
                     std::map<std::string, std::int64_t>& counts) {
  const Table all = open_graph(workspace, request).rejects();
  const auto search = std::make_shared<WordSearch>(request.optional_text("q").value_or(""));
  auto next = [&, all, search, wanted = request.optional_text("mapping")]() -> arrow::Result<Batch> {
    throw_if_stopped(request.stop);
    Batch batch = require(all->Next());
    if (!batch) return batch;
    batch = scrubbed(batch, workspace);
    const auto mappings = batch->GetColumnByName("mapping");
    arrow::BooleanBuilder keeps;
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      const std::string mapping = cell_text(*mappings, row);
      ++counts[mapping];
      require(keeps.Append(wanted.value_or(mapping) == mapping && search->matches(*batch, row)));
    }
    return require(arrow::compute::Filter(batch, require(keeps.Finish()))).record_batch();
  };
  return require(
      arrow::RecordBatchReader::MakeFromIterator(arrow::MakeFunctionIterator(next), all->schema()));
}

Json page_of_rejects(const Workspace& workspace, const Request& request) {
  const std::int64_t offset = request.count("offset", INT32_MAX).value_or(0);
  const std::int64_t end = offset + request.count("limit", 1000).value_or(100);
  std::map<std::string, std::int64_t> counts;
  const Table rejects = chosen_rejects(workspace, request, counts);
  Json table = table_json(*rejects->schema());
  std::int64_t total = 0;
  while (const Batch batch = require(rejects->Next())) {
    for (std::int64_t row = std::max<std::int64_t>(offset - total, 0);
         row < std::min(end - total, batch->num_rows()); ++row)
      add_row(table, *batch, row);
    total += batch->num_rows();
  }
  table["has_more"] = total > end;
  return {{"total", total}, {"mappings", counts}, {"table", table}};
}

}  // namespace

void add_reject_routes(Routes& routes, Workspace& workspace) {
  routes.json["GET /api/graph/rejects"] = [&](const Request& request) {
    return page_of_rejects(workspace, request);
  };
  routes.downloads["GET /api/graph/rejects.csv"] = [&](const Request& request, const std::string& file) {
    std::map<std::string, std::int64_t> counts;
    write_table(chosen_rejects(workspace, request, counts),
                {.file = file, .format = "csv", .stop = request.stop, .guard_formulas = true});
  };
}

}  // namespace edgemill::server
