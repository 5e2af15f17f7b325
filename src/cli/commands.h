// Each command takes its parsed arguments and returns its exit status, or throws an Error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "edgemill/draft.h"
#include "edgemill/output.h"
#include "edgemill/run.h"

namespace edgemill::cli {

enum class Exit { done = 0, failed = 1, wrong_usage = 2, rejected_rows = 3 };

struct InitArguments {
  std::vector<std::string> sources;
  std::string job = "job.yaml";
  DraftOptions options;
  bool force = false;
};

struct JobArguments {
  std::string file;
  std::optional<std::string> into;
  std::vector<std::string> variables;  // NAME=VALUE
};

struct LoadArguments {
  int threads = 0;
  std::optional<std::string> memory;
  bool reload = false;
  bool json = false;
};

struct GraphArguments {
  std::string folder;
  std::optional<std::int64_t> version;
};

// One of the two is set.
struct ExportArguments {
  std::optional<std::string> vertices;
  std::optional<std::string> edges;
};

struct RunArguments {
  std::string algorithm;
  RunOptions options;
  bool timing = false;
};

Exit init_command(const InitArguments& arguments);
Exit check_command(const JobArguments& job);
Exit load_command(const JobArguments& job, const LoadArguments& arguments);

Exit info_command(const GraphArguments& graph, bool json);
Exit verify_command(const GraphArguments& graph);
Exit export_command(const GraphArguments& graph, const ExportArguments& arguments, OutputOptions output);
Exit rejects_command(const GraphArguments& graph, OutputOptions output);
Exit run_command(const GraphArguments& graph, RunArguments arguments, OutputOptions output);

}  // namespace edgemill::cli
