#include "pipeline/load.h"

#include "core/memory_file_system.h"
#include "edgemill/ranks.h"
#include "pipeline/edits.h"
#include "standing/helpers.h"
#include "store/catalog.h"
#include "store/store_target.h"

namespace edgemill {
namespace {

store::Folder folder_in_memory() {
  const auto files = make_memory_file_system();
  return {files.get(), "/graph", files};
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  for (const auto count : {&Counts::read, &Counts::loaded, &Counts::rejected, &Counts::skipped,
                           &Counts::created, &Counts::updated, &Counts::deleted}) {
    this->*count += other.*count;
  }
  return *this;
}

LoadReport load(const Job& job, const LoadOptions& options) {
  if (options.ranks == nullptr) return pipeline::run_load(job, options, local_file_system());
  if (options.ranks->rank() != 0) {
    standing::help(job, options);
    return {};
  }
  LoadReport report = pipeline::run_load(job, options, local_file_system());
  // After an interruption they may be in the middle of a traversal, and end when this rank does.
  if (!options.stop.stop_requested()) standing::dismiss_helpers(*options.ranks);
  return report;
}

Graph load_in_memory(const Job& job, const LoadOptions& options) {
  const store::Folder folder = folder_in_memory();
  Job redirected = job;
  redirected.into = folder.path;
  LoadOptions alone = options;
  alone.ranks = nullptr;
  pipeline::run_load(redirected, alone, *folder.files);
  return Graph(store::Catalog(folder).read_snapshot({}));
}

Graph load_in_memory(const GraphEdits& edits) {
  const auto target = store::open_store_target(folder_in_memory(), store::WriteOptions{LoadOptions().memory});
  const auto transaction = target->begin({}, std::nullopt);
  const ElementCounts counts = pipeline::apply_edits(*transaction, "edits", edits);
  transaction->commit({.created = counts.created, .updated = counts.updated, .deleted = counts.deleted});
  return target->graph();
}

CheckReport check(const Job& job, int preview_rows, bool follow) {
  return pipeline::run_check(job, preview_rows, follow);
}

}  // namespace edgemill
