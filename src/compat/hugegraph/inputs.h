// From an input of the mapping file to a source of ours.
#pragma once

#include "compat/job_text.h"
#include "edgemill/job.h"

namespace edgemill::compat {

struct LoaderInput {
  enum Cells { text, json, typed };

  Json source;
  Cells cells = text;
  std::vector<std::string> columns;  // of JSON, those of its first rows
  std::vector<std::string> integer_columns;
  bool is_sql = false;
  bool is_stream = false;
  bool never_ends = false;
  Json date_formats;
  std::string time_zone;
  Json list_format = Json::object();

  bool has_no_files() const { return source.contains("path") && source["path"].empty(); }
};

// It reads nothing. Passwords go to `secrets`.
LoaderInput translate_input(const Config& input, bool lists_files, Variables& secrets);

// Makes it read a file of failed rows in place of its own.
void read_failures_instead(LoaderInput& input, const std::filesystem::path& failures);

// Finds its columns, and counts its rows up to `most`.
std::int64_t probe(LoaderInput& input, const Variables& secrets, std::int64_t most);

}  // namespace edgemill::compat
