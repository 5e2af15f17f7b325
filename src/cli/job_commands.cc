// init, check and load.
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>
#include <utility>

#include <arrow/record_batch.h>
#include <fmt/format.h>

#include "api/json_report.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/load_messages.h"
#include "cli/progress_display.h"
#include "core/byte_size.h"
#include "edgemill/draft.h"
#include "edgemill/load.h"
#include "edgemill/ranks.h"

namespace edgemill::cli {
namespace {

namespace fs = std::filesystem;

Job job_from(const JobArguments& arguments) {
  const Variables variables = read_assignments(arguments.variables, "--set");
  if (arguments.into == "")
    throw UsageError(Problem{.what = "--into is empty", .fix = "give the graph's folder, or a server's URL"});
  Job job = read_job(arguments.file, variables);
  if (arguments.into) {
    const bool needs_no_base = job.folder == "." || arguments.into->find("://") != std::string::npos;
    job.into = needs_no_base ? *arguments.into : fs::absolute(*arguments.into).string();
  }
  return job;
}

LoadReport load_with_progress(const Job& job, LoadOptions options, std::int64_t& versions) {
  ProgressDisplay display;
  options.on_progress = [&](const Progress& progress) { display.update(progress); };
  options.on_version = [&](const LoadReport&, const Graph&) { ++versions; };
  return load(job, options);
}

// Says what each version did as it is committed.
LoadReport load_following(const Job& job, LoadOptions options, std::int64_t& versions) {
  std::ptrdiff_t told = 0;
  const auto tell_new_notes = [&](const std::vector<std::string>& notes) {
    tell_notes({notes.begin() + std::exchange(told, std::ssize(notes)), notes.end()});
  };
  options.on_version = [&](const LoadReport& version, const Graph&) {
    ++versions;
    tell_new_notes(version.notes);
    tell_version(version);
  };
  LoadReport report = load(job, options);
  tell_new_notes(report.notes);
  return report;
}

Exit load_and_tell(const JobArguments& job_arguments, const LoadArguments& arguments, LoadOptions options) {
  if (arguments.memory) options.memory = parse_size(*arguments.memory);
  const Job job = job_from(job_arguments);
  if (options.ranks != nullptr && options.ranks->rank() != 0) {
    load(job, options);
    return Exit::done;
  }
  std::int64_t versions = 0;
  const LoadReport report = (options.follow ? load_following : load_with_progress)(job, options, versions);
  if (!options.follow) {
    tell_notes(report.notes);
    tell_rejects(report);
  }
  if (options.ranks != nullptr && versions > 0)
    warn_of_idle_ranks(*options.ranks, Graph(report.folder).info().shards);
  tell_summary(job, report, versions);
  if (arguments.json) print(to_json(report));
  return report.counts.rejected > 0 ? Exit::rejected_rows : Exit::done;
}

}  // namespace

std::map<std::string, std::string> read_assignments(const std::vector<std::string>& arguments,
                                                    const std::string& option) {
  std::map<std::string, std::string> values;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError(Problem{.what = option + " needs a name and a value",
                               .fix = "write it as " + option + " NAME=VALUE"});
    }
    values[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
  return values;
}

Exit init_command(const InitArguments& arguments) {
  const bool prints = arguments.job == "-";
  const auto refuse_existing = [&](const fs::path& file) {
    std::error_code ignored;
    if (prints || arguments.force || !fs::is_regular_file(file, ignored)) return;
    throw UsageError(
        Problem{.file = file,
                .what = "the file exists",
                .fix = fmt::format("name {} with -o, or add --force to replace it",
                                   file == arguments.job ? "another" : "a job in another folder")});
  };
  refuse_existing(arguments.job);
  if (arguments.sources.empty() && arguments.schema.empty())
    throw UsageError(Problem{.what = "SOURCE is required", .fix = "see `edgemill init --help`"});
  const std::string job = prints ? InitArguments().job : arguments.job;
  const JobDraft draft = arguments.schema.empty()
                             ? draft_job(arguments.sources, job, arguments.options)
                             : draft_job(read_schema(arguments.schema), arguments.sources, job);
  if (prints && !draft.files.empty())
    throw UsageError(Problem{.what = "a job for Redis comes with a catalog, so it cannot be printed",
                             .fix = "give -o a file's name"});
  for (const auto& [file, text] : draft.files) refuse_existing(file);
  for (const auto& [file, text] : draft.files) {
    if (file.has_parent_path()) fs::create_directories(file.parent_path());
    write_text(text, file);
    tell("Wrote " + shown(file.string()));
  }
  print_or_write(draft.yaml, arguments.job);
  tell_notes(draft.notes);
  if (prints) return Exit::done;
  tell(fmt::format("Wrote {}:", shown(arguments.job)));
  for (const std::string& mapping : draft.mappings) tell("  " + shown(mapping));
  tell(fmt::format("Read it through, then:\n  edgemill check {0}\n  edgemill load {0}",
                   shell_word(arguments.job)));
  return Exit::done;
}

Exit check_command(const JobArguments& job) {
  const CheckReport report = check(job_from(job), 5, job.follow);
  tell_notes(report.notes);
  bool has_rejects = false;
  for (const MappingPreview& mapping : report.mappings) {
    print(shown(mapping.name));
    write_table(arrow::RecordBatchReader::Make({mapping.rows}).ValueOrDie(), {.format = "table"});
    print("");
    for (const Problem& reject : mapping.rejects) tell("would reject: " + to_string(reject));
    has_rejects = has_rejects || !mapping.rejects.empty();
  }
  tell(fmt::format("{} has no mistakes{}.", shown(job.file),
                   has_rejects ? ", but some rows would be rejected" : ""));
  return Exit::done;
}

Exit load_command(const JobArguments& job_arguments, const LoadArguments& arguments) {
  // A log reader that goes away must not end the load.
  std::signal(SIGPIPE, SIG_IGN);
  LoadOptions options{.threads = arguments.threads,
                      .reload = arguments.reload,
                      .retry_rejects = arguments.retry_rejects,
                      .allow_deletes = arguments.allow_deletes,
                      .follow = job_arguments.follow,
                      .state = arguments.state,
                      .stop = stop_on_interrupt()};
  if (!arguments.mpi) return load_and_tell(job_arguments, arguments, options);
  Exit status = Exit::done;
  with_mpi([&](Ranks& ranks) {
    options.ranks = &ranks;
    status = load_and_tell(job_arguments, arguments, options);
  });
  return status;
}

}  // namespace edgemill::cli
