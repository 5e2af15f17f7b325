#include "compat/hugegraph/translation.h"

#include <fmt/format.h>

#include "compat/hugegraph/elements.h"
#include "core/names.h"
#include "core/url.h"

namespace edgemill::compat {

std::filesystem::path struct_folder(const LoaderFlags& flags) {
  std::filesystem::path file = flags.text("file");
  if (file.extension() != ".json")
    throw UsageError(Problem{.file = file, .what = "the mapping file's name must end in .json"});
  return file.replace_extension();
}

std::filesystem::path failure_file(const LoaderFlags& flags, const std::string& id) {
  return struct_folder(flags) / "failure-data" / (id + ".error");
}

LoaderTranslation::LoaderTranslation(const LoaderFlags& flags)
    : flags_(flags), structs_(read_structs(flags.text("file"))) {
  const bool reads_failures = flags.is_on("failure-mode");
  for (const InputStruct& each : structs_) {
    LoaderInput& input = inputs[each.id] = translate_input(each.input, !reads_failures, secrets);
    if (reads_failures) read_failures_instead(input, failure_file(flags, each.id));
  }
  choose_files();
  std::int64_t lines_left = flags.number("max-read-lines", -1);
  for (const InputStruct& each : structs_) {
    LoaderInput& input = inputs.at(each.id);
    if (input.has_no_files() || lines_left == 0) {
      inputs.erase(each.id);
      continue;
    }
    try {
      const std::int64_t rows = probe(input, secrets, std::max<std::int64_t>(lines_left, 0));
      if (lines_left > 0)
        input.source["window"] = {{"rows", input.never_ends ? lines_left : std::max<std::int64_t>(rows, 1)}};
      lines_left -= rows;
    } catch (const UsageError& error) {
      const Problem& problem = error.problems()[0];
      each.input.refuse(
          fmt::format("cannot be read: {}{}{}", problem.file, problem.file.empty() ? "" : ": ", problem.what),
          problem.fix);
    }
    if (input.cells == LoaderInput::text && input.columns.empty())
      each.input.refuse("has no header, and its files are empty");
  }
}

// --start-file and --end-file count the files of all inputs.
void LoaderTranslation::choose_files() {
  const std::int64_t end = flags_.number("end-file", -1);
  std::int64_t place = 0;
  for (const InputStruct& each : structs_) {
    Json& source = inputs.at(each.id).source;
    if (!source.contains("path")) continue;
    for (const Json& file : std::exchange(source["path"], Json::array())) {
      if (place >= flags_.number("start-file", 0) && (end < 0 || place < end)) source["path"].push_back(file);
      ++place;
    }
  }
}

LoaderJob LoaderTranslation::job(const hugegraph::Catalog& catalog, const std::string& into,
                                 const std::string& suffix) {
  LoaderJob job{{{"into", into}}};
  const std::size_t slashes = into.find("://");
  if (slashes != std::string::npos) {
    std::map<std::string, std::string> client = flags_.client();
    if (auto url = parse_server_url(into.substr(slashes + 1))) {
      if (!url->password.empty()) client.emplace("password", url->password);
      client.merge(url->options);
      url->options.clear();
      job.json["into"] = into.substr(0, slashes + 1) + url->without_password();
    }
    for (const auto& [name, value] : client)
      job.json["client"][name] = name == "password" || name == "token"
                                     ? keep_secret(secrets, name == "token" ? "TOKEN" : "PASSWORD", value)
                                     : Json(value);
  }
  job.json["max_rejects"] = "unlimited";
  const bool has_blobs =
      std::ranges::any_of(catalog.keys, [](const auto& key) { return key.second.data_type == "BLOB"; });
  for (const InputStruct& each : structs_) {
    if (!inputs.contains(each.id)) continue;
    const LoaderInput& input = inputs.at(each.id);
    job.json["sources"][each.id] = input.source;
    if (has_blobs) job.json["sources"][each.id]["blob_format"] = "base64";
    const std::size_t earlier = job.origins.size();
    for (const bool is_edges : {false, true}) {
      for (const Config& mapping : is_edges ? each.edges : each.vertices) {
        std::string name = fmt::format("{}:{}{}", mapping.required("label").text(), each.id, suffix);
        if (job.origins.contains(name)) name += fmt::format("#{}", job.origins.size() - earlier + 1);
        job.origins.emplace(name, MappingOrigin{each.id, is_edges, job.origins.size() == earlier});
        Json ours = {{"name", name}, {"source", each.id}};
        if (is_edges)
          ours["missing_vertex"] = flags_.is_on("check-vertex") && !into.empty()                   ? "reject"
                                   : into.starts_with("hugegraph") && slashes != std::string::npos ? "allow"
                                                                                                   : "create";
        ours.update((is_edges ? translate_edges : translate_vertices)(mapping, input, catalog));
        job.json[is_edges ? "edges" : "vertices"].push_back(std::move(ours));
      }
    }
  }
  return job;
}

}  // namespace edgemill::compat
