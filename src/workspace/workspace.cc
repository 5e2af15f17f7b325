#include "workspace/workspace.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <ranges>
#include <utility>

#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include "connectors/graphs/graphs.h"
#include "connectors/redis/survey.h"
#include "connectors/sql/address.h"
#include "core/names.h"
#include "core/small_file.h"
#include "core/url.h"
#include "edgemill/output.h"
#include "pipeline/targets.h"
#include "store/catalog.h"
#include "workspace/boundary.h"
#include "workspace/job_secrets.h"

namespace edgemill::workspace {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_inside(const fs::path& path) {
  try {
    require_inside(path);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

// A damaged graph counts, so that opening it says what is wrong.
bool has_versions(const fs::path& folder) {
  try {
    return store::Catalog({&local_file_system(), folder}).latest_version() > 0;
  } catch (const Error&) {
    return true;
  }
}

// Nearest first, so that a large tree costs only its far ends.
Contents find_contents() {
  constexpr int most_entries = 20'000;
  constexpr std::size_t most_files = 300;
  Contents contents;
  int seen = 0;
  for (std::deque<fs::path> folders = {"."}; !folders.empty() && seen < most_entries; folders.pop_front()) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folders.front(), ignored)) {
      if (++seen > most_entries && folders.front() != ".") break;
      const fs::path path = entry.path().lexically_normal();
      const bool is_link = entry.is_symlink(ignored);
      if (path.filename().string().starts_with('.') || (is_link && !is_inside(path))) continue;
      if (is_there(path / "catalog.db") && is_there(path / "lock")) {
        if (has_versions(path)) contents.graphs.insert(path);
      } else if (entry.is_directory(ignored)) {
        if (!is_link && path.filename() != "node_modules") folders.push_back(path);
      } else if (is_job_file(path)) {
        contents.jobs[path];
      } else if (contents.files.size() < most_files) {
        contents.files.insert(path);
      }
    }
  }
  return contents;
}

MaskedJob read_masked(const std::string& path) {
  require_inside(path);
  if (!is_job_file(path))
    throw UsageError(
        Problem{.file = path, .what = "there is no such job", .fix = "give a YAML file that has `sources:`"});
  const std::string text = read_small_file(path);
  arrow::util::InitializeUTF8();
  // It could not be saved as it was.
  if (!arrow::util::ValidateUTF8(text))
    throw UsageError(Problem{.file = path, .what = "the job is not UTF-8 text", .fix = "save it as UTF-8"});
  return mask_passwords(text, path);
}

// Not a hash, against which a password could be guessed.
std::string revision_of(const std::string& path) {
  return fmt::format("{:x}-{}",
                     static_cast<std::uint64_t>(fs::last_write_time(path).time_since_epoch().count()),
                     fs::file_size(path));
}

void require_new(const fs::path& path) {
  require_inside(path);
  if (is_there(path))
    throw Conflict(Problem{.file = path, .what = "the file exists", .fix = "choose another name"});
}

void require_job_text(const std::string& path, const std::string& text) {
  if (is_job_text(path, text)) return;
  throw UsageError(Problem{.file = path,
                           .what = "a job's name ends in .yaml, .yml or .json, and its text has `sources:`",
                           .outcome = "Nothing was saved."});
}

void write_file(const fs::path& path, const std::string& text) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  write_text(text, path);
}

}  // namespace

Contents Workspace::list() {
  Contents contents = find_contents();
  for (auto& [path, graph] : contents.jobs) {
    try {
      const Job job = parse_job(unmask(path, read(path).text), path, variables_for(path));
      const fs::path folder = pipeline::state_folder(job, nullptr);
      if (is_inside(folder)) graph = fs::relative(fs::absolute(folder));
    } catch (const Error&) {
      graph.clear();  // Opening the job says what is wrong.
    }
  }
  return contents;
}

Graph Workspace::open_graph(const std::string& folder, std::optional<std::int64_t> version) const {
  require_inside(folder);
  return Graph(folder, version);
}

JobFile Workspace::read(const std::string& path) const { return {read_masked(path).text, revision_of(path)}; }

JobFile Workspace::save(const std::string& path, const std::string& text,
                        const std::optional<std::string>& revision) {
  const std::scoped_lock lock(saving_);
  if (!revision) {
    require_new(path);
  } else if (read(path).revision != *revision) {
    throw Conflict(
        Problem{.file = path,
                .what = "the file has been changed since it was opened",
                .outcome = "Nothing was saved.",
                .fix = "copy what you want to keep, then discard your edits to see the file as it is now"});
  }
  require_job_text(path, text);
  const std::string whole = unmask(path, text);
  const fs::perms permissions = revision ? fs::status(path).permissions() : fs::perms::unknown;
  write_file(fs::weakly_canonical(fs::absolute(path)), whole);
  if (revision) fs::permissions(path, permissions);
  return read(path);
}

