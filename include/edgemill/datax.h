// Running the job files of Alibaba's DataX; docs/datax.md lists what is understood.
#pragma once

#include "edgemill/load.h"

namespace edgemill {

struct DataxOptions {
  std::string parameters;  // as DataX's -p takes them: "-Dname=value -Dother=value"
  std::string into;        // in place of the writer's database or file
};

// What DataX's closing statistics count.
struct DataxReport {
  LoadReport load;         // its folder is empty unless it keeps rejected rows
  std::int64_t total = 0;  // without the filtered records
  std::int64_t errors = 0;
  bool has_transformers = false;
  std::int64_t transformed = 0;  // with the filtered records
  std::int64_t transformer_errors = 0;
  std::int64_t filtered = 0;
};

// The equivalent job, with variables in place of passwords. Both throw UsageError for what has no equivalent.
std::string translate_datax(const std::filesystem::path& file, const DataxOptions& options = {});
// Reads everything, on every run. With no `loading.state`, rejected rows are kept in a new temporary folder.
DataxReport run_datax(const std::filesystem::path& file, const DataxOptions& options = {},
                      LoadOptions loading = {});

}  // namespace edgemill
