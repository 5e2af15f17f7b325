// Feeds a parser with mutations of some sound inputs. CONTRIBUTING.md says how to run it for longer.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace edgemill::test {

enum class Bytes { text, binary };

// `consume` may throw an edgemill::Error. Any other exception, failed expectation, crash or hang fails the
// test, as does a run in which no mutation is accepted, or none refused.
void fuzz(std::vector<std::string> seeds, Bytes kind, int runs,
          const std::function<void(const std::string&)>& consume);

std::string read_bytes(const std::filesystem::path& file);

struct SampleFile {
  std::string group;  // the test that it is from
  std::string name;
  std::string bytes;
};

// The small files of the other tests and of the examples, with those that stand inside cases.
const std::vector<SampleFile>& sample_files();
std::vector<std::string> samples_ending_in(const std::vector<std::string>& endings);

}  // namespace edgemill::test
