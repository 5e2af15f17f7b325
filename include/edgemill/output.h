#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>

#include "edgemill/graph.h"

namespace edgemill {

struct OutputOptions {
  std::filesystem::path file;  // empty: standard output
  std::string format;          // table, csv, jsonl or parquet; empty: by the file's name, else table
  std::stop_token stop;
};

// Writes the table and returns its number of rows. A file appears only once it is complete.
std::int64_t write_table(const Table& table, const OutputOptions& options = {});

}  // namespace edgemill
