#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace edgemill::test {

// A public data set, which may be absent.
inline std::filesystem::path test_data(const std::string& name) {
  const char* folder = std::getenv("EDGEMILL_TEST_DATA");
  return std::filesystem::path(folder != nullptr ? folder : PROJECT_FOLDER "/../shared/data") / name;
}

inline std::vector<std::string> read_lines(const std::filesystem::path& file) {
  std::ifstream input(file);
  std::vector<std::string> lines;
  for (std::string line; std::getline(input, line);) lines.push_back(line);
  return lines;
}

}  // namespace edgemill::test
