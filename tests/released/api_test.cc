// A program written against the released C++ API, which names all of it. Lines may be added, and never
// changed: if one no longer compiles, neither do users' programs.
#include <gtest/gtest.h>

#include "edgemill/datax.h"
#include "edgemill/draft.h"
#include "edgemill/hugegraph_loader.h"
#include "edgemill/inject.h"
#include "edgemill/load.h"
#include "edgemill/output.h"
#include "edgemill/program.h"
#include "edgemill/ranks.h"
#include "edgemill/rules.h"
#include "edgemill/schema.h"
#include "edgemill/sql.h"
#include "edgemill/window.h"

namespace released {

using namespace edgemill;
using Number = std::int64_t;
using Path = std::filesystem::path;
using Text = std::string;
using Texts = std::vector<Text>;
using Settings = std::map<Text, Text>;

template <class T, class... Given>
void are(const Given&...) {
  static_assert((std::is_same_v<T, Given> && ...));
}

Job build_job(const Table& rows, const std::shared_ptr<Traversal>& program, const RunOptions& options) {
  const Spelling spelling{.null_values = {""},
                          .date_format = "",
                          .timestamp_format = "",
                          .time_zone = "",
                          .decimal_mark = "",
                          .thousands_mark = "",
                          .list_separator = "",
                          .blob_format = ""};
  const SourceSpec source{.name = "",
                          .paths = {""},
                          .format = "",
                          .encoding = "",
                          .delimiter = "",
                          .quote = "",
                          .comment = "",
                          .skip_pattern = "",
                          .compression = "",
                          .skip_lines = 1,
                          .header = {""},
                          .has_header = true,
                          .infers_types = true,
                          .spelling = spelling,
                          .url = "",
                          .client = Settings(),
                          .table = "",
                          .label = "",
                          .from = "",
                          .to = "",
                          .query = "",
                          .order_by = {""},
                          .split_by = "",
                          .cursor = "",
                          .lookback = "",
                          .window = WindowSpec{.rows = 1, .seconds = 0.5, .column = ""},
                          .line = 1,
                          .catalog = "",
                          .avro_schema = "",
                          .gora_mapping = "",
                          .open_rows = [rows] { return rows; },
                          .holds_frame = false};
  are<bool>(source.is_files());
  const MappingSpec common{
      .name = "",
      .source = "",
      .properties = std::vector{PropertySpec{.name = "", .type = "", .column = "", .line = 1}},
      .mode = Mode::append,
      .updates = {{.property = "", .strategy = Update::last, .line = 1}},
      .unfold = ColumnRef{.name = "", .line = 1},
      .rules = {{.text = "", .line = 1, .variables = Variables{{"", ""}}}},
      .optional = true,
      .max_rejects = RejectLimit{.value = 0.5, .is_percentage = true},
      .line = 1};
  const VertexRef end{.label = "", .id = {{"a"}}, .id_type = {""}, .line = 1};
  const VertexMapping vertices{common, end};
  const EdgeMapping edges{common, "", end, end, std::vector<ColumnRef>(), MissingVertex::create};
  are<VertexRef>(vertices.vertex, edges.from, edges.to);
  are<Text>(edges.label, edges.key->at(0).name);
  are<MissingVertex>(*edges.missing_vertex, MissingVertex::reject, MissingVertex::allow);
  const TableMapping table{common};
  are<Text>(table.into, table.table, table.cypher, table.format, table.encoding, table.delimiter,
            *table.quote, table.null_value, table.avro_schema, table.gora_mapping, table.compression);
  are<Texts>(table.names, table.key, table.before, table.after);
  are<Settings>(table.client);
  are<bool>(table.has_header, table.guard_formulas);
  are<Conflict>(*table.on_conflict, Conflict::reject, Conflict::update, Conflict::replace);
  are<Mode>(Mode::mirror, Mode::remove);
  are<Update>(Update::first, Update::coalesce, Update::sum, Update::min, Update::max, Update::set_union,
              Update::intersection, Update::append, Update::eliminate);
  are<Job>(read_job(Path()), read_job(Path(), Variables()), parse_job("", Path()),
           parse_job("", Path(), Variables()));
  return {.file = "",
          .folder = Path(),
          .into = "",
          .client = Settings(),
          .sources = {source},
          .vertices = {vertices},
          .edges = {edges},
          .tables = {table},
          .traversals = {{.name = "", .algorithm = "", .program = program, .options = options, .line = 1}},
          .max_rate = Rate{.rows = 0.5, .bytes = 0.5},
          .keep = Retention{.versions = 1, .seconds = 1},
          .max_rejects = RejectLimit(),
          .mistakes = {Problem()},
          .shards = most_shards};
}

void load_job(const Job& job, Ranks* ranks) {
  const auto on_progress = [](const Progress& progress) {
    are<Text>(progress.mapping);
    are<bool>(progress.indexing);
    are<Number>(progress.rows, progress.rejected, progress.bytes, progress.total_bytes);
  };
  const LoadOptions options{.threads = 1,
                            .memory = 1,
                            .block_bytes = 1,
                            .reload = true,
                            .retry_rejects = true,
                            .allow_deletes = true,
                            .follow = true,
                            .state = Path(),
                            .stop = std::stop_token(),
                            .on_progress = on_progress,
                            .on_version = [](const LoadReport&, const Graph&) {},
                            .on_reject = [](const Text&, const Problem&) {},
                            .wind_up = std::stop_token(),
                            .ranks = ranks};
  LoadReport report = load(job, options);
  const MappingReport& mapping = report.mappings.at(0);
  const Counts& counts = report.counts += mapping.counts;
  are<Number>(counts.read, counts.loaded, counts.rejected, counts.skipped, counts.created, counts.updated,
              counts.deleted, report.version, report.bytes, mapping.elements);
  are<bool>(report.changed, report.has_input_left);
  are<double>(report.seconds, mapping.seconds);
  are<Text>(mapping.name, report.notes.at(0), report.server, load(job).folder.string());
  are<Graph>(load_in_memory(job), load_in_memory(job, options), load_in_memory(GraphEdits()));
  const MappingPreview preview = check(job, 1, true).mappings.at(0);
  are<Text>(preview.name, check(job).notes.at(0));
  are<std::shared_ptr<arrow::RecordBatch>>(preview.rows);
  are<Problem>(preview.rejects.at(0), mapping.first_rejects.at(0));
  const RuleFunction function{
      .name = "", .parameters = {""}, .result = "", .run = [](const std::vector<RuleValue>& given) {
        return given.at(0);
      }};
  are<std::variant<std::monostate, bool, Number, double, Text>>(RuleValue(), PropertyValue());
  register_rule_namespace("", {function});
}

void read_graph(const Path& folder, Ranks& ranks) {
  const Graph graph(folder, 1);
  const GraphInfo info = Graph(folder).info();
  const VertexLabelInfo& vertices = info.vertices.at(0);
  const EdgeLabelInfo& edges = info.edges.at(0);
  const CompactReport compacted = compact(folder, {.keep = parse_retention(""), .stop = std::stop_token()});
  are<Number>(info.version, info.rejected, info.bytes, vertices.count, edges.count, graph.verify().segments,
              graph.verify().bytes, compact(folder).version, compacted.expired_versions,
              compacted.bytes_before, compacted.bytes_after, ranks.bytes_sent());
  are<Text>(info.committed_at, info.traversals.at(0), vertices.name, vertices.id_type.at(0),
            vertices.properties.at(0).name, edges.name, edges.ends.at(0).first, edges.properties.at(0).type,
            edges.key->at(0));
  are<int>(info.shards, ranks.rank(), ranks.count(), program_interface);
  const RunOptions options{
      .from = {""},
      .to = "",
      .edges = {""},
      .undirected = true,
      .where = "",
      .weight = "",
      .time = "",
      .span = "",
      .iterations = 1,
      .hops = 1,
      .damping = 0.5,
      .top = 1,
      .limit = 1,
      .requests = [] { return std::optional(StartRequest{.vertex = "", .id = 1, .argument = ""}); },
      .from_touched = true,
      .parameters = Settings(),
      .threads = 1,
      .stop = std::stop_token(),
      .ranks = &ranks};
  const RunResult result = run("bfs", graph, options);
  are<double>(result.timing->open_seconds, run("wcc", graph).timing->compute_seconds);
  are<std::shared_ptr<arrow::RecordBatchReader>>(
      Table(), graph.vertices(""), graph.edges(""), graph.edges("", "", ""), graph.rejects(),
      graph.result(""), graph.changes(""), history(folder), top_rows(result.rows, 1));
  const OutputOptions output{
      .file = Path(), .format = "", .stop = std::stop_token(), .guard_formulas = true, .threads = 1};
  are<Number>(write_table(result.rows), write_table(result.rows, output));
  write_graphml(graph);
  write_graphml(graph, output);
  write_text(
      write_neo4j_import(graph, folder) + write_neo4j_import(graph, folder, std::stop_token()) + version(),
      folder);
  with_mpi([&](Ranks& all) { are<Graph>(open_together(all, folder), open_together(all, folder, 1)); });
  are<Texts>(ranks.exchange(std::vector<std::string_view>()));

  Text statements;
  SqlSession session({.catalog = Path(),
                      .graph = graph,
                      .job = Job(),
                      .pushes_down = true,
                      .opens_files = true,
                      .most_rows = 1});
  are<Table>(session.run("").rows);
  are<Texts>(session.run("", std::stop_token()).notes, take_statements(statements));
}

// Users derive from it, so it can gain no pure function.
struct OwnRanks : Ranks {
  int rank() const override { return 0; }
  int count() const override { return 1; }
  Texts exchange(const std::vector<std::string_view>& to_each) override { return {Text(to_each.at(0))}; }
  Number bytes_sent() const override { return 0; }
};
static_assert(!std::is_abstract_v<OwnRanks>);

void draft_and_translate(const Path& file) {
  const GraphSchema schema{
      .source = "",
      .is_sampled = true,
      .vertices = {{.label = "", .count = 1, .id_type = {""}, .properties = {{.name = "", .type = ""}}}},
      .edges = {{.label = "", .count = 1, .ends = {{"", ""}}, .key = Texts(), .properties = {}}},
      .notes = {""}};
  are<GraphSchema>(scan(""), scan("", usual_sample), read_schema(file));
  const JobDraft draft = draft_job(Texts(), file, {.encoding = "", .delimiter = "", .tables = {""}});
  are<Text>(to_yaml(schema), to_xml(schema), draft_job(schema, Texts(), file).yaml,
            draft_job(Texts(), file).mappings.at(0), draft.notes.at(0), draft.files.at(file));

  const DataxOptions options{.parameters = "", .into = ""};
  const DataxReport datax = run_datax(file, options, LoadOptions());
  are<Number>(datax.total, datax.errors, datax.transformed, datax.transformer_errors, datax.filtered);
  const LoaderReport loader = run_hugegraph_loader(LoaderArguments{""}, LoadOptions());
  const LoaderElements& edges = loader.edges;
  are<Number>(loader.read, loader.read_failures, loader.vertices.parsed, edges.parse_failures, edges.inserted,
              edges.insert_failures, edges.inserted_before);
  are<double>(edges.seconds);
  are<bool>(datax.has_transformers, loader.prints_progress);
  are<Text>(translate_datax(file), translate_datax(file, options), translate_hugegraph_loader(Texts()),
            loader.mode, loader.failure_data.string(), loader.stop->what);
  are<LoadReport>(run_datax(file).load, run_hugegraph_loader(Texts()).load);
}

void keep_records(Record record) {
  const RecordStoreOptions options{.url = "",
                                   .client = Settings(),
                                   .schema = nutch_schema,
                                   .mapping = Path(),
                                   .table = "",
                                   .crawl_id = "",
                                   .creates_table = true,
                                   .is_read_only = true,
                                   .buffer_bytes = 1};
  const RecordQuery query{.start = "", .end = "", .fields = {""}, .limit = 1};
  RecordStore store(options);
  record.set("", true).set("", Number{1}).set("", 0.5).set("", Text()).set("", FieldValue::List()).edit("") =
      FieldValue::Map();
  are<bool>(record[""].is_null(), record.fields().at("").as<bool>(), record.changed().contains(""),
            store.remove(Text()));
  store.put("", record);
  are<std::optional<Record>>(store.get(""), store.get("", Texts()));
  store.query(query, [](const Text&, const Record&) {});
  are<Table>(store.scan(query));
  are<Number>(store.remove(query));
  store.flush();
  store.close();
  const InjectReport report = inject(Texts(), {.store = options,
                                               .filter = Path(),
                                               .normalizer = Path(),
                                               .score = 0.5F,
                                               .fetch_interval = 1,
                                               .overwrites = true,
                                               .stop = std::stop_token(),
                                               .on_reject = [](const Problem&) {}});
  are<Number>(report.injected, report.filtered, report.rejected, report.kept);
  are<Text>(report.table, report.notes.at(0), *nutch_key(""), *nutch_key("", true));
  are<InjectOptions>(read_nutch_settings(Path()), read_nutch_settings(Path(), Settings()));
}

void view_graph(const Graph& graph, const Window& window, GraphEdits& edits) {
  const GraphView view(graph, Texts(), true);
  const Vertex vertex = *GraphView(graph).find(VertexId{.label = "", .id = Number{1}});
  const Edge edge = *view.edges(vertex, Direction::both, "").begin();
  are<Vertex>(edge.from, edge.to, edge.other, *view.vertices().begin(), window.touched()[0],
              Vertex{.number = 1});
  are<std::uint64_t>(edge.number);
  are<std::string_view>(edge.label, view.label(vertex));
  are<Number>(view.vertex_count(), view.edges(vertex).count(), view.edges(vertex, Direction::in).count(),
              view.version(), view.versions().at(0), *view.get<Number>(vertex, ""));
  are<bool>(view.contains(vertex), vertex < edge.to, *view.get<bool>(edge, ""));
  are<Text>(view.id(vertex), *view.get<Text>(edge, ""));
  are<GraphView>(view.snapshot(1), window.before());
  are<Window::Change>(window.change(vertex), Window::Change::none, Window::Change::created,
                      Window::Change::updated, Window::Change::deleted);
  are<std::span<const Edge>>(window.added_edges(vertex), window.updated_edges(vertex),
                             window.removed_edges(vertex));
  const VertexId id = view.full_id(vertex);
  edits.remove_edges("", id, id);
  edits.remove_edges("", id, id, Properties{{"", true}});
  edits.remove_vertex(id);
  edits.append(GraphEdits());
  const GraphEdits::Edit& edit = edits.all().at(0);
  are<GraphEdits::Kind>(edit.kind, GraphEdits::Kind::put_vertex, GraphEdits::Kind::put_edge,
                        GraphEdits::Kind::remove_edges, GraphEdits::Kind::remove_vertex);
  are<Text>(edit.label, edit.ends.at(0).label, edit.properties.at(0).first);
}

void use_context(Program<double, int, Text, Number>::Context& context, const Request& request) {
  are<GraphView>(context.graph());
  are<RunOptions>(context.options());
  are<Window>(context.window());
  are<Vertex>(context.vertex(), request.vertex);
  are<Number>(context.iteration(), *context.aggregated(), request.id, context.edges().count(),
              context.edges(Direction::out, "").count());
  are<double>(context.value(), context.value(request.vertex), *context.get<double>(""));
  context.send(request.vertex, 1);
  context.send_to_neighbours(1, Direction::both);
  context.broadcast(1);
  context.keep_active();
  context.activate_request(request);
  context.take_response(request.argument);
  context.retract_responses();
  context.aggregate(1);
  context.stop();
}

// A hook whose signature had changed would compile, and not be called.
struct EveryHook : Program<Nothing, int, int, int> {
  void open(Context&) { *called += "open "; }
  void init(Context& context, const Request&) const {
    *called += "init ";
    context.send_to_neighbours(1);
  }
  int combine(const int& a, const int& b) const { return a + b; }
  int aggregate(const int& a, const int& b) const { return a + b; }
  void compute(Context& context, Vertex, Messages messages) const {
    *called += "compute ";
    context.aggregate(1);
    context.take_response(messages[0]);
  }
  void after_iteration(Context&) { *called += "after "; }
  void finish(Context&, Vertex) const { *called += "finish "; }
  void finish(Context&) { *called += "end "; }
  void close() { *called += "close"; }

