// `sql`: statements from an argument, from standard input, or from a prompt.
#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <utility>

#include <editline/readline.h>
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/load_messages.h"
#include "core/library_folder.h"
#include "edgemill/sql.h"

namespace edgemill::cli {
namespace {

namespace fs = std::filesystem;

void show(const SqlResult& result, const OutputOptions& output) {
  if (result.rows) write_rows(result.rows, output);
  tell_notes(result.notes);
}

void run_script(SqlSession& session, std::string text, OutputOptions output) {
  output.stop = stop_on_interrupt();
  std::vector<std::string> statements = take_statements(text);
  if (!text.empty()) statements.push_back(text);
  if (statements.empty())
    throw UsageError(Problem{.what = "there is no statement", .fix = "try SHOW TABLES"});
  bool has_written = false;
  for (const std::string& statement : statements) {
    const SqlResult result = session.run(statement, output.stop);
    if (result.rows && std::exchange(has_written, true) && !is_standard_output(output.file))
      throw DataError(Problem{.what = "a second statement gives rows, and -o holds those of the first",
                              .fix = "run each by itself"});
    show(result, output);
  }
}

class Prompt {
 public:
  Prompt() {
    std::setlocale(LC_CTYPE, "");
    if (const char* home = std::getenv("HOME")) history_ = fs::path(home) / ".edgemill_history";
    // An installation has its own descriptions of terminals, since its curses cannot read the system's.
    setenv("TERMINFO_DIRS", (library_folder(take_statements) / "terminfo").c_str(), 0);
    using_history();
    stifle_history(1000);
    read_history(history_.c_str());
  }

  // Empty for Ctrl-C, and unset at the end.
  std::optional<std::vector<std::string>> read() {
    std::vector<std::string> statements;
    std::string typed;
    for (std::string text; statements.empty() || !text.empty();) {
      const Interruptible typing;
      const std::unique_ptr<char, decltype(&std::free)> line(readline(text.empty() ? "sql> " : "  -> "),
                                                             std::free);
      if (!line) {
        tell("");
        return Interruptible::was_interrupted() ? std::optional(std::vector<std::string>()) : std::nullopt;
      }
      if (text.empty() && is_farewell(line.get())) return std::nullopt;
      typed += fmt::format("{}{}", typed.empty() ? "" : "\n", line.get());
      text += fmt::format("{}\n", line.get());
      for (std::string& statement : take_statements(text)) statements.push_back(std::move(statement));
    }
    add_history(typed.c_str());
    write_history(history_.c_str());
    return statements;
  }

 private:
  static bool is_farewell(std::string_view line) {
    line = line.substr(0, line.find_last_not_of("; ") + 1);
    return line == "exit" || line == "quit" || line == ".exit" || line == ".quit" || line == "\\q";
  }

  fs::path history_;
};

void run_prompt(SqlSession& session, OutputOptions output) {
  if (!output.file.empty())
    throw UsageError(Problem{.what = "-o needs a query", .fix = "give it as an argument"});
  tell("End a statement with a semicolon. SHOW TABLES; lists the tables, and Ctrl-D leaves.");
  Prompt prompt;
  while (const auto statements = prompt.read()) {
    try {
      const Interruptible running;
      output.stop = running.token();
      for (const std::string& statement : *statements) show(session.run(statement, output.stop), output);
    } catch (const Error& error) {
      for (const Problem& problem : error.problems()) tell("error: " + to_string(problem));
    }
  }
}

}  // namespace

Exit sql_command(const SqlArguments& arguments, const GraphArguments& graph, const JobArguments& job,
                 const OutputOptions& output) {
  SqlOptions options{.catalog = arguments.catalog, .pushes_down = !arguments.keeps_filters};
  if (!graph.folder.empty()) options.graph.emplace(graph.folder, graph.version);
  if (!job.file.empty()) options.job = read_job(job.file, read_assignments(job.variables, "--set"));
  SqlSession session(std::move(options));
  if (arguments.query) {
    run_script(session, *arguments.query, output);
  } else if (isatty(STDIN_FILENO) == 0) {
    run_script(session, {std::istreambuf_iterator<char>(std::cin), {}}, output);
  } else {
    run_prompt(session, output);
  }
  return Exit::done;
}

}  // namespace edgemill::cli
