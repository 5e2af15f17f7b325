#include "compat/hugegraph/input_files.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <pugixml.hpp>

#include "connectors/files/remote_store.h"
#include "core/names.h"

namespace edgemill::compat {
namespace {

namespace fs = std::filesystem;

bool passes_filter(const Config& input, const fs::path& file) {
  input["file_filter"].allow_only("extensions");
  const Config listed = input["file_filter"]["extensions"];
  return !listed || std::ranges::any_of(listed.texts(), [&](const std::string& extension) {
    return extension == "*" || file.extension() == '.' + extension;
  });
}

void require_filter(const Config& input) {
  if (!passes_filter(input, input["path"].text()))
    input["path"].refuse("is one file, which file_filter leaves out");
}

bool passes_folder_filter(const Config& input, const std::string& name) {
  const Config filter = input["dir_filter"];
  filter.allow_only("include_regex exclude_regex");
  const auto matches = [&](const char* key, bool if_absent) {
    const RE2 pattern(filter[key].text(), RE2::Quiet);
    if (!pattern.ok()) filter[key].refuse("is no pattern: " + pattern.error());
    return filter[key].text().empty() ? if_absent : RE2::FullMatch(name, pattern);
  };
  return matches("include_regex", true) && !matches("exclude_regex", false);
}

std::map<std::string, std::string> read_hadoop_settings(const Config& input) {
  std::map<std::string, std::string> settings;
  input.required("core_site_path");
  for (const Config& path : {input["core_site_path"], input["hdfs_site_path"]}) {
    pugi::xml_document document;
    if (!path) continue;
    if (const auto parsed = document.load_file(path.text().c_str()); !parsed)
      path.refuse(fmt::format("cannot be read: {}", parsed.description()));
    for (const pugi::xml_node property : document.child("configuration").children("property")) {
      std::string value = property.child_value("value");
      RE2::GlobalReplace(&value, R"(\s+)", "");
      settings[fold_name(property.child_value("name"))] = value;
    }
  }
  return settings;
}

// The name node's web address, and the path on it.
std::pair<std::string, std::string> locate(const Config& input) {
  static const RE2 form(R"((?s)(?:(\w+)://([^/:]*)(:\d+)?)?/*(.*?)/*)");
  std::map<std::string, std::string> settings = read_hadoop_settings(input);
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;
  RE2::FullMatch(input.required("path").text(), form, &scheme, &host, &port, &path);
  if (host.empty()) RE2::FullMatch(settings["fs.defaultfs"], form, &scheme, &host, &port);
  if (host.empty()) input["path"].refuse("names no host, and fs.defaultFS is not set");
  if (scheme.ends_with("webhdfs")) return {fmt::format("{}://{}{}", scheme, host, port), path};
  const bool is_secure = settings["dfs.http.policy"] == "HTTPS_ONLY";
  // The key goes on with a name service and one of its nodes, where there are several.
  const std::string key = is_secure ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
  const auto of_service = settings.lower_bound(key + '.' + fold_name(host));
  std::string address =
      of_service != settings.end() && of_service->first.starts_with(key + '.' + fold_name(host))
          ? of_service->second
          : settings[key];
  if (address.empty()) address = host;
  if (address.starts_with("0.0.0.0")) address.replace(0, 7, host);
  return {(is_secure ? "swebhdfs://" : "webhdfs://") + address, path};
}

}  // namespace

std::vector<std::string> list_local_files(const Config& input) {
  const fs::path path = fs::absolute(input.required("path").text()).lexically_normal();
  std::error_code error;
  if (!fs::exists(path, error))
    input["path"].refuse(fmt::format("is {}, and there is no such file", quote(input["path"].text())),
                         "paths start at the working directory");
  if (!fs::is_directory(path)) {
    require_filter(input);
    return {path};
  }
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    // Hidden files are checksums and the like. The others are left by a mapping that is named like this
    // folder.
    static const RE2 no_data(R"(\..*|failure-data|load-progress_[\d-]+|edgemill\..*\.state)");
    if (!passes_filter(input, entry.path()) || RE2::FullMatch(entry.path().filename().string(), no_data))
      continue;
    if (entry.is_directory())
      input["path"].refuse(fmt::format("holds the folder {}, which would not be read",
                                       quote(entry.path().filename().string())),
                           "leave it out with a file_filter");
    files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> list_hdfs_files(const Config& input) {
  if (input["kerberos_config"]["enable"].boolean(false))
    input["kerberos_config"].refuse("is not supported", "give a delegation token in an ordinary job");
  const auto [root, path] = locate(input);
  const std::vector<RemoteEntry> entries = open_webhdfs(root, {})->list(path);
  if (entries.empty())
    input["path"].refuse(fmt::format("is {}, and {} has no file there", quote(input["path"].text()), root));
  std::vector<std::string> files;
  for (const RemoteEntry& entry : entries) {
    if (entry.path == path) require_filter(input);
    const fs::path folders = fs::path(entry.path.substr(path.size())).relative_path().parent_path();
    const bool is_wanted = std::all_of(folders.begin(), folders.end(), [&](const fs::path& name) {
      return passes_folder_filter(input, name);
    });
    if (is_wanted && entry.bytes > 0 && passes_filter(input, entry.path))
      files.push_back(fmt::format("{}/{}", root, entry.path));
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace edgemill::compat
