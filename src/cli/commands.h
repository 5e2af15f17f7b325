// Each command takes its parsed arguments and returns its exit status, or throws an Error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "edgemill/datax.h"
#include "edgemill/draft.h"
#include "edgemill/output.h"
#include "edgemill/records.h"
#include "edgemill/run.h"
#include "edgemill/schema.h"
#include "server/server.h"

namespace edgemill::cli {

enum class Exit { done = 0, failed = 1, wrong_usage = 2, rejected_rows = 3 };

struct InitArguments {
  std::vector<std::string> sources;
  std::string job = "job.yaml";
  std::string schema;
  DraftOptions options;
  bool force = false;
};

struct JobArguments {
  std::string file;
  std::optional<std::string> into;
  std::vector<std::string> variables;  // NAME=VALUE
  bool follow = false;
};

struct LoadArguments {
  int threads = 0;
  std::optional<std::string> memory;
  std::string state;
  bool reload = false;
  bool retry_rejects = false;
  bool allow_deletes = false;
  bool mpi = false;
  bool json = false;
};

struct DataxArguments {
  std::string file;
  std::vector<std::string> parameters;
  std::string into;
  bool emits_job = false;
};

struct GraphArguments {
  std::string folder;
  std::optional<std::int64_t> version;
};

// One of the two is set, unless the format holds a whole graph.
struct ExportArguments {
  std::optional<std::string> vertices;
  std::optional<std::string> edges;
};

struct ResultArguments {
  std::string name;
  bool changes = false;
  bool follow = false;
  std::optional<std::int64_t> top;
};

struct RunArguments {
  std::string algorithm;
  RunOptions options;
  std::vector<std::string> parameters;  // NAME=VALUE
  std::optional<std::string> requests;
  bool timing = false;
  bool mpi = false;
};

struct SqlArguments {
  std::optional<std::string> query;
  std::string catalog;
  bool keeps_filters = false;
};

struct RecordArguments {
  std::vector<std::string> words;  // seeds or keys
  std::string url;
  std::string conf;
  std::vector<std::string> properties;  // NAME=VALUE
  std::string schema;
  std::string mapping;
  std::string table;
  std::string crawl_id;
  std::string filter;
  bool overwrites = false;
  RecordQuery query;
};

// Says so if some ranks will have no shard, and so no work.
void warn_of_idle_ranks(const Ranks& ranks, int shards);

// Says so if they went to a file.
void write_rows(const Table& table, const OutputOptions& output);

// The NAME=VALUE arguments of an option.
std::map<std::string, std::string> read_assignments(const std::vector<std::string>& arguments,
                                                    const std::string& option);

// Reads the arguments, and runs the command that they name.
Exit run_command_line(int count, const char* const* words);

// A command, or with no name the program, as completion sees it.
struct CommandWords {
  std::string name;
  std::vector<std::string> options;
  std::vector<std::string> words;  // that may come right after it
};

Exit completions_command(const std::string& shell, const std::vector<CommandWords>& commands);

Exit init_command(const InitArguments& arguments);
Exit check_command(const JobArguments& job);
Exit load_command(const JobArguments& job, const LoadArguments& arguments);

Exit datax_command(const DataxArguments& arguments, const LoadArguments& load);

Exit serve_command(server::ServerOptions options, const JobArguments& job);

Exit loader_command(std::vector<std::string> arguments);

Exit sql_command(const SqlArguments& arguments, const GraphArguments& graph, const JobArguments& job,
                 const OutputOptions& output);

Exit inject_command(const RecordArguments& arguments, bool json);
Exit get_records_command(const RecordArguments& arguments, const OutputOptions& output);
Exit scan_records_command(const RecordArguments& arguments, OutputOptions output);

Exit scan_command(const std::string& target, std::int64_t sample, const OutputOptions& output);
Exit info_command(const GraphArguments& graph, bool json);
Exit verify_command(const GraphArguments& graph);
Exit export_command(const GraphArguments& graph, const ExportArguments& arguments, OutputOptions output);
Exit rejects_command(const GraphArguments& graph, OutputOptions output);
Exit history_command(const GraphArguments& graph, OutputOptions output);
Exit compact_command(const GraphArguments& graph, const std::optional<std::string>& keep);
Exit result_command(const GraphArguments& graph, const ResultArguments& arguments, OutputOptions output);
Exit run_command(const GraphArguments& graph, RunArguments arguments, OutputOptions output);

}  // namespace edgemill::cli
