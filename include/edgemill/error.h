#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace edgemill {

// One thing that is wrong. Only `what` is always set.
struct Problem {
  std::string file;
  std::int64_t line = 0;  // from 1; the row number in a format without lines
  int column = 0;         // from 1, counted in cells
  std::string column_name;
  std::string what;
  std::string text;     // the offending line
  std::string outcome;  // what became of the data
  std::string fix;
  std::size_t mark_begin = 0;  // the bytes of `text` to point at, if any
  std::size_t mark_end = 0;
};

// `file, line 3, column 2 ("km"): what`, then the text, outcome and fix on lines of their own.
// Control characters in users' data are escaped, so the result is safe to print to a terminal.
std::string to_string(const Problem& problem);

// Everything that edgemill throws on purpose. There is at least one problem.
class Error : public std::runtime_error {
 public:
  explicit Error(std::vector<Problem> problems);
  explicit Error(Problem problem) : Error(std::vector{std::move(problem)}) {}

  const std::vector<Problem>& problems() const { return problems_; }
  // For a caller that knows more than the thrower did. what() keeps its first wording.
  std::vector<Problem>& problems() { return problems_; }

 private:
  std::vector<Problem> problems_;
};

// The job or the arguments are wrong. Nothing was written.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Input or stored data cannot be understood.
class DataError : public Error {
 public:
  using Error::Error;
};

// A read or a write failed.
class IoError : public Error {
 public:
  using Error::Error;
};

// The caller asked to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error(Problem{.what = "interrupted"}) {}
};

}  // namespace edgemill
