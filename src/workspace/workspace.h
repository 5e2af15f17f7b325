// The jobs and graphs under the working folder, for a user who may edit and run them, but may neither leave
// the folder nor learn its secrets. docs/console.md has the rules.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "edgemill/draft.h"
#include "edgemill/job.h"

namespace edgemill::workspace {

// The file is not as the caller last saw it.
class Conflict : public UsageError {
 public:
  using UsageError::UsageError;
};

struct Contents {
  std::map<std::string, std::string> jobs;  // each with the folder of its graph or state, if that is known
  std::set<std::string> graphs;
  std::set<std::string> files;  // some of the others
};

struct JobFile {
  std::string text;  // with its passwords hidden
  std::string revision;
};

// Safe to share between threads. A wrong path or text throws UsageError.
class Workspace {
 public:
  explicit Workspace(Variables variables) : given_(std::move(variables)) {}

  Contents list();
  Graph open_graph(const std::string& folder, std::optional<std::int64_t> version) const;

  JobFile read(const std::string& path) const;
  // With no revision, it makes a new file.
  JobFile save(const std::string& path, const std::string& text, const std::optional<std::string>& revision);
  // As `edgemill init`. It returns the draft's notes.
  std::vector<std::string> draft(const std::string& path, const std::vector<std::string>& sources,
                                 const DraftOptions& options);

  // As --set, for one job and until the program ends.
  void set_variables(const std::string& path, const Variables& values);
  // Those that the text uses: whether each has a value.
  std::map<std::string, bool> variables_of(const std::string& path, const std::string& text) const;

  // The job that this text would be if it were saved there, ready to check or to load.
  Job open_job(const std::string& path, const std::string& text);
  // The same with each ${NAME} left as it is, to show and not to run.
  static Job outline(const std::string& path, const std::string& text);

  // A message, less the secret values that jobs have been given.
  std::string scrub(std::string text) const;

 private:
  Variables variables_for(const std::string& path) const;
  std::string unmask(const std::string& path, const std::string& text);

  const Variables given_;
  mutable std::mutex mutex_;
  std::mutex saving_;
  std::map<std::string, Variables> set_;  // by job
  std::set<std::string> secrets_;
};

}  // namespace edgemill::workspace
