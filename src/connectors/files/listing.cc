#include "connectors/files/listing.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <span>

#include <fmt/format.h>

#include "connectors/files/file_names.h"
#include "connectors/files/remote_files.h"
#include "core/names.h"

namespace edgemill {
namespace {

namespace fs = std::filesystem;
using FileIdentity = std::pair<dev_t, ino_t>;

bool is_pattern(const std::string& text) { return text.find_first_of("*?[") != std::string::npos; }

std::int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

// A file that was renamed after its last write was most likely moved into place whole.
bool is_settled(const struct stat& status) {
  const auto age = std::chrono::system_clock::now().time_since_epoch() -
                   std::chrono::nanoseconds(nanoseconds(status.st_mtim));
  return std::abs(std::chrono::duration<double>(age).count()) >= seconds_to_settle ||
         nanoseconds(status.st_ctim) > nanoseconds(status.st_mtim);
}

class Lister {
 public:
  Lister(const fs::path& folder, bool format_is_declared, bool may_be_empty)
      : folder_(folder),
        base_(fs::current_path() / folder),
        format_is_declared_(format_is_declared),
        may_be_empty_(may_be_empty) {}

  void add_path(const std::string& path) {
    if (path == "-") return add_standard_input();
    const std::size_t files_before = files_met_;
    const std::size_t notes_before = result_.notes.size();
    const std::size_t problems_before = result_.problems.size();
    std::error_code error;
    const bool exists = !path.empty() && fs::exists(base_ / path, error);
    if (exists || error) {
      add(path);
    } else if (is_pattern(path)) {
      const fs::path pattern(path);
      const std::vector<fs::path> parts(pattern.begin(), pattern.end());
      match({}, parts);
    } else {
      return report_missing(path);
    }
    if (may_be_empty_ || files_met_ > files_before || result_.problems.size() > problems_before) return;
    result_.problems.push_back({.file = shown(path),
                                .what = exists ? "this folder holds no data file" : "no data file matches",
                                .fix = result_.notes.size() > notes_before ? result_.notes[notes_before]
                                       : exists                            ? "name a file, a folder or a glob"
                                                                           : nearby_fix(path)});
  }

  Listing finish() && {
    for (auto& [identity, file] : files_) result_.files.push_back(std::move(file));
    std::ranges::sort(result_.files, {}, &ListedFile::name);
    return std::move(result_);
  }

 private:
  std::string shown(const fs::path& name) const {
    const fs::path path = (folder_ / name).lexically_normal();
    if (name.is_absolute() || path.is_relative()) return path;
    const fs::path nearby = path.lexically_relative(working_folder_);
    return nearby.empty() || *nearby.begin() == ".." ? path : nearby;
  }

  void report_unreadable(const fs::path& name, const std::error_code& error) {
    result_.problems.push_back({.file = shown(name), .what = "cannot be read: " + error.message()});
  }

