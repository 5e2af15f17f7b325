// Each of the store's operations fails in turn: once, or for good as when the power is cut. What survives
// opens at a whole version no older than the last that was acknowledged, and the same command then finishes.
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "pipeline/load.h"
#include "store/store_target.h"
#include "support/faulty_file_system.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"

namespace edgemill::test {
namespace {

namespace fs = std::filesystem;

// Its five windows are enough to cause merges. A memory of one byte makes the sorts spill.
constexpr const char* job_text = R"(
sources:
  roads: {path: roads.csv, window: {rows: 3}}
  cuts: {path: cuts.csv, window: {rows: 1}}
edges:
  - {label: road, source: roads, from: &a {label: town, id: a}, to: &b {label: town, id: b}, properties: {km: int32}}
  - {label: road, source: cuts, from: *a, to: *b, mode: delete}
traversals: [{name: far, algorithm: sssp, from: 1, weight: km}]
)";
const LoadOptions spilling{.threads = 1, .memory = 1};

Lines contents_of(const Graph& graph) {
  Lines lines = elements_of(graph);
  for (const Table& table : {graph.rejects(), graph.result("far"), graph.changes("far")}) {
    std::ranges::move(lines_of(table), std::back_inserter(lines));
  }
  return lines;
}

// The parameter picks a share of the operations, so that the shares can run side by side.
class Crash : public testing::TestWithParam<int> {
 public:
  static constexpr int shares = 4;

 protected:
  Crash() {
    inputs.write("roads.csv",
                 "a,b,km\n1,2,5\n2,3,1\n1,3,9\n3,4,x\n3,5,2\n5,6,1\n6,1,1\n1,6,30\n4,4,4\n2,5,7\n2,5,7\n7,8,"
                 "1\n6,7,2\n");
    inputs.write("cuts.csv", "a,b\n9,9\n2,3\n1,2\n5,6\n");
    LoadOptions recording = spilling;
    recording.on_version = [&](const LoadReport&, const Graph& graph) {
      versions.push_back(contents_of(graph));
    };
    load(job_into(inputs.path() / "whole"), recording);
  }

  Job job_into(const fs::path& graph) const {
    Job job = parse_job(job_text, inputs.path() / "job.yaml");
    job.into = graph;
    return job;
  }

  void expect_recovery(const fs::path& place, std::int64_t acknowledged) const {
    std::int64_t version = 0;
    try {
      const Graph graph(place);
      version = graph.info().version;
      EXPECT_EQ(contents_of(graph), versions.at(version - 1));
      graph.verify();
    } catch (const UsageError&) {
      version = 0;
    }
    EXPECT_GE(version, acknowledged);
    FaultyFileSystem without_syncing(place.parent_path());
    EXPECT_EQ(pipeline::run_load(job_into(place), spilling, without_syncing).version, std::ssize(versions));
    EXPECT_EQ(contents_of(Graph(place)), versions.back());
  }

  // `work` is given the file system, the graph's place, and the latest acknowledged version to keep up to
  // date.
  template <class Work>
  void fail_each_operation(const std::optional<fs::path>& start_from, Work work) {
    int tried = 0;
    for (int failing = GetParam(); !HasFailure(); failing += shares, ++tried) {
      for (const bool is_power_cut : {false, true}) {
        const ScratchFolder disk;
        if (start_from) fs::copy(*start_from, disk.path() / "g", fs::copy_options::recursive);
        FaultyFileSystem files(disk.path());
        std::string failed;
        files.fails = [&](int operation, std::string_view name) {
          if (operation == failing) failed = name;
          return is_power_cut ? operation >= failing : operation == failing;
        };
        std::int64_t acknowledged = 0;
        const std::string message =
            message_of<IoError>([&] { work(files, disk.path() / "g", acknowledged); });
        if (failed.empty()) {
          EXPECT_GT(tried, 20);
          return;
        }
        SCOPED_TRACE(fmt::format("operation {} ({}): {}", failing, failed, message));
        if (!is_power_cut) {
          expect_recovery(disk.path() / "g", acknowledged);
          continue;
        }
        // Any other operation leaves the disk as the next one does.
        if (!std::set<std::string>{"open", "write", "truncate", "sync", "sync_folder", "make_folder",
                                   "remove"}
                 .contains(failed))
          continue;
        for (const auto& [all_contents, all_names] :
             {std::pair(false, false), {true, false}, {false, true}, {true, true}}) {
          const ScratchFolder survivors;
          files.write_survivors(survivors.path(), all_contents, all_names);
          expect_recovery(survivors.path() / "g", acknowledged);
        }
      }
    }
  }

  ScratchFolder inputs;
  std::vector<Lines> versions;
};

TEST_P(Crash, InALoad) {
  fail_each_operation(
      std::nullopt, [&](FileSystem& files, const fs::path& place, std::int64_t& acknowledged) {
        LoadOptions noting = spilling;
        noting.on_version = [&](const LoadReport& report, const Graph&) { acknowledged = report.version; };
        pipeline::run_load(job_into(place), noting, files);
      });
}

TEST_P(Crash, InACompaction) {
  fail_each_operation(inputs.path() / "whole",
                      [&](FileSystem& files, const fs::path& place, std::int64_t& acknowledged) {
                        acknowledged = std::ssize(versions);
                        store::compact({&files, place}, {.keep = {}});
                      });
}

INSTANTIATE_TEST_SUITE_P(Shares, Crash, testing::Range(0, Crash::shares));

}  // namespace
}  // namespace edgemill::test
