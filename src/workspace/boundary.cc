#include "workspace/boundary.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <utility>

#include <re2/re2.h>

#include "connectors/files/listing.h"
#include "connectors/redis/settings.h"
#include "connectors/sql/address.h"
#include "core/names.h"
#include "traversal/program_run.h"

namespace edgemill::workspace {
namespace {

namespace fs = std::filesystem;

constexpr const char* use_command_line = "run this job from the command line";

bool is_remote(const std::string& path) {
  static const RE2 scheme(R"(^[a-zA-Z][\w+]*://)");
  return RE2::PartialMatch(path, scheme);
}

[[noreturn]] void refuse(std::string what, std::string fix = use_command_line) {
  throw UsageError(Problem{.what = std::move(what), .fix = std::move(fix)});
}

void require_data_file(const fs::path& path) {
  static const std::set<std::string> others = {".yaml", ".yml", ".properties", ".so", ".pem", ".key"};
  require_inside(path);
  const fs::path file = fs::weakly_canonical(path);
  if (others.contains(fold_name(file.extension().string())) || is_job_file(file))
    refuse(quote(path.filename().string()) + " is not data, so the console neither reads nor writes it");
}

void require_no_pipe(const std::string& path) {
  if (path == "-") refuse("the console has no standard input or output");
}

void require_database(const std::string& url, const sql::Settings& client, const fs::path& folder,
                      const std::vector<std::string>& statements) {
  const sql::Address address = sql::parse_address(url, client, folder);
  if (address.brand != sql::Brand::sqlite) return;
  if (address.get("database") != ":memory:") require_data_file(address.get("database"));
  static const RE2 opens_file(R"((?is)(^|;)(\s|\x{FEFF}|--[^\n]*\n|/\*.*?\*/)*(attach|vacuum|pragma)\b)");
  for (const std::string& statement : statements) {
    if (RE2::PartialMatch(statement, opens_file))
      refuse("ATTACH, VACUUM and PRAGMA could leave the served folder");
  }
}

template <class Spec>
void require_descriptions(const Spec& spec, const fs::path& folder) {
  for (const std::string& file : {spec.avro_schema, spec.gora_mapping}) {
    if (!file.empty()) require_data_file(folder / file);
  }
}

void require_table(const TableMapping& table, const fs::path& folder) {
  require_descriptions(table, folder);
  require_no_pipe(table.into);
  std::vector<std::string> statements = table.before;
  statements.insert(statements.end(), table.after.begin(), table.after.end());
  if (sql::is_database_url(table.into)) return require_database(table.into, table.client, folder, statements);
  if (!is_remote(table.into)) require_data_file(folder / table.into);
}

}  // namespace

void require_inside(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  // A link to nothing is left as it is, and writing through it would make its target.
  for (fs::path above = real; !error && above.has_relative_path(); above = above.parent_path()) {
    if (std::error_code ignored; fs::is_symlink(above, ignored)) real = "/";
  }
  const fs::path relative = real.lexically_relative(fs::current_path());
  const auto is_hidden = [](const fs::path& part) { return part != "." && part.string().starts_with('.'); };
  if (error || path.string().find('\0') != std::string::npos || relative.empty() || *relative.begin() == "..")
    refuse(quote(path.lexically_normal().string()) + " is outside the served folder",
           "move it inside, or start `edgemill serve` in a folder above it");
  if (std::ranges::any_of(relative, is_hidden))
    refuse(quote(relative.string()) + " is hidden, so the console does not open it", "rename it");
}

bool is_job_text(const fs::path& file, std::string_view text) {
  static const RE2 yaml(R"((?m)(?:^\xEF\xBB\xBF|^|[{,]\s*)["']?sources["']?\s*:)", RE2::Latin1);
  // Most JSON is data, which may have any one key.
  static const RE2 sources(R"("sources"\s*:\s*\{)");
  static const RE2 mappings(R"re("(vertices|edges|tables)"\s*:\s*\[\s*[{\]]|"into"\s*:\s*")re");
  const std::string extension = fold_name(file.extension().string());
  if (extension == ".json") return RE2::PartialMatch(text, sources) && RE2::PartialMatch(text, mappings);
  return (extension == ".yaml" || extension == ".yml") && RE2::PartialMatch(text, yaml);
}

bool is_job_file(const fs::path& file) {
  static const std::set<std::string> extensions = {".yaml", ".yml", ".json"};
  std::error_code ignored;
  if (!extensions.contains(fold_name(file.extension().string())) || !fs::is_regular_file(file, ignored))
    return false;
  std::string start(64 << 10, '\0');
  start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
  return is_job_text(file, start);
}

void require_inside(const SourceSpec& source, const fs::path& folder) {
  require_descriptions(source, folder);
  if (!source.catalog.empty()) {
    require_inside(folder / source.catalog);
    if (!source.catalog.ends_with(".properties")) refuse("a catalog's name must end in .properties");
    require_inside(redis::read_settings(folder / source.catalog, folder).descriptions);
  }
  if (source.url.starts_with("graph:")) require_inside(folder / source.url.substr(6));
  if (sql::is_database_url(source.url)) require_database(source.url, source.client, folder, {source.query});
  SourceSpec local = source;
  std::erase_if(local.paths, is_remote);
  for (const std::string& path : local.paths) {
    require_no_pipe(path);
    require_inside(folder / path);
  }
  if (local.paths.empty()) return;
  for (const ListedFile& file : list_files(local, folder, true).files) require_data_file(file.path);
}

std::vector<Problem> find_escapes(const Job& job) {
  std::vector<Problem> escapes;
  const auto attempt = [&](int line, const auto& action) {
    try {
      action();
    } catch (const UsageError& error) {
      for (const Problem& problem : error.problems())
        escapes.push_back({.file = job.file, .line = line, .what = problem.what, .fix = problem.fix});
    }
  };
  if (job.into.find("://") == std::string::npos) attempt(0, [&] { require_inside(job.folder / job.into); });
  for (const SourceSpec& source : job.sources)
    attempt(source.line, [&] { require_inside(source, job.folder); });
  for (const TableMapping& table : job.tables) attempt(table.line, [&] { require_table(table, job.folder); });
  for (const TraversalSpec& traversal : job.traversals) {
    if (traversal::names_library(traversal.algorithm))
      attempt(traversal.line, [&] { require_inside(job.folder / traversal.algorithm); });
  }
  return escapes;
}

}  // namespace edgemill::workspace
