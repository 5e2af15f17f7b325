// What goes wrong around a graph gives a clear error and loses nothing.
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "pipeline/load.h"
#include "support/faulty_file_system.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"

namespace edgemill::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class StoreFailure : public testing::Test {
 protected:
  StoreFailure() {
    add_roads("1.csv", 0);
    load(job);
    first_version = elements_of(Graph(graph));
    first_files = segment_files();
    add_roads("2.csv", 100);
  }

  void add_roads(const std::string& file, int first) const {
    std::string text = "from,to,km\n";
    for (int n = first; n < first + 100; ++n) text += fmt::format("t{},t{},{}\n", n, n * 7 % 90, n);
    folder.write("roads/" + file, text);
  }

  std::vector<fs::path> segment_files() const {
    return sorted(std::vector<fs::path>(fs::directory_iterator(graph / "segments"), {}));
  }

  void expect_first_version_alone() const {
    EXPECT_EQ(Graph(graph).info().version, 1);
    EXPECT_EQ(elements_of(Graph(graph)), first_version);
    EXPECT_EQ(segment_files(), first_files);
  }

  static void flip_byte(const fs::path& file, std::int64_t offset) {
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = stream.seekg(offset).get();
    stream.seekp(offset).put(static_cast<char>(byte ^ 1));
  }

  ScratchFolder folder;
  fs::path graph = folder.path() / "g";
  Job job = parse_job(R"(
into: g
sources: {roads: roads}
edges: [{label: road, source: roads, from: {label: town, id: from}, to: {label: town, id: to}}])",
                      folder.path() / "job.yaml");
  Lines first_version;
  std::vector<fs::path> first_files;
};

TEST_F(StoreFailure, MissingInputIsNamed) {
  job.sources[0].paths.emplace_back("more.csv");
  EXPECT_THAT(message_of<UsageError>([&] { load(job); }), AllOf(HasSubstr("line 3"), HasSubstr("more.csv")));
  expect_first_version_alone();
}

TEST_F(StoreFailure, InputThatVanishesDuringTheLoadIsNamed) {
  for (int n = 3; n < 40; ++n) add_roads(fmt::format("{}.csv", n), n * 100);
  const LoadOptions options{
      .on_progress = [&](const Progress&) { fs::remove(folder.path() / "roads/9.csv"); }};
  EXPECT_THAT(message_of<IoError>([&] { load(job, options); }),
              AllOf(HasSubstr("9.csv"), HasSubstr("still at version 1")));
  expect_first_version_alone();
}

TEST_F(StoreFailure, FullDiskKeepsTheLastVersionAndTheNextLoadFinishes) {
  FaultyFileSystem files(folder.path());
  files.fails = [](int, std::string_view operation) { return operation == "write"; };
  EXPECT_THAT(message_of<IoError>([&] { pipeline::run_load(job, {}, files); }),
              HasSubstr("still at version 1"));
  expect_first_version_alone();
  EXPECT_EQ(load(job).counts.loaded, 100);
  EXPECT_EQ(Graph(graph).info().edges[0].count, 200);
}

TEST_F(StoreFailure, SecondWriterIsRefusedWhileReadersGoOn) {
  std::string refusal;
  const LoadOptions options{.on_progress = [&](const Progress&) {
    refusal = message_of<IoError>([&] { load(job); });
    EXPECT_EQ(elements_of(Graph(graph)), first_version);
  }};
  EXPECT_EQ(load(job, options).version, 2);
  EXPECT_THAT(refusal, HasSubstr("another process is writing"));
  EXPECT_EQ(Graph(graph).info().edges[0].count, 200);
}

TEST_F(StoreFailure, StopKeepsTheLastVersion) {
  std::stop_source stop;
  const LoadOptions options{.stop = stop.get_token(),
                            .on_progress = [&](const Progress&) { stop.request_stop(); }};
  EXPECT_THROW(load(job, options), Cancelled);
  expect_first_version_alone();
}

TEST_F(StoreFailure, DamageIsReportedOrHarmless) {
  const fs::path& file = first_files.at(0);
  int reported = 0;
  int tried = 0;
  for (std::int64_t offset = 0; std::cmp_less(offset, fs::file_size(file)); offset += 61, ++tried) {
    flip_byte(file, offset);
    const std::string verdict = message_of<DataError>([&] { Graph(graph).verify(); });
    const bool is_reported = verdict.find(file.filename().string()) != std::string::npos;
    reported += is_reported ? 1 : 0;
    try {
      EXPECT_EQ(elements_of(Graph(graph)), first_version) << "byte " << offset;
    } catch (const DataError&) {
      EXPECT_TRUE(is_reported) << "byte " << offset;
    }
    flip_byte(file, offset);
  }
  // The rest is padding between segments.
  EXPECT_GT(reported, tried * 9 / 10);
}

TEST_F(StoreFailure, CutOrMissingFilesAreNamed) {
  const auto verdict = [&] { return message_of<DataError>([&] { elements_of(Graph(graph)); }); };
  fs::resize_file(first_files.at(0), 100);
  EXPECT_THAT(verdict(), AllOf(HasSubstr(first_files[0].filename()), HasSubstr("cut short")));
  fs::remove(first_files[0]);
  EXPECT_THAT(verdict(), HasSubstr("it is missing"));
}

TEST_F(StoreFailure, LostCatalogNeverCostsTheSegments) {
  for (const bool is_empty : {true, false}) {
    is_empty ? fs::resize_file(graph / "catalog.db", 0) : void(fs::remove(graph / "catalog.db"));
    EXPECT_THAT(message_of<DataError>([&] { load(job); }), HasSubstr("catalog.db"));
    EXPECT_EQ(segment_files(), first_files);
  }
}

}  // namespace
}  // namespace edgemill::test
