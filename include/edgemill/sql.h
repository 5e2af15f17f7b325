// SQL, in SQLite's dialect, over Redis tables, a graph's labels and a job's sources; see docs/sql.md.
#pragma once

#include "edgemill/graph.h"
#include "edgemill/job.h"

namespace edgemill {

struct SqlOptions {
  std::filesystem::path catalog;  // the properties file of a Redis connector
  std::optional<Graph> graph;
  std::optional<Job> job;
  bool pushes_down = true;  // false: SQLite does all filtering and joining, which gives the same rows
  bool opens_files = true;  // false: ATTACH, VACUUM INTO and PRAGMA are refused
  std::optional<std::int64_t> most_rows;  // a statement stops once it has given this many
};

struct SqlResult {
  Table rows;                      // null for a statement that gives none, such as CREATE TEMP VIEW
  std::vector<std::string> notes;  // on values that could not be read, and are NULL
};

// Use it from one thread at a time.
class SqlSession {
 public:
  explicit SqlSession(SqlOptions options);
  ~SqlSession();

  // Runs one statement to its end, so a result is never partial. A large one waits in a temporary file.
  SqlResult run(const std::string& statement, const std::stop_token& stop = {});

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

// Takes the statements that end in a semicolon from the front of the text. It leaves an unfinished one, or
// nothing.
std::vector<std::string> take_statements(std::string& text);

}  // namespace edgemill
