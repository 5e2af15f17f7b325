// A mirror of a source that keeps changing equals a fresh load of it, and counts only the difference.
#include <arrow/api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "edgemill/load.h"
#include "support/dice.h"
#include "support/graph_text.h"
#include "support/scratch_folder.h"

namespace edgemill::test {
namespace {

constexpr const char* job_text = R"(
into: g
max_rejects: 100%
sources: {towns: towns.csv, links: links.csv}
vertices: [{label: town, source: towns, id: a, mode: MODE, properties: {v: int32}}]
edges:
  - {label: road, source: links, from: &a {label: town, id: a}, to: &b {label: town, id: b}, mode: MODE, properties: {v: int32}}
  - {label: rail, source: links, from: *a, to: *b, key: [], mode: MODE, properties: {v: int32}}
)";

class Mirror : public testing::TestWithParam<int> {
 protected:
  Job job_in(const std::string& mode) const {
    std::string text = job_text;
    for (std::size_t at = 0; (at = text.find("MODE")) != std::string::npos;) text.replace(at, 4, mode);
    return parse_job(text, folder.path() / "job.yaml");
  }

  // Few values, so that rows repeat. The first row stays, so that no mapping is all rejects.
  void stir(const std::string& file, Lines& rows, int changes) {
    for (; changes > 0; --changes) {
      const auto place = rows.begin() + dice.between(1, static_cast<int>(rows.size()));
      if (place != rows.end() && dice.percent(40)) {
        rows.erase(place);
      } else {
        rows.insert(place,
                    fmt::format("{},{},{}\n", dice.below(ids), dice.skewed(ids), dice.pick({"", "1", "2"})));
      }
    }
    folder.write(file, fmt::format("a,b,v\n{}", fmt::join(rows, "")));
  }

  Dice dice{static_cast<std::uint64_t>(GetParam())};
  int ids = dice.pick({4, 40});
  ScratchFolder folder;
};

TEST_P(Mirror, EqualsAFreshLoad) {
  Lines towns = {"0,0,1\n"};
  Lines links = towns;
  Lines before;
  for (int round = 0; round < 14; ++round) {
    stir("towns.csv", towns, round == 0 ? 10 * ids : dice.pick({0, 0, 3}));
    stir("links.csv", links, round == 0 ? 1000 : dice.pick({0, 1, 40}));
    const LoadOptions options{.threads = 1 + round % 3, .block_bytes = dice.pick({64, 1 << 20})};
    const Counts counts = load(job_in("mirror"), options).counts;
    const Graph graph(folder.path() / "g");
    const Graph fresh = load_in_memory(job_in("append"));
    const Lines after = sorted(elements_of(graph));
    ASSERT_EQ(after, sorted(elements_of(fresh)));
    EXPECT_EQ(graph.info().rejected, fresh.info().rejected);
    Lines added;
    Lines removed;
    std::ranges::set_difference(after, before, std::back_inserter(added));
    std::ranges::set_difference(before, after, std::back_inserter(removed));
    EXPECT_EQ(counts.created + counts.updated, std::ssize(added));
    EXPECT_EQ(counts.deleted + counts.updated, std::ssize(removed));
    EXPECT_FALSE(load(job_in("mirror"), options).changed);
    graph.verify();
    if (dice.percent(20)) compact(folder.path() / "g", {.keep = {}});
    before = after;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Mirror, testing::Range(0, 8));

// Cut down to 64 signed bits, the misfit would be the id -1, and 7 would be deleted.
TEST(MirrorOfColumns, StopsAtAnIdThatDoesNotFit) {
  const ScratchFolder folder;
  Job job = parse_job("{into: g, sources: {s: none}, vertices: [{label: v, source: s, id: a, mode: mirror}]}",
                      folder.path() / "job.yaml");
  const auto load_ids = [&](const std::vector<std::uint64_t>& ids) {
    arrow::UInt64Builder column;
    require(column.AppendValues(ids));
    const auto batch = arrow::RecordBatch::Make(arrow::schema({{"a", arrow::uint64()}}), std::ssize(ids),
                                                {require(column.Finish())});
    job.sources[0] = {.name = "s",
                      .open_rows = [batch] { return require(arrow::RecordBatchReader::Make({batch})); }};
    load(job);
  };
  load_ids({1, 7});
  EXPECT_THAT(message_of<DataError>([&] { load_ids({1, UINT64_MAX}); }),
              testing::HasSubstr("a row whose id cannot be read"));
  EXPECT_EQ(lines_of(Graph(folder.path() / "g").vertices("v")), Lines({"1", "7"}));
}

}  // namespace
}  // namespace edgemill::test