  static constexpr std::array columns = {"sum"};
  Text* called = nullptr;
};

TEST(ReleasedApi, CallsAProgramsHooksInOrder) {
  GraphEdits edits;
  edits.put_vertex({"v", "a"}, {{"n", Number{1}}});
  edits.put_edge("e", {"v", "a"}, {"v", "b"});
  edits.put_edge("e", {"v", "a"}, {"v", "b"}, {{"w", 0.5}});
  const Graph graph = load_in_memory(edits);
  Text called;
  Text answer;
  const auto on_response = [&](const GraphView& view, Vertex vertex, const int& sum) {
    answer += view.id(vertex) + std::to_string(sum);
  };
  traverse(EveryHook{{}, &called}, graph, {.from = {"a"}, .threads = 1}, on_response);
  EXPECT_EQ(called, "open init after compute after finish finish end close");
  EXPECT_EQ(answer, "b2");
  EXPECT_EQ(write_table(run(make_traversal(EveryHook{{}, &called}), graph, {.threads = 1}).rows,
                        {.file = "/dev/null"}),
            1);
}

TEST(ReleasedApi, ThrowsErrorsThatSayWhere) {
  static_assert(std::derived_from<Error, std::runtime_error> && std::derived_from<UsageError, Error> &&
                std::derived_from<DataError, Error> && std::derived_from<IoError, Error> &&
                std::derived_from<Cancelled, Error>);
  const Problem problem{.file = "a.csv",
                        .line = 3,
                        .column = 2,
                        .column_name = "km",
                        .what = "wrong",
                        .text = "",
                        .outcome = "",
                        .fix = "",
                        .mark_begin = 0,
                        .mark_end = 0};
  EXPECT_EQ(to_string(DataError(std::vector{problem}).problems().at(0)),
            R"(a.csv, line 3, column 2 ("km"): wrong)");
  EXPECT_THROW(Graph("no such folder"), UsageError);
}

}  // namespace released
