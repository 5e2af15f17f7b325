// The command line's grammar and help. This is the one file that includes CLI11, which is slow to compile.
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include "api/front_end.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "core/threads.h"
#include "edgemill/version.h"

namespace edgemill::cli {
namespace {

const std::vector<std::string> shells = {"bash", "zsh", "fish"};

CommandWords words_of(const CLI::App& command) {
  CommandWords found{command.get_name()};
  if (found.name == "run") found.words = algorithm_names();
  if (found.name == "completions") found.words = shells;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_group().empty() && !option->get_lnames().empty())
      found.options.push_back("--" + option->get_lnames()[0]);
  }
  for (const CLI::App* inner : command.get_subcommands({})) {
    found.words.push_back(inner->get_name());
    if (command.get_parent() != nullptr)
      std::ranges::copy(words_of(*inner).options, std::back_inserter(found.options));
  }
  return found;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("edgemill ") + version(), "Print the release and exit");
    app_.require_subcommand(0, 1);
    app_.get_formatter()->enable_footer_formatting(false);
    add_job_commands();
    add_graph_commands();
    add_version_commands();
    add_sql_command();
    add_serve_command();
    add_record_commands();
    add_datax_command();
    add_completions_command();
    // Only for the help: run_program() passes its arguments on.
    app_.add_subcommand("hugegraph-loader", "Run the mapping and schema files of HugeGraph-Loader");
    app_.footer(R"(Examples:
  edgemill init accounts.csv transfers.csv -o payments.yaml
  edgemill load payments.yaml
  edgemill run bfs payments.graph --from account:AC17

Exit status: 0 done; 1 failed; 2 wrong command or job; 3 done, with rejected rows.)");
  }

  Exit run(int count, const char* const* words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text);
      print(text.str());
      return Exit::done;
    } catch (const CLI::ParseError& error) {
      throw UsageError(explain(error));
    }
    if (action_) return action_();
    tell(app_.help());
    return Exit::wrong_usage;
  }

 private:
  Problem explain(const CLI::ParseError& error) const {
    const auto chosen = app_.get_subcommands();
    const std::string help =
        chosen.empty() ? "edgemill --help" : "edgemill " + chosen[0]->get_name() + " --help";
    Problem problem{.what = error.what(), .fix = "see `" + help + "`"};
    const auto unknown = app_.remaining(true);
    if (unknown.empty()) return problem;
    const bool is_option = unknown[0].starts_with('-');
    // What follows = may be a password.
    const std::string word = '"' + unknown[0].substr(0, unknown[0].find('=')) + '"';
    problem.what = is_option        ? "there is no option " + word
                   : chosen.empty() ? "there is no command " + word
                                    : "the argument " + word + " is one too many";
    return problem;
  }

  CLI::App& add(const std::string& name, const std::string& summary, const std::string& examples,
                const std::function<Exit()>& action) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.footer("Examples:\n" + examples);
    command.callback([this, action] { action_ = action; });
    return command;
  }

  void add_job_arguments(CLI::App& command) {
    command.add_option("JOB", job_.file, "The job file")->type_name("")->required();
    command.add_option("--into", job_.into, "A graph's folder or a server's URL, in place of the job's own")
        ->type_name("TARGET");
    add_variables(command);
  }

  void add_variables(CLI::App& command) {
    command.add_option("--set", job_.variables, "The value of ${NAME} in the job; may be repeated")
        ->option_text("NAME=VALUE")
        ->allow_extra_args(false);
  }

  void add_graph_argument(CLI::App& command) {
    command.add_option("GRAPH", graph_.folder, "The graph's folder")->type_name("")->required();
  }

  void add_graph_arguments(CLI::App& command) {
    add_graph_argument(command);
    command.add_option("--at", graph_.version, "Read this version, not the latest")->type_name("VERSION");
  }

  void add_output_options(CLI::App& command) {
    command.add_option("-o,--output", output_.file, "Write to this file, which appears once it is complete")
        ->type_name("FILE");
    command
        .add_option(
            "--format", output_.format,
            "table, csv, jsonl, parquet or avro. Default: by the file's name, else table on a terminal and "
            "csv elsewhere")
        ->type_name("FORMAT");
    command.add_flag("--guard-formulas", output_.guard_formulas,
                     "In CSV, put ' before text that a spreadsheet would run as a formula");
  }

  static void add_threads(CLI::App& command, int& threads) {
    command.add_option("--threads", threads, "Default: every core")
        ->option_text("N")
        ->check(CLI::Range(0, max_threads));
  }

  void add_job_commands() {
    CLI::App& init = add("init", "Write a commented job for your files, your database or a graph",
                         "  edgemill init accounts.csv transfers.csv\n"
                         "  edgemill init exports/ 'transfers/*.csv.gz' -o payments.yaml\n"
                         "  edgemill init postgresql://app@localhost/shop --tables 'customer,order*'",
                         [this] { return init_command(init_); });
    init.add_option("SOURCE", init_.sources,
                    "Files, folders or globs; the URL of a database or of Redis; or a graph's folder or URL, "
                    "to copy it")
        ->option_text("...");
    init.add_option("--schema", init_.schema, "Fill the labels of this file, which `scan` writes")
        ->type_name("FILE");
    init.add_option("-o,--output", init_.job, "The job file to write, or - to print it. Default: job.yaml")
        ->type_name("JOB");
    init.add_option("--encoding", init_.options.encoding, "Of text files that are not UTF-8, such as GBK")
        ->type_name("NAME");
    init.add_option("--delimiter", init_.options.delimiter,
                    "Where it is not a comma, semicolon, tab, bar or space")
        ->type_name("TEXT");
    init.add_option("--tables", init_.options.tables, "Of a database; * and ? are wildcards. Default: all")
        ->option_text("NAME,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    init.add_flag("--force", init_.force, "Replace the job file, and for Redis its catalog and descriptions");

    CLI::App& check =
        add("check", "Report every mistake in a job, and preview its rows",
            "  edgemill check job.yaml --set DAY=2024-03-01", [this] { return check_command(job_); });
    add_job_arguments(check);
    check.add_flag("--follow", job_.follow, "As for load: a source may have no input yet");

    CLI::App& load = add("load", "Load what is new or changed, as a version of the graph",
                         "  edgemill load job.yaml\n"
                         "  edgemill load job.yaml --follow\n"
                         "  edgemill load job.yaml --into trial.graph --set DAY=2024-03-01 --json",
                         [this] { return load_command(job_, load_); });
    add_job_arguments(load);
    add_threads(load, load_.threads);
    load.add_option("--memory", load_.memory, "Index builds spill to disk past this, such as 2G")
        ->type_name("SIZE");
    load.add_option("--state", load_.state,
                    "For a job with no graph folder: where positions and rejects go. Default: beside the job")
        ->type_name("FOLDER");
    load.add_flag("--reload", load_.reload, "Remove what this job wrote, and read everything again");
    load.add_flag("--retry-rejects", load_.retry_rejects, "Replay the rejected rows, before any new input");
    load.add_flag("--allow-deletes", load_.allow_deletes,
                  "Let a mirror delete although its source is empty or has an unreadable id");
    load.add_flag("--follow", job_.follow,
                  "Keep loading input as it arrives, until Ctrl-C or the end of a pipe");
    load.add_flag("--mpi", load_.mpi, "Under mpirun or srun: share the standing traversals among the ranks");
    load.add_flag("--json", load_.json, "Print the counts as one JSON object");
  }

  void add_sql_command() {
    CLI::App& sql =
        add("sql", "Query Redis tables, a graph's labels and a job's sources",
            "  edgemill sql 'SELECT city, count(*) FROM person GROUP BY 1' --catalog redis.properties\n"
            "  edgemill sql \"SELECT * FROM transfer WHERE _from = 'AC17'\" --graph payments.graph\n"
            "  edgemill sql --job job.yaml",
            [this] { return sql_command(sql_, graph_, job_, output_); });
    sql.add_option("QUERY", sql_.query,
                   "Also SHOW TABLES, DESCRIBE and EXPLAIN. Default: a prompt, or standard input")
        ->type_name("");
    sql.add_option("--catalog", sql_.catalog, "The properties of a Redis connector, as for Trino")
        ->type_name("FILE");
    CLI::Option* graph = sql.add_option("--graph", graph_.folder, "A graph's folder")->type_name("GRAPH");
    sql.add_option("--at", graph_.version, "Read this version, not the latest")
        ->type_name("VERSION")
        ->needs(graph);
    sql.add_option("--job", job_.file, "A job file, for its sources")->type_name("JOB");
    add_variables(sql);
    sql.add_flag("--no-pushdown", sql_.keeps_filters,
                 "Read every row, and leave all filters and joins to SQLite");
    add_output_options(sql);
  }

  void add_serve_command() {
    CLI::App& serve = add("serve", "Open a web console on the jobs and graphs in this folder",
                          "  edgemill serve\n  edgemill serve --port 9000 --set DAY=2024-03-01",
                          [this] { return serve_command(serve_, job_); });
    serve.add_option("--port", serve_.port, "0 takes any that is free. Default: 8642")
        ->option_text("N")
        ->check(CLI::Range(0, 65535));
    serve.add_option("--host", serve_.host, "The address to listen on. Default: 127.0.0.1")
        ->type_name("ADDRESS");
    add_variables(serve);
  }

  void add_completions_command() {
    add("completions", "Print a script that completes commands in your shell",
        "  source <(edgemill completions bash)",
        [this] { return completions_command(shell_, command_words()); })
        .add_option("SHELL", shell_, "bash, zsh or fish")
        ->option_text(" ")
        ->required()
        ->check(CLI::IsMember(shells));
  }

  std::vector<CommandWords> command_words() const {
    std::vector<CommandWords> commands = {words_of(app_)};
    commands[0].name = "";
    for (const CLI::App* command : app_.get_subcommands({})) commands.push_back(words_of(*command));
    return commands;
  }

  void add_store_options(CLI::App& command) {
    command.add_option("--crawlId", records_.crawl_id, "Use the table ID_webpage; also -crawlId")
        ->type_name("ID");
    command.add_option("--table", records_.table, "Default: the mapping's")->type_name("NAME");
    command.add_option("--mapping", records_.mapping, "A gora-sql-mapping.xml")->type_name("FILE");
    command.add_option("--conf", records_.conf, "Nutch's conf folder, for all that no flag gives")
        ->type_name("FOLDER");
  }

  void add_record_commands() {
    CLI::App& inject = add("inject", "Add seed URLs to a crawl database, as Nutch does",
                           "  edgemill inject seeds.txt\n  edgemill inject urls/ -crawlId news --into "
                           "mysql://nutch@localhost/nutch",
                           [this] { return inject_command(records_, json_); });
    inject.add_option("SEEDS", records_.words, "Files or folders with a URL on each line, or -")
        ->option_text("...")
        ->required();
    inject.add_option("--into", records_.url, "A database's URL. Default: sqlite:crawl.db")
        ->type_name("URL")
        ->check([](const std::string& url) { return url.empty() ? "it is empty" : ""; });
    add_store_options(inject);
    inject.add_option("--filter", records_.filter, "A regex-urlfilter.txt. Default: Nutch's rules")
        ->type_name("FILE");
    inject.add_option("-D", records_.properties, "A property of Nutch's, such as db.score.injected")
        ->option_text("NAME=VALUE")
        ->allow_extra_args(false);
    inject.add_flag("--overwrite", records_.overwrites, "Reset the crawl state of a page that is there");
    inject.add_flag("--json", json_, "Print the counters as one JSON object");

    CLI::App& records = *app_.add_subcommand(
        "records", "Print the decoded records of a table that Gora, Nutch or `inject` wrote");
    records.require_subcommand(1);
    CLI::App& get = *records.add_subcommand("get", "Those of some keys");
    CLI::App& scan = *records.add_subcommand("scan", "Those of a range of keys, in order");
    get.callback([this] { action_ = [this] { return get_records_command(records_, output_); }; });
    scan.callback([this] { action_ = [this] { return scan_records_command(records_, output_); }; });
    records.footer(
        "Examples:\n  edgemill records get sqlite:crawl.db https://example.org/ --format jsonl\n"
        "  edgemill records scan mysql://app@localhost/shop --schema user.avsc --start a --end b --fields "
        "name");
    for (CLI::App* command : {&get, &scan}) {
      command->add_option("URL", records_.url, "The database")->type_name("")->required(command == &get);
      command->add_option("--schema", records_.schema, "The records' .avsc file. Default: Nutch's WebPage")
          ->type_name("FILE");
      add_store_options(*command);
      command->add_option("--fields", records_.query.fields, "Default: all")
          ->option_text("NAME,...")
          ->delimiter(',')
          ->allow_extra_args(false);
      add_output_options(*command);
    }
    get.add_option("KEY", records_.words, "For a page, also its URL")->option_text("...")->required();
    scan.add_option("--start", records_.query.start, "The first key")->type_name("KEY");
    scan.add_option("--end", records_.query.end, "The last key")->type_name("KEY");
    scan.add_option("--limit", records_.query.limit, "Stop after this many")->type_name("N");
  }

  void add_datax_command() {
    CLI::App& datax = add(
        "datax", "Run a job file of DataX",
        "  edgemill datax job.json -p \"-Dday=2024-03-01\"\n  edgemill datax job.json --emit-job > job.yaml",
        [this] { return datax_command(datax_, load_); });
    datax.add_option("JOB", datax_.file, "Its JSON file")->type_name("")->required();
    datax.add_option("-p,--params", datax_.parameters, "The values of its variables")
        ->option_text("\"-DNAME=VALUE ...\"")
        ->allow_extra_args(false);
    datax.add_option("--into", datax_.into, "A database's URL or a file, in place of the writer's")
        ->type_name("TARGET");
    datax.add_flag("--emit-job", datax_.emits_job, "Print the equivalent edgemill job, and run nothing");
    datax.add_option("--state", load_.state, "Where dirty records are kept. Default: a new temporary folder")
        ->type_name("FOLDER");
    add_threads(datax, load_.threads);
    datax.add_flag("--json", load_.json, "Print the counts as one JSON object");
    // DataX's launcher takes these, and they mean nothing here.
    for (const char* name : {"-j,--jvm", "--jobid", "--loglevel", "-m,--mode"})
      datax.add_option(name)->group("");
  }

  void add_run_command() {
    CLI::App& run = add("run", "Run an algorithm, or your own compiled traversal, on a graph",
                        "  edgemill run bfs payments.graph --from account:AC17\n"
                        "  edgemill run pagerank payments.graph --top 10\n"
                        "  edgemill run path payments.graph --from AC17 --to AC99 --weight amount\n"
                        "  edgemill run cycles payments.graph --hops 4 --time at --span 2d --limit 100\n"
                        "  edgemill run ./mine.so payments.graph --param least=500 -o found.parquet",
                        [this] { return run_command(graph_, run_, output_); });
    run.add_option("ALGORITHM", run_.algorithm,
                   fmt::format("{}, or the path of a .so", fmt::join(algorithm_names(), ", ")))
        ->type_name("")
        ->required();
    add_graph_arguments(run);
    RunOptions& options = run_.options;
    run.add_option("--from", options.from, "The vertex to start at; for your own traversal, may be repeated")
        ->option_text("[LABEL:]ID")
        ->allow_extra_args(false);
    run.add_option("--to", options.to, "path: the vertex to end at")->type_name("[LABEL:]ID");
    run.add_option("--edges", options.edges, "The edge labels to follow. Default: all")
        ->option_text("LABEL,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    run.add_option("--where", options.where, "Follow only the edges that pass, such as 'amount > 100'")
        ->type_name("RULE");
    run.add_flag("--undirected", options.undirected, "Follow edges both ways");
    run.add_option("--weight", options.weight, "sssp, path: the edges' length")->type_name("PROPERTY");
    run.add_option("--iterations", options.iterations,
                   "pagerank (default 20), cdlp (10); a limit for your own")
        ->type_name("N");
    run.add_option("--damping", options.damping, "pagerank (default 0.85)")->type_name("D");
    run.add_option("--hops", options.hops, "The most edges: khop (default 2), cycles (4), bfs")
        ->type_name("K");
    run.add_option("--time", options.time, "cycles: this must rise along a ring")->type_name("PROPERTY");
    run.add_option("--span", options.span, "cycles: the most time from first edge to last, such as 15m or 2d")
        ->type_name("SPAN");
    run.add_option("--top", options.top, "Only the rows with the highest values")->type_name("N");
    run.add_option("--limit", options.limit, "Stop after this many rows")->type_name("N");
    run.add_option("--param", run_.parameters, "For your own traversal; may be repeated")
        ->option_text("NAME=VALUE")
        ->allow_extra_args(false);
    run.add_option("--requests", run_.requests,
                   "Start your own traversal at the vertex on each line; - is standard input")
        ->type_name("FILE");
    add_threads(run, options.threads);
    run.add_flag("--mpi", run_.mpi, "Under mpirun or srun: share the graph's shards among the ranks");
    run.add_flag("--timing", run_.timing, "Print the seconds spent opening, computing and writing");
    add_output_options(run);
  }

  void add_graph_commands() {
    CLI::App& info =
        add("info", "Show a graph's labels, properties and counts",
            "  edgemill info payments.graph --at 1 --json", [this] { return info_command(graph_, json_); });
    add_graph_arguments(info);
    info.add_flag("--json", json_, "Print one JSON object");

    add_run_command();

    CLI::App& export_label = add("export", "Write one label as a table, or the whole graph for other tools",
                                 "  edgemill export payments.graph --vertices account\n"
                                 "  edgemill export payments.graph --edges transfer -o transfers.parquet\n"
                                 "  edgemill export payments.graph --format graphml -o payments.graphml\n"
                                 "  edgemill export payments.graph --format neo4j-admin -o import",
                                 [this] { return export_command(graph_, export_, output_); });
    add_graph_arguments(export_label);
    export_label.add_option("--vertices", export_.vertices, "A vertex label")->type_name("LABEL");
    export_label.add_option("--edges", export_.edges, "An edge label")->type_name("LABEL");
    add_threads(export_label, output_.threads);
    add_output_options(export_label);
    CLI::Option& format = *export_label.get_option("--format");
    format.description("For the whole graph, graphml or neo4j-admin; else " + format.get_description());

    CLI::App& scan = add("scan", "Find the schema of a graph in Neo4j, in HugeGraph or in a folder",
                         "  edgemill scan neo4j://localhost -o schema.yaml\n  edgemill scan "
                         "hugegraph://localhost:8080/hugegraph --format xml",
                         [this] { return scan_command(graph_.folder, sample_, output_); });
    scan.add_option("TARGET", graph_.folder, "Its URL or folder")->type_name("")->required();
    scan.add_option("-o,--output", output_.file, "Write to this file")->type_name("FILE");
    scan.add_option("--format", output_.format, "Default: by the file's name, else yaml")
        ->option_text("yaml|xml")
        ->check(CLI::IsMember({"yaml", "xml"}));
    scan.add_option("--sample", sample_,
                    "Neo4j: how many elements of each label to look at, or 0 for all. Default: 10000")
        ->option_text("N")
        ->check(CLI::NonNegativeNumber);

    CLI::App& rejects = add("rejects", "List the rejected rows, with their places and reasons",
                            "  edgemill rejects payments.graph -o rejects.csv",
                            [this] { return rejects_command(graph_, output_); });
    add_graph_arguments(rejects);
    add_output_options(rejects);

    add_graph_arguments(add("verify", "Check every stored byte and index", "  edgemill verify payments.graph",
                            [this] { return verify_command(graph_); }));
  }

  void add_version_commands() {
    CLI::App& result = add(
        "result", "Show the answer of a standing traversal",
        "  edgemill result payments.graph hops\n  edgemill result payments.graph rings --changes --follow",
        [this] { return result_command(graph_, result_, output_); });
    add_graph_arguments(result);
    result.add_option("NAME", result_.name, "Its name in the job")->type_name("")->required();
    result.add_flag("--changes", result_.changes,
                    "Only the rows that the version added, changed or retracted");
    result.add_flag("--follow", result_.follow,
                    "With --changes: those of each new version, or of each from --at on");
    result.add_option("--top", result_.top, "Only the rows with the highest values")
        ->option_text("N")
        ->check(CLI::NonNegativeNumber);
    add_output_options(result);

    CLI::App& history = add("history", "List the versions", "  edgemill history payments.graph",
                            [this] { return history_command(graph_, output_); });
    add_graph_argument(history);
    add_output_options(history);

    CLI::App& compact = add("compact", "Merge the latest version's parts, and expire old versions",
                            "  edgemill compact payments.graph\n  edgemill compact payments.graph --keep 1",
                            [this] { return compact_command(graph_, keep_); });
    add_graph_argument(compact);
    compact.add_option("--keep", keep_, "The last N versions, or those of a span such as 12h. Default: 7d")
        ->type_name("N|SPAN");
  }

  CLI::App app_{"edgemill turns files and databases into a property graph, and answers questions on it.",
                "edgemill"};
  std::function<Exit()> action_;
  InitArguments init_;
  JobArguments job_;
  LoadArguments load_;
  DataxArguments datax_;
  SqlArguments sql_;
  server::ServerOptions serve_;
  RecordArguments records_;
  GraphArguments graph_;
  ExportArguments export_;
  RunArguments run_;
  ResultArguments result_;
  std::optional<std::string> keep_;
  OutputOptions output_;
  std::string shell_;
  bool json_ = false;
  std::int64_t sample_ = usual_sample;
};

}  // namespace

Exit run_command_line(int count, const char* const* words) { return CommandLine().run(count, words); }

}  // namespace edgemill::cli