  // Sorted, so that notes and problems come in the same order everywhere.
  std::vector<std::string> entries(const fs::path& folder, std::error_code& error) const {
    std::vector<std::string> names;
    for (fs::directory_iterator it(base_ / folder, error); !error && it != end(it); it.increment(error)) {
      names.push_back(it->path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  std::vector<std::string> entries(const fs::path& folder) {
    std::error_code error;
    auto names = entries(folder, error);
    if (error) report_unreadable(folder, error);
    return names;
  }

  bool is_folder(const fs::path& name) const {
    std::error_code ignored;
    return fs::is_directory(base_ / name, ignored);
  }

  // Suggests from the last folder of the path that exists.
  std::string nearby_fix(const fs::path& name) const {
    fs::path missing = name;
    while (missing.has_parent_path() && !is_folder(missing.parent_path())) missing = missing.parent_path();
    std::error_code ignored;
    auto names = entries(missing.parent_path(), ignored);
    std::erase_if(names, [](const std::string& entry) { return entry.starts_with('.'); });
    for (const std::string& entry : names) {
      if (entry.starts_with(missing.filename().string() + '.'))
        return fmt::format("did you mean {}?", quote(entry));
    }
    const std::string folder = shown(missing.parent_path() / ".");
    return suggest(missing.filename().string(), names,
                   "files in " + (folder == "." ? "this folder" : folder));
  }

  void report_missing(const std::string& path) {
    if (path.empty()) {
      result_.problems.push_back({.what = "the path is empty", .fix = "name a file, a folder or a glob"});
    } else if (path.find("://") != std::string::npos) {
      // A URL may hold a password, so it is not repeated.
      result_.problems.push_back(
          {.what = "the path is a URL, and only those of s3:// and webhdfs:// can be read",
           .fix = "download it, or pipe it in and use the path \"-\""});
    } else {
      result_.problems.push_back(
          {.file = shown(path),
           .what = "no such file",
           .fix = path.starts_with('~') ? "write ${HOME} in place of ~" : nearby_fix(path)});
    }
  }

  void keep(const FileIdentity& identity, ListedFile file) {
    ++files_met_;
    const auto [place, is_new] = files_.try_emplace(identity, file);
    // The shallowest name, since a deeper one may lead through a link.
    const auto rank = [](const std::string& name) { return std::pair(std::ranges::count(name, '/'), name); };
    if (!is_new && rank(file.name) < rank(place->second.name)) place->second = std::move(file);
  }

  void add_standard_input() {
    if (isatty(STDIN_FILENO) == 0) return keep({}, {.name = "-", .shown = "standard input", .is_pipe = true});
    result_.problems.push_back({.what = "the path \"-\" means standard input, but that is a terminal",
                                .fix = "pipe the data in, or name a file"});
  }

  void add(const fs::path& name) {
    const fs::path path = base_ / name;
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
      return report_unreadable(name, std::error_code(errno, std::generic_category()));
    }
    const FileIdentity identity(status.st_dev, status.st_ino);
    if (S_ISDIR(status.st_mode)) {
      if (!open_folders_.insert(identity).second) return;  // a link back to a folder above
      for (const std::string& entry : entries(name)) add_if_data(name / entry);
      open_folders_.erase(identity);
    } else if (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)) {
      keep(identity, {name.lexically_normal(), shown(name), path, status.st_size, S_ISFIFO(status.st_mode),
                      identity, nanoseconds(status.st_mtim), is_settled(status)});
    } else {
      result_.problems.push_back({.file = shown(name), .what = "this is not a file, a folder or a pipe"});
    }
  }

  bool is_wanted(const fs::path& name, Verdict verdict) {
    if (verdict == Verdict::ignore_with_note) result_.notes.push_back(passed_over_note(shown(name)));
    return verdict == Verdict::read;
  }

  void add_if_data(const fs::path& name) {
    const std::string last = name.filename();
    std::error_code ignored;
    const fs::file_status status = fs::status(base_ / name, ignored);
    const Verdict verdict = fs::is_other(status)       ? Verdict::ignore_with_note
                            : fs::is_directory(status) ? judge_folder(last)
                                                       : judge_file(last, format_is_declared_);
    if (is_wanted(name, verdict)) add(name);
  }

  // Adds what matches `parts` below the existing `prefix`.
  void match(const fs::path& prefix, std::span<const fs::path> parts) {
    if (parts.empty()) return add(prefix);
    const std::string part = parts.front();
    const auto rest = parts.subspan(1);
    if (!is_pattern(part)) {
      std::error_code ignored;
      if (fs::exists(base_ / prefix / part, ignored)) match(prefix / part, rest);
      return;
    }
    if (!is_folder(prefix)) return;
    const bool is_any_depth = part == "**" && !rest.empty();
    if (is_any_depth) match(prefix, rest);
    for (const std::string& entry : entries(prefix)) {
      if (fnmatch(part.c_str(), entry.c_str(), FNM_PERIOD) != 0) continue;
      const fs::path name = prefix / entry;
      if (rest.empty() && part.ends_with('*')) {
        add_if_data(name);
      } else if (rest.empty()) {
        if (judge_file(entry, true) != Verdict::ignore) add(name);
      } else if (is_folder(name) && (!part.starts_with('*') || is_wanted(name, judge_folder(entry)))) {
        // As in shells, ** does not follow links, which could lead in a circle.
        if (!is_any_depth) {
          match(name, rest);
        } else if (is_wanted(name,
                             fs::is_symlink(base_ / name) ? Verdict::ignore_with_note : Verdict::read)) {
          match(name, parts);
        }
      }
    }
  }

  fs::path folder_;
  fs::path base_;
  fs::path working_folder_ = fs::current_path();
  bool format_is_declared_;
  bool may_be_empty_;
  std::set<FileIdentity> open_folders_;
  std::map<FileIdentity, ListedFile> files_;
  std::size_t files_met_ = 0;
  Listing result_;
};

}  // namespace

Listing list_files(const SourceSpec& spec, const std::filesystem::path& folder, bool may_be_empty) {
  Lister lister(folder, !spec.format.empty(), may_be_empty);
  for (const std::string& path : spec.paths) {
    if (!is_remote_path(path)) lister.add_path(path);
  }
  if (spec.paths.empty()) lister.add_path("");
  Listing listing = std::move(lister).finish();
  add_remote_files(spec, may_be_empty, listing);
  return listing;
}

}  // namespace edgemill
