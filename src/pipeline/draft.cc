// `init`: finds the sources, samples them, drafts a graph, and here writes it all down as YAML.
#include "edgemill/draft.h"

#include <algorithm>
#include <cctype>
#include <map>

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "connectors/files/file_source.h"
#include "connectors/redis/survey.h"
#include "connectors/sql/address.h"
#include "core/names.h"
#include "core/types.h"
#include "pipeline/draft_database.h"
#include "pipeline/draft_graph.h"
#include "pipeline/draft_redis.h"
#include "pipeline/draft_schema.h"
#include "pipeline/draft_yaml.h"

namespace edgemill {
namespace draft {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> column_names(const std::vector<const Column*>& columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  return names;
}

class DraftWriter {
 public:
  DraftWriter(const DraftGraph& graph, const fs::path& job_file) : graph_(graph), job_file_(job_file) {
    for (const auto* mappings : {&graph.vertices, &graph.edges}) {
      for (const DraftMapping& mapping : *mappings)
        std::ranges::for_each(mapping.references, [&](const auto& r) { add_ids(r); });
    }
  }

  JobDraft write(const std::vector<Sample>& samples, const std::vector<std::string>& notes) {
    line("# Drafted by `edgemill init` from some rows of each source; docs/job.md explains every key.");
    line("# A later row that does not fit a type given here is rejected and kept, never changed.");
    for (const std::string& note : notes) doubt("", note);
    line("into: " + scalar(job_file_.stem().string() + ".graph"));
    line("\nsources:");
    for (const Sample& sample : samples) write_source(sample);
    if (!graph_.vertices.empty()) line("\nvertices:");
    for (const DraftMapping& mapping : graph_.vertices) write_vertices(mapping);
    if (!graph_.edges.empty()) line("\nedges:");
    for (const DraftMapping& mapping : graph_.edges) write_edges(mapping);
    return std::move(draft_);
  }

 private:
  struct IdEvidence {
    bool has_values = false;
    bool is_integer = true;
  };

  void add_ids(const Reference& reference) {
    std::vector<IdEvidence>& parts = ids_[reference.label];
    parts.resize(reference.id.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i].has_values |= !reference.id[i]->values.empty();
      parts[i].is_integer &= reference.id[i]->is_integer;
    }
  }

  std::string id_type(const std::string& label) const {
    std::vector<std::string> types;
    for (const IdEvidence& part : ids_.at(label))
      types.emplace_back(part.has_values && part.is_integer ? "int64" : "string");
    return one_or_list(types);
  }

  void line(const std::string& text) { draft_.yaml += text + '\n'; }

  void doubt(std::string_view indent, const std::string& text) {
    line(fmt::format("{}# Check: {}", indent, printable(text)));
    draft_.notes.push_back(text);
  }

  void write_source(const Sample& sample) {
    const SourceSpec& spec = sample.spec;
    const auto option = [&](std::string_view key, const std::string& value) {
      if (!value.empty()) line(fmt::format("    {}: {}", key, scalar(value)));
    };
    line(fmt::format("  {}:", scalar(spec.name)));
    for (const std::string& note : sample.notes) doubt("    ", note);
    std::vector<std::string> paths = spec.paths;
    for (std::string& path : paths) path = path_from(job_file_, path);
    if (!paths.empty()) line("    path: " + one_or_list(paths));
    option("catalog", spec.catalog);
    option("table", spec.table);
    option("encoding", spec.encoding);
    option("delimiter", spec.delimiter);
    option("comment", spec.comment);
    if (!spec.header.empty()) line("    header: " + list(spec.header));
    if (!spec.spelling.null_values.empty()) line("    null_values: " + list(spec.spelling.null_values));
    option("date_format", spec.spelling.date_format);
    option("timestamp_format", spec.spelling.timestamp_format);
    option("decimal_mark", spec.spelling.decimal_mark);
    option("thousands_mark", spec.spelling.thousands_mark);
    if (std::ranges::any_of(sample.columns,
                            [](const Column& c) { return c.inferred && c.type->Equals(timestamp_type()); })) {
      line("    # time_zone: Europe/Oslo  # for times with no offset; without it they are UTC");
    }
  }

  void write_start(const DraftMapping& mapping) {
    line("  # " + printable(mapping.reason));
    for (const std::string& text : mapping.doubts) doubt("  ", text);
    line("  - label: " + scalar(mapping.label));
    line("    source: " + scalar(mapping.sample->spec.name));
  }

  void write_properties(const DraftMapping& mapping) {
    line(mapping.properties.empty() ? "    properties: {}" : "    properties:");
    std::vector<std::string> taken = column_names(mapping.properties);
    for (const Column* column : mapping.properties) {
      if (!column->ambiguity.empty()) {
        doubt("      ", fmt::format("{} in {} is left as text: {}", quote(column->name),
                                    mapping.sample->spec.name, column->ambiguity));
      }
      const std::string type = scalar(type_name(*column->type));
      // Exports use these names for columns of their own.
      if (column->name.find(' ') == std::string::npos && has_any({column->name}, "_id _from _to _label")) {
        line(fmt::format("      {}: {{type: {}, column: {}}}", claim_name(column->name.substr(1), taken),
                         type, column->name));
      } else {
        line(fmt::format("      {}: {}", scalar(column->name), type));
      }
    }
  }

