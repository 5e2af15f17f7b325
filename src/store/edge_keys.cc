#include "store/edge_keys.h"

#include <arrow/api.h>
#include <xxhash.h>

#include "core/arrow_status.h"
#include "core/json_text.h"

namespace edgemill::store {
namespace {

std::vector<const Part*> row_parts_with(const Snapshot& snapshot, const Part& new_rows) {
  auto parts = snapshot.parts(PartKind::edge_rows, new_rows.info().label);
  parts.push_back(&new_rows);
  return parts;
}

}  // namespace

Type edge_key_type() { return arrow::fixed_size_binary(sizeof(Hash128)); }

std::shared_ptr<arrow::Array> hash_edge_keys(const arrow::ArrayVector& key) {
  arrow::FixedSizeBinaryBuilder hashes(edge_key_type());
  require(hashes.Reserve(key[0]->length()));
  std::string text;
  for (std::int64_t i = 0; i < key[0]->length(); ++i) {
    text.clear();
    for (const auto& column : key) {
      append_json(text, *column, i);
      text += ',';
    }
    const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
    const Hash128 words = {hash.low64, hash.high64};
    hashes.UnsafeAppend(reinterpret_cast<const std::uint8_t*>(words.data()));
  }
  return require(hashes.Finish());
}

RepeatFinder::RepeatFinder(const Snapshot& snapshot, const Part& new_rows,
                           const std::vector<const Part*>& stored)
    : first_new_(new_rows.info().first),
      stored_(adjacencies(snapshot, stored)),
      keys_(row_parts_with(snapshot, new_rows), key_column, edge_key_type()) {}

std::span<Link> RepeatFinder::remove_repeats(std::span<Link> links, std::vector<Repeat>& repeats) const {
  Column keys = keys_;
  std::vector<EdgeNumber> edges;
  std::vector<std::pair<Hash128, EdgeNumber>> keyed;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < links.size();) {
    const Link pair = links[at];
    edges.clear();
    for (const Adjacency& part : stored_) {
      part.for_each_between(pair.vertex, pair.neighbour,
                            [&](EdgeNumber edge, std::uint64_t) { edges.push_back(edge); });
    }
    for (; at < links.size() && links[at].vertex == pair.vertex && links[at].neighbour == pair.neighbour;
         ++at) {
      edges.push_back(first_new_ + links[at].edge);
    }
    if (edges.size() == 1) {
      links[kept++] = pair;
      continue;
    }
    // With `key: []` there is no column, and all keys are the same.
    keyed.clear();
    for (const EdgeNumber edge : edges) keyed.emplace_back(keys.find(edge).hash(), edge);
    std::ranges::sort(keyed);
    const std::size_t first_kept = kept;
    for (std::size_t i = 0, original = 0; i < keyed.size(); ++i) {
      if (keyed[i].first != keyed[original].first) original = i;
      if (keyed[i].second < first_new_) continue;
      const auto row = static_cast<std::uint32_t>(keyed[i].second - first_new_);
      if (i == original) {
        links[kept++] = {pair.vertex, pair.neighbour, row};
      } else {
        repeats.push_back({keyed[original].second, row});
      }
    }
    std::ranges::sort(links.subspan(first_kept, kept - first_kept), {}, &Link::edge);
  }
  return links.first(kept);
}

}  // namespace edgemill::store
