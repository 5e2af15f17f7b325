#include "fuzz/fuzzer.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/stopwatch.h"
#include "edgemill/error.h"
#include "fuzz/mutator.h"

// Only a sanitized build has it.
extern "C" [[gnu::weak]] std::int64_t edgemill_blocks_reached;

namespace edgemill::test {
namespace {

std::int64_t blocks_reached() { return &edgemill_blocks_reached != nullptr ? edgemill_blocks_reached : 0; }

long setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stol(value) : 0;
}

bool is_accepted(const std::string& input, const std::function<void(const std::string&)>& consume) {
  constexpr int most_seconds = 30;
  constexpr long most_kibibytes = 3 << 20;
  bool accepts = false;
  alarm(most_seconds);
  try {
    consume(input);
    accepts = true;
  } catch (const Error& error) {
    EXPECT_FALSE(error.problems().at(0).what.empty());
  } catch (const std::exception& error) {
    ADD_FAILURE() << "not one of our errors: " << error.what();
  }
  alarm(0);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  EXPECT_LT(usage.ru_maxrss, most_kibibytes);
  return accepts;
}

}  // namespace

void fuzz(std::vector<std::string> seeds, Bytes kind, int runs,
          const std::function<void(const std::string&)>& consume) {
  if (const char* file = std::getenv("FUZZ_INPUT")) {
    std::cout << (is_accepted(read_bytes(file), consume) ? "accepted\n" : "refused\n");
    return;
  }
  ASSERT_FALSE(seeds.empty());
  const auto kept = std::filesystem::temp_directory_path() /
                    fmt::format("edgemill-fuzz-{}-{}",
                                testing::UnitTest::GetInstance()->current_test_info()->name(), getpid());
  std::cout << "If this fails, FUZZ_INPUT=" << kept.string() << " repeats it.\n" << std::flush;
  const long seconds = setting("FUZZ_SECONDS");
  const std::size_t given = seeds.size();
  Mutator mutator(setting("FUZZ_SEED"), kind);
  std::size_t tried = 0;
  std::size_t accepted = 0;
  std::size_t novel = 0;
  for (const auto start = Clock::now();
       seconds > 0 ? seconds_since(start) < static_cast<double>(seconds) : tried < given + runs; ++tried) {
    const std::string input = tried < given ? seeds[tried] : mutator.mutate(seeds);
    // Not truncated in place, which would make some file systems flush it.
    std::filesystem::remove(kept);
    std::ofstream(kept, std::ios::binary) << input;
    const std::int64_t known = blocks_reached();
    const bool accepts = is_accepted(input, consume);
    if (testing::Test::HasFailure()) return;
    if (tried < given) continue;
    accepted += accepts ? 1 : 0;
    if (blocks_reached() == known) continue;
    ++novel;
    // A mutation of a refused input seldom gets further.
    seeds.insert(seeds.end(), accepts ? 4 : 1, input);
  }
  std::filesystem::remove(kept);
  std::cout << fmt::format("{} inputs, {} mutations accepted, {} reached new code\n", tried, accepted, novel);
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted + given, tried);
}

}  // namespace edgemill::test