  void write_vertices(const DraftMapping& mapping) {
    const std::vector<std::string> id = column_names(mapping.references[0].id);
    write_start(mapping);
    line("    id: " + one_or_list(id));
    line("    id_type: " + id_type(mapping.label));
    write_properties(mapping);
    draft_.mappings.push_back(fmt::format("vertices {} from {}, with id {}", mapping.label,
                                          mapping.sample->spec.name, fmt::join(id, " and ")));
  }

  void write_end(std::string_view key, const Reference& end) {
    const bool is_listed = std::ranges::count(graph_.vertices, end.label, &DraftMapping::label) > 0;
    line(fmt::format("    {}: {{label: {}, id: {}{}", key, scalar(end.label),
                     one_or_list(column_names(end.id)),
                     is_listed ? "}" : ", id_type: " + id_type(end.label) + "}  # created as they are met"));
  }

  void write_edges(const DraftMapping& mapping) {
    const Reference& from = mapping.references[0];
    const Reference& to = mapping.references[1];
    write_start(mapping);
    write_end("from", from);
    write_end("to", to);
    if (mapping.is_foreign_key) line("    key: []\n    optional: true");
    write_properties(mapping);
    draft_.mappings.push_back(fmt::format(
        "edges {} from {}: {} ({}) -> {} ({})", mapping.label, mapping.sample->spec.name, from.label,
        fmt::join(column_names(from.id), ", "), to.label, fmt::join(column_names(to.id), ", ")));
  }

  const DraftGraph& graph_;
  fs::path job_file_;
  std::map<std::string, std::vector<IdEvidence>> ids_;  // for each part of each label's id
  JobDraft draft_;
};

std::vector<Sample> sample_all(const std::vector<std::string>& paths, const DraftOptions& options,
                               std::vector<std::string>& notes) {
  std::vector<Sample> samples;
  try {
    for (FoundSource& source : find_sources(paths, options, notes)) {
      Sample sample = sample_source(std::move(source),
                                    [](const SourceSpec& spec) { return open_file_source(spec, "."); });
      if (sample.columns.empty()) {
        notes.push_back(printable(sample.spec.paths.front()) + " has no columns, and is left out");
      } else {
        samples.push_back(std::move(sample));
      }
    }
  } catch (DataError& error) {
    // The readers' advice is for a job, which does not exist yet.
    for (Problem& problem : error.problems()) {
      if (problem.fix.find("encoding:") != std::string::npos)
        problem.fix += "; for init, give it as --encoding NAME";
      if (problem.fix.starts_with("add format:"))
        problem.fix += "; for init, give it a file whose name ends in that format";
    }
    throw;
  }
  return samples;
}

}  // namespace
}  // namespace draft

JobDraft draft_job(const std::vector<std::string>& sources, const std::filesystem::path& job_file,
                   const DraftOptions& options) {
  if (std::ranges::any_of(sources, draft::is_graph)) {
    if (sources.size() == 1 && options.tables.empty()) return draft_job(scan(sources[0]), {}, job_file);
    throw UsageError(Problem{
        .what = "a graph is drafted alone, and whole",
        .fix = "to choose among its labels, edit what `edgemill scan` writes and give that as --schema"});
  }
  if (std::ranges::any_of(sources, sql::is_database_url)) {
    if (sources.size() == 1) return draft::draft_database(sources[0], job_file, options.tables);
    throw UsageError(Problem{.what = "a database is drafted alone",
                             .fix = "give just its URL, and list its tables as --tables a,b"});
  }
  if (std::ranges::any_of(sources, redis::is_url)) {
    if (sources.size() > 1 || !options.tables.empty())
      throw UsageError(Problem{.what = "Redis is drafted alone, and whole",
                               .fix = "give just its URL, and remove what you do not want from the job"});
    JobDraft catalog;
    std::vector<draft::Sample> samples = draft::sample_redis(sources[0], job_file, catalog);
    JobDraft job = draft::DraftWriter(draft::draft_graph(samples), job_file).write(samples, catalog.notes);
    job.files = std::move(catalog.files);
    return job;
  }
  if (!options.tables.empty())
    throw UsageError(Problem{.what = "--tables applies only to a database",
                             .fix = "give its URL, such as sqlite:shop.db"});
  std::vector<std::string> notes;
  std::vector<draft::Sample> samples = draft::sample_all(sources, options, notes);
  if (samples.empty()) {
    throw UsageError(Problem{.what = "the files are empty, so there is nothing to draft a job from",
                             .fix = "give files that have a header or some rows"});
  }
  return draft::DraftWriter(draft::draft_graph(samples), job_file).write(samples, notes);
}

}  // namespace edgemill
