// Running the files of HugeGraph-Loader; docs/hugegraph-loader.md lists what is understood.
#pragma once

#include "edgemill/load.h"

namespace edgemill {

// The original's flags, with their values, and `--into TARGET`.
using LoaderArguments = std::vector<std::string>;

struct LoaderElements {
  std::int64_t parsed = 0;
  std::int64_t parse_failures = 0;
  std::int64_t inserted = 0;
  std::int64_t insert_failures = 0;
  std::int64_t inserted_before = 0;  // by the run that an incremental one follows
  double seconds = 0;
};

// What the original's summary counts.
struct LoaderReport {
  LoadReport load;
  std::string mode;  // NORMAL, INCREMENTAL or FAILURE
  bool prints_progress = true;
  std::int64_t read = 0;
  std::int64_t read_failures = 0;
  LoaderElements vertices;
  LoaderElements edges;
  std::filesystem::path failure_data;  // the folder of failed rows, if any were written
  std::optional<Problem> stop;         // why the run counts as failed
};

// The equivalent job, with variables in place of passwords. Both throw UsageError for what has no equivalent.
std::string translate_hugegraph_loader(const LoaderArguments& arguments);
LoaderReport run_hugegraph_loader(const LoaderArguments& arguments, LoadOptions loading = {});

}  // namespace edgemill
