#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>

#include "edgemill/graph.h"

namespace edgemill {

struct OutputOptions {
  std::filesystem::path file;  // empty or "-": standard output
  // table, csv, jsonl, parquet or avro. Empty: by the file's name, else table on a terminal and csv
  // elsewhere.
  std::string format;
  std::stop_token stop;
  bool guard_formulas = false;  // in CSV, put ' before text that a spreadsheet would run
  int threads = 0;              // 0: every core
};

// Writes the table and returns its number of rows. A file appears only once it is complete.
std::int64_t write_table(const Table& table, const OutputOptions& options = {});

// The whole graph as one GraphML file, or as a folder of files for `neo4j-admin database import`. The second
// returns the command that imports them.
void write_graphml(const Graph& graph, const OutputOptions& options = {});
std::string write_neo4j_import(const Graph& graph, const std::filesystem::path& folder,
                               const std::stop_token& stop = {});

// Like write_table() for text, such as a job.
void write_text(const std::string& text, const std::filesystem::path& file);

}  // namespace edgemill
