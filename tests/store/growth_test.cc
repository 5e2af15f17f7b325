// What only a large hub, or many versions, sets in motion.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/memory_file_system.h"
#include "pipeline/load.h"
#include "store/catalog.h"
#include "support/dice.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"

namespace edgemill::test {
namespace {

Job links_job(const ScratchFolder& folder, const std::string& source, const std::string& mapping,
              const std::string& rest) {
  return parse_job(
      fmt::format(
          "into: /graph\nsources: {{links: {{path: links.csv, {}}}}}\n"
          "edges: [{{label: e, source: links, from: {{label: v, id: a}}, to: {{label: v, id: b}}, {}}}]\n{}",
          source, mapping, rest),
      folder.path() / "job.yaml");
}

// verify() compares each adjacency with the rows, and checks its order.
TEST(Growth, AHubIsSortedInPieces) {
  const ScratchFolder folder;
  Dice dice(1);
  std::string text = "a,b,k\n";
  std::set<std::array<int, 3>> distinct;
  constexpr int rows = 200'000;
  for (int row = 0; row < rows; ++row) {
    // A third are parallel, and most of the others leave the same vertex.
    const std::array link = {row % 10 == 0 ? dice.below(50) : 7, row % 3 == 0 ? 9 : dice.below(40'000),
                             dice.below(30'000)};
    text += fmt::format("{},{},{}\n", link[0], link[1], link[2]);
    distinct.insert(link);
  }
  folder.write("links.csv", text);
  for (const bool has_key : {false, true}) {
    for (const char* shards : {"shards: 1", "shards: 3"}) {
      const Graph graph =
          load_in_memory(links_job(folder, "", has_key ? "key: [k]" : "", shards), {.memory = 1});
      EXPECT_NO_THROW(graph.verify());
      EXPECT_EQ(graph.info().edges[0].count, has_key ? std::ssize(distinct) : rows);
    }
  }
}

// More are kept than one expiry looks at.
TEST(Growth, ExpiryFreesOldFilesAndNoOthers) {
  constexpr int versions = 450;
  constexpr int kept = 200;
  const ScratchFolder folder;
  std::string text = "a,b\n";
  for (int row = 0; row < versions; ++row) text += fmt::format("{},{}\n", row, row / 2);
  folder.write("links.csv", text);
  const auto files = make_memory_file_system();
  const store::Folder graph{files.get(), "/graph"};
  pipeline::run_load(links_job(folder, "window: {rows: 1}", "", fmt::format("keep: {}", kept)), {}, *files);

  store::Catalog catalog(graph);
  ASSERT_EQ(catalog.versions().size(), kept);
  std::set<std::string> used;
  for (const std::int64_t version : catalog.versions()) {
    const Graph old(catalog.read_snapshot(version));
    EXPECT_EQ(std::ssize(lines_of(old.edges("e"))), version);
    for (const auto& part : old.snapshot()->parts()) {
      for (const auto& [role, segment] : part->info().segments) used.insert(segment.file);
    }
  }
  for (const std::string& name : files->list(graph.segments()))
    EXPECT_TRUE(used.contains(name) || std::stoi(name) > versions - kept) << name;
}

}  // namespace
}  // namespace edgemill::test
