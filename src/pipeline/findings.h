#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "edgemill/job.h"

namespace edgemill::pipeline {

// Collects what is wrong with a job, or worth saying about it, so that the user hears it all at once.
class Findings {
 public:
  explicit Findings(const Job& job) : file_(job.file), mistakes_(job.mistakes) {}

  void add(Problem problem) { mistakes_.push_back(std::move(problem)); }
  // For one whose line is in the job.
  void add_to_job(Problem problem) {
    problem.file = file_;
    add(std::move(problem));
  }
  void mistake(int line, std::string what, std::string fix) {
    add({.file = file_, .line = line, .what = std::move(what), .fix = std::move(fix)});
  }
  // Runs a step whose UsageError is a mistake on that line of the job.
  template <class Action>
  bool attempt(int line, const std::string& subject, Action action) {
    try {
      action();
      return true;
    } catch (const UsageError& error) {
      for (const Problem& problem : error.problems()) {
        const std::string file = problem.file.empty() ? "" : problem.file + ": ";
        mistake(line, subject + file + problem.what, problem.fix);
      }
      return false;
    }
  }
  // Any thread may call this one.
  void note(const std::string& text) {
    const std::scoped_lock lock(noting_);
    if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(text);
  }

  bool has_mistakes() const { return !mistakes_.empty(); }
  const std::vector<std::string>& notes() const { return notes_; }

  void throw_mistakes() {
    if (mistakes_.empty()) return;
    std::ranges::stable_sort(mistakes_, {}, [&](const Problem& problem) {
      return std::pair(problem.file != file_, problem.line);
    });
    throw UsageError(mistakes_);
  }

 private:
  std::string file_;
  std::vector<Problem> mistakes_;
  std::mutex noting_;
  std::vector<std::string> notes_;
};

}  // namespace edgemill::pipeline
