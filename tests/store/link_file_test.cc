#include "store/link_file.h"

#include <gtest/gtest.h>

#include "core/memory_file_system.h"
#include "support/dice.h"

namespace edgemill::test {
namespace {

// There are enough links to go round the files twice, and the pieces end anywhere.
TEST(LinkFile, ReadsWhatWasWrittenInOtherPieces) {
  const auto memory = make_memory_file_system();
  const store::StagedFiles files({memory.get(), "graph"}, 1);
  const store::LinkFile file(files);
  std::vector<store::Link> links(2'500'000);
  for (std::uint32_t edge = 0; store::Link& link : links) link.edge = edge++;
  Dice dice(1);
  const auto in_pieces_from_the_end = [&](const auto& each) {
    for (std::size_t start = links.size(); start > 0;) {
      const auto count = std::min<std::size_t>(start, dice.below(200'000));
      start -= count;
      each(start, std::span(links).subspan(start, count));
    }
  };
  in_pieces_from_the_end([&](std::size_t start, auto piece) { file.write(start, piece); });
  std::ranges::fill(links, store::Link{});
  in_pieces_from_the_end([&](std::size_t start, auto piece) { file.read(start, piece); });
  for (std::uint32_t edge = 0; const store::Link& link : links) ASSERT_EQ(link.edge, edge++);
  EXPECT_THROW(file.read(1, links), IoError);
}

}  // namespace
}  // namespace edgemill::test
