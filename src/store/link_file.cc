#include "store/link_file.h"

namespace edgemill::store {

LinkFile::LinkFile(const StagedFiles& files) {
  for (auto& file : files_) file = files.scratch_file();
}

template <class Links, class Each>
void LinkFile::for_each_stripe(std::uint64_t start, Links links, Each each) const {
  constexpr std::uint64_t stripe_links = 1 << 16;
  while (!links.empty()) {
    const std::uint64_t stripe = start / stripe_links;
    const std::uint64_t within = start % stripe_links;
    const std::uint64_t place = stripe / files_.size() * stripe_links + within;
    const auto piece = links.first(std::min<std::uint64_t>(links.size(), stripe_links - within));
    each(*files_[stripe % files_.size()], static_cast<std::int64_t>(place * sizeof(Link)), piece);
    links = links.subspan(piece.size());
    start += piece.size();
  }
}

void LinkFile::write(std::uint64_t start, std::span<const Link> links) const {
  for_each_stripe(start, links, [](File& file, std::int64_t offset, std::span<const Link> piece) {
    file.write(offset, std::as_bytes(piece));
  });
}

void LinkFile::read(std::uint64_t start, std::span<Link> links) const {
  for_each_stripe(start, links, [](File& file, std::int64_t offset, std::span<Link> piece) {
    if (file.read(offset, std::as_writable_bytes(piece)) != piece.size_bytes())
      throw IoError(Problem{.what = "a scratch file in the graph's folder was cut short"});
  });
}

}  // namespace edgemill::store
