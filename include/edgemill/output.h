#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>

#include "edgemill/graph.h"

namespace edgemill {

struct OutputOptions {
  std::filesystem::path file;  // empty or "-": standard output
  // table, csv, jsonl or parquet. Empty: by the file's name, else table on a terminal and csv elsewhere.
  std::string format;
  std::stop_token stop;
  bool guard_formulas = false;  // in CSV, put ' before text that a spreadsheet would run
  int threads = 0;              // 0: every core
};

// Writes the table and returns its number of rows. A file appears only once it is complete.
std::int64_t write_table(const Table& table, const OutputOptions& options = {});

// Likewise for text, such as a job.
void write_text(const std::string& text, const std::filesystem::path& file);

}  // namespace edgemill
