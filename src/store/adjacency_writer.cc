#include "store/adjacency_writer.h"

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

namespace edgemill::store {

struct AdjacencyWriter::Piece {
  LargeVector<VertexNumber> vertices;
  LargeVector<std::uint32_t> starts;
  LargeVector<VertexNumber> neighbours;
  LargeVector<std::uint32_t> edges;
};

AdjacencyWriter::AdjacencyWriter(Stage& stage, PartInfo part, std::uint64_t edges)
    : files_(stage.files),
      part_(std::move(part)),
      sharding_(stage.snapshot.manifest().sharding()),
      vertex_count_(stage.snapshot.manifest().next_vertex),
      sparse_(edges < vertex_count_) {}

std::function<void()> AdjacencyWriter::add(std::span<const Link> links) {
  const auto piece = std::make_shared<Piece>();
  for (auto* array : {&piece->vertices, &piece->starts, &piece->neighbours, &piece->edges}) {
    array->resize(links.size());
  }
  std::size_t vertices = 0;
  VertexNumber previous = no_vertex;
  for (std::uint32_t i = 0; i < links.size(); ++i) {
    const Link link = links[i];
    piece->neighbours[i] = link.neighbour;
    piece->edges[i] = link.edge;
    // Written always and kept only for a new vertex, since a branch here is unpredictable.
    piece->vertices[vertices] = link.vertex;
    piece->starts[vertices] = i;
    vertices += std::exchange(previous, link.vertex) != link.vertex ? 1 : 0;
  }
  piece->vertices.resize(vertices);
  piece->starts.resize(vertices);
  return [this, piece] {
    const auto& all = piece->vertices;
    for (auto first = all.begin(); first != all.end();) {
      const std::uint32_t shard = sharding_.shard_of(*first);
      const auto last = std::partition_point(
          first, all.end(), [&](VertexNumber vertex) { return sharding_.shard_of(vertex) == shard; });
      if (shard_ && shard_->number != shard) close_shard();
      if (!shard_) shard_.emplace(files_, shard);
      write(*piece, first - all.begin(), last - all.begin());
      first = last;
    }
  };
}

void AdjacencyWriter::skip_to(std::uint64_t index, std::vector<std::uint64_t>& offsets) {
  if (sparse_) return;
  offsets.resize(offsets.size() + index - shard_->next_index, offsets.back());
  shard_->next_index = index + 1;
}

void AdjacencyWriter::write(const Piece& piece, std::size_t begin, std::size_t end) {
  const std::size_t first = piece.starts[begin];
  const std::size_t count = (end < piece.starts.size() ? piece.starts[end] : piece.edges.size()) - first;
  // A hub that began in an earlier piece has its offset.
  if (std::exchange(shard_->last_vertex, piece.vertices[end - 1]) == piece.vertices[begin]) ++begin;
  std::vector<std::uint64_t> offsets;
  for (std::size_t i = begin; i < end; ++i) {
    offsets.push_back(shard_->written + piece.starts[i] - first);
    skip_to(sharding_.index_of(piece.vertices[i]), offsets);
  }
  if (sparse_) shard_->vertices.append_values(std::span(piece.vertices).subspan(begin, end - begin));
  shard_->offsets.append_values(offsets);
  // Pieces are written one at a time, so the other threads are often waiting for this one.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_invoke(
        [&] { shard_->neighbours.append_values(std::span(piece.neighbours).subspan(first, count)); },
        [&] { shard_->edges.append_values(std::span(piece.edges).subspan(first, count)); });
  });
  shard_->written += count;
}

void AdjacencyWriter::close_shard() {
  std::vector<std::uint64_t> offsets = {shard_->written};
  skip_to(sharding_.capacity(vertex_count_), offsets);
  shard_->offsets.append_values(offsets);
  PartInfo& part = parts_.emplace_back(part_);
  part.shard = shard_->number;
  part.shards = sharding_.shards;
  part.count = shard_->written;
  if (sparse_) part.segments["vertices"] = shard_->vertices.finish();
  part.segments["offsets"] = shard_->offsets.finish();
  part.segments["neighbours"] = shard_->neighbours.finish();
  part.segments["edges"] = shard_->edges.finish();
  shard_.reset();
}

std::vector<PartInfo> AdjacencyWriter::finish() {
  if (shard_) close_shard();
  return std::move(parts_);
}

void add_adjacency(Stage& stage, std::vector<PartInfo> parts) {
  std::uint64_t count = 0;
  for (const PartInfo& part : parts) count += part.count;
  for (PartInfo& part : parts) {
    if (part.whole_count == 0) part.whole_count = count;
    stage.snapshot.add(std::move(part));
  }
}

}  // namespace edgemill::store