std::vector<std::string> Workspace::draft(const std::string& path, const std::vector<std::string>& sources,
                                          const DraftOptions& options) {
  require_new(path);
  require_job_text(path, "sources:");
  Variables passwords;
  for (const std::string& source : sources) {
    if (sql::is_database_url(source) || is_graph_url(source) || redis::is_url(source)) {
      require_inside({.url = source}, ".");
    } else {
      require_inside({.paths = {source}}, ".");
    }
    if (!sql::is_database_url(source)) continue;
    if (const std::string name = sql::without_password(source).variable; !name.empty())
      passwords[name] = sql::parse_address(source, {}, ".").password();
  }
  JobDraft made = draft_job(sources, path, options);
  const std::scoped_lock lock(saving_);
  made.files[path] = made.yaml;
  for (const auto& [file, text] : made.files) require_new(file);
  for (const auto& [file, text] : made.files) write_file(file, text);
  set_variables(path, passwords);
  return made.notes;
}

void Workspace::set_variables(const std::string& path, const Variables& values) {
  read(path);
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, value] : values) set_[fs::canonical(path)][name] = value;
}

Variables Workspace::variables_for(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto own = set_.find(fs::weakly_canonical(fs::absolute(path)));
  Variables variables = own != set_.end() ? own->second : Variables();
  variables.insert(given_.begin(), given_.end());
  return variables;
}

std::map<std::string, bool> Workspace::variables_of(const std::string& path, const std::string& text) const {
  const Variables given = variables_for(path);
  std::map<std::string, bool> names;
  for (const VariableUse& use : find_variables(text, path)) {
    const bool is_given = given.contains(use.name);
    // Between a rule's backticks, ${...} is the rule's own.
    const bool may_be_template = use.value.find('`') != std::string::npos;
    if (use.name.starts_with("hidden-") || (may_be_template && !is_given)) continue;
    names[use.name] = is_given || (use.is_for_connecting() && std::getenv(use.name.c_str()) != nullptr);
  }
  return names;
}

// A secret stays where the saved job has it, since from anywhere else it could be made to show.
std::string Workspace::unmask(const std::string& path, const std::string& text) {
  require_inside(path);
  const MaskedJob saved = is_there(path) ? read_masked(path) : MaskedJob();
  const std::vector<VariableUse> uses = find_variables(text, path);
  std::vector<VariableUse> saved_uses;
  try {
    saved_uses = find_variables(saved.text, path);
  } catch (const UsageError&) {
    // A job with broken YAML is being mended, so only its lines can be compared.
    std::ranges::copy_if(uses, std::back_inserter(saved_uses), [&](const VariableUse& use) {
      return use.is_for_connecting() && saved.text.find(use.value) != std::string::npos;
    });
  }
  const Variables given = variables_for(path);
  std::vector<Problem> mistakes;
  for (const VariableUse& use : uses) {
    const auto refuse = [&](const char* what, const char* fix) {
      mistakes.push_back(
          {.file = path, .line = use.line, .what = fmt::format("${{{}}} {}", use.name, what), .fix = fix});
    };
    const bool is_saved = std::ranges::find(saved_uses, use) != saved_uses.end();
    const bool is_given = given.contains(use.name);
    const char* value = is_given ? given.at(use.name).c_str() : std::getenv(use.name.c_str());
    if (use.name.starts_with("hidden-")) {
      if (!is_saved)
        refuse("stands for a password only in the value that it was saved in",
               "type the password here again");
    } else if (value == nullptr || (is_given && !looks_secret(use.name, value))) {
      continue;
    } else if (use.is_for_connecting() && (is_given || is_saved)) {
      const std::scoped_lock lock(mutex_);
      secrets_.insert(value);
    } else if (is_given) {
      refuse("may be a secret, so the console uses it only in a URL, a path or a client's setting",
             "if it is none, give it another name");
    } else {
      refuse("would take its value from the environment, which the console keeps from the browser",
             "give it a value under Variables, or with `edgemill serve --set NAME=VALUE`");
    }
  }
  if (!mistakes.empty()) throw UsageError(mistakes);
  std::string restored = restore_passwords(text, saved);
  if (const auto line = find_exposure(text, restored, path))
    throw UsageError(Problem{.file = path,
                             .line = *line,
                             .what = "a hidden password cannot stand here",
                             .fix = "remove it, or type it again"});
  return restored;
}

Job Workspace::open_job(const std::string& path, const std::string& text) {
  Job job = parse_job(unmask(path, text), path, variables_for(path));
  if (std::vector<Problem> escapes = find_escapes(job); !escapes.empty())
    throw UsageError(std::move(escapes));
  return job;
}

Job Workspace::outline(const std::string& path, const std::string& text) {
  Variables themselves;
  for (const VariableUse& use : find_variables(text, path)) themselves[use.name] = "${" + use.name + '}';
  return parse_job(text, path, themselves);
}

std::string Workspace::scrub(std::string text) const {
  const std::scoped_lock lock(mutex_);
  // A secret goes before those that it starts with.
  for (const std::string& secret : secrets_ | std::views::reverse)
    text = hide_secret(std::move(text), secret);
  return text;
}

}  // namespace edgemill::workspace
