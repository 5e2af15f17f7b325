// Listing, editing and checking jobs.
#include <algorithm>
#include <utility>

#include "api/front_end.h"
#include "edgemill/version.h"
#include "server/json_values.h"

namespace edgemill::server {
namespace {

constexpr int preview_rows = 8;

Json list_workspace(Workspace& workspace) {
  const workspace::Contents contents = workspace.list();
  Json jobs = Json::array();
  for (const auto& [path, graph] : contents.jobs) jobs.push_back({{"path", path}, {"graph", graph}});
  return {{"folder", std::filesystem::current_path().filename()},
          {"release", version()},
          {"jobs", jobs},
          {"graphs", contents.graphs},
          {"files", contents.files}};
}

Json file_json(const workspace::JobFile& file) { return {{"text", file.text}, {"revision", file.revision}}; }

// It opens no source, so it is quick even when a check is not.
Json outline_job(const Workspace& workspace, const Request& request) {
  const std::string path = request.text("path");
  const std::string text = request.text("text");
  const Job job = Workspace::outline(path, text);
  Json outline = {{"sources", Json::array()},
                  {"mappings", Json::array()},
                  {"variables", workspace.variables_of(path, text)}};
  for (const SourceSpec& source : job.sources)
    outline["sources"].push_back(
        {{"name", source.name}, {"line", source.line}, {"url", source.url}, {"client", source.client}});
  for (const MappingOutline& mapping : outline_mappings(job)) {
    outline["mappings"].push_back({{"name", mapping.name},
                                   {"kind", mapping.kind},
                                   {"label", mapping.label},
                                   {"source", mapping.source},
                                   {"ends", mapping.ends},
                                   {"line", mapping.line}});
  }
  return outline;
}

// Mistakes in the job are this route's answer, not its failure.
Json check_job(Workspace& workspace, const Request& request) {
  const std::string path = request.text("path");
  const std::string text = request.text("text");
  Json answer = {{"problems", Json::array()}, {"notes", Json::array()}, {"previews", Json::array()}};
  try {
    const CheckReport report = check(workspace.open_job(path, text), preview_rows);
    answer["notes"] = notes_json(workspace, report.notes);
    for (const MappingPreview& mapping : report.mappings)
      answer["previews"].push_back({{"mapping", mapping.name},
                                    {"table", table_json(mapping.rows)},
                                    {"rejects", problems_json(workspace, mapping.rejects)}});
  } catch (const Error& error) {
    answer["problems"] = problems_json(workspace, error.problems());
  }
  return answer;
}

// A source's first rows are the preview of a job that only copies it. A check writes nothing.
Json sample_source(Workspace& workspace, const Request& request) {
  const Job job = workspace.open_job(request.text("path"), request.text("text"));
  TableMapping copy;
  copy.source = request.text("source");
  copy.into = "sample/";
  copy.format = "jsonl";
  Job copying{.file = job.file, .folder = job.folder, .tables = {copy}};
  for (SourceSpec source : job.sources) {
    if (source.name != copy.source) continue;
    source.infers_types = false;
    source.window.reset();
    source.cursor = source.lookback = "";
    copying.sources.push_back(std::move(source));
  }
  return table_json(check(copying, preview_rows).mappings.at(0).rows);
}

}  // namespace

void add_job_routes(Routes& routes, Workspace& workspace) {
  routes.json["GET /api/workspace"] = [&](const Request&) { return list_workspace(workspace); };
  routes.json["GET /api/job"] = [&](const Request& request) {
    return file_json(workspace.read(request.text("path")));
  };
  routes.json["PUT /api/job"] = [&](const Request& request) {
    return file_json(
        workspace.save(request.text("path"), request.text("text"), request.optional_text("revision")));
  };
  routes.json["POST /api/job/draft"] = [&](const Request& request) {
    const auto sources = request.texts("sources");
    if (sources.empty())
      throw UsageError(Problem{.what = "a draft needs a source", .fix = "give files, or a URL"});
    const auto notes = workspace.draft(
        request.text("path"), sources,
        {.encoding = request.optional_text("encoding").value_or(""), .tables = request.texts("tables")});
    return Json{{"notes", notes_json(workspace, notes)}};
  };
  routes.json["PUT /api/job/variables"] = [&](const Request& request) {
    workspace.set_variables(request.text("path"), request.text_map("values"));
    return Json::object();
  };
  routes.json["POST /api/job/outline"] = [&](const Request& request) {
    return outline_job(workspace, request);
  };
  routes.json["POST /api/job/check"] = [&](const Request& request) { return check_job(workspace, request); };
  routes.json["POST /api/job/sample"] = [&](const Request& request) {
    return sample_source(workspace, request);
  };
}

}  // namespace edgemill::server
