#include <algorithm>
#include <fstream>
#include <sstream>

#include "fuzz/fuzzer.h"

namespace edgemill::test {
namespace {

void add_files_of_case(const std::filesystem::path& file, std::vector<SampleFile>& samples) {
  constexpr std::string_view opening = "--- file ";
  std::istringstream lines(read_bytes(file));
  bool is_in_file = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("--- ")) {
      is_in_file = line.starts_with(opening);
      if (is_in_file) samples.push_back({file.stem(), line.substr(opening.size())});
    } else if (is_in_file) {
      samples.back().bytes += line + '\n';
    }
  }
}

std::vector<SampleFile> find_samples() {
  constexpr std::uintmax_t most_bytes = 8 << 10;
  std::vector<std::filesystem::path> files;
  for (const char* folder :
       {"/tests/cases", "/tests/awkward", "/tests/hugegraph-loader/examples", "/examples"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(PROJECT_FOLDER + std::string(folder))) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
  }
  std::ranges::sort(files);
  std::vector<SampleFile> samples;
  for (const auto& file : files) {
    if (file.extension() == ".case") {
      add_files_of_case(file, samples);
    } else if (std::filesystem::file_size(file) <= most_bytes) {
      samples.push_back({file.parent_path().filename(), file.filename(), read_bytes(file)});
    }
  }
  return samples;
}

}  // namespace

std::string read_bytes(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

const std::vector<SampleFile>& sample_files() {
  static const std::vector<SampleFile> samples = find_samples();
  return samples;
}

std::vector<std::string> samples_ending_in(const std::vector<std::string>& endings) {
  std::vector<std::string> chosen;
  for (const SampleFile& sample : sample_files()) {
    if (std::ranges::any_of(endings,
                            [&](const std::string& ending) { return sample.name.ends_with(ending); }))
      chosen.push_back(sample.bytes);
  }
  return chosen;
}

}  // namespace edgemill::test
