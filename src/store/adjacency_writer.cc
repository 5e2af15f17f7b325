#include "store/adjacency_writer.h"

namespace edgemill::store {

struct AdjacencyWriter::Piece {
  LargeVector<VertexNumber> vertices;
  LargeVector<std::uint32_t> starts;
  LargeVector<VertexNumber> neighbours;
  LargeVector<std::uint32_t> edges;
};

AdjacencyWriter::AdjacencyWriter(StagedFiles& files, std::uint64_t edges, std::uint64_t vertices)
    : vertex_count_(vertices),
      sparse_(edges < vertices),
      vertices_(files),
      offsets_(files),
      neighbours_(files),
      edges_(files) {}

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
  return [this, piece] { write(*piece); };
}

void AdjacencyWriter::skip_to(std::uint64_t vertex, std::vector<std::uint64_t>& offsets) {
  if (sparse_) return;
  offsets.resize(offsets.size() + vertex - next_vertex_, offsets.back());
  next_vertex_ = vertex + 1;
}

void AdjacencyWriter::write(const Piece& piece) {
  std::vector<std::uint64_t> offsets;
  for (std::size_t i = 0; i < piece.vertices.size(); ++i) {
    offsets.push_back(written_ + piece.starts[i]);
    skip_to(piece.vertices[i], offsets);
  }
  if (sparse_) vertices_.append_values(piece.vertices);
  offsets_.append_values(offsets);
  neighbours_.append_values(piece.neighbours);
  edges_.append_values(piece.edges);
  written_ += piece.edges.size();
}

void AdjacencyWriter::finish(PartInfo& part) {
  std::vector<std::uint64_t> offsets = {written_};
  skip_to(vertex_count_, offsets);
  offsets_.append_values(offsets);
  part.count = written_;
  if (written_ == 0) return;
  if (sparse_) part.segments["vertices"] = vertices_.finish();
  part.segments["offsets"] = offsets_.finish();
  part.segments["neighbours"] = neighbours_.finish();
  part.segments["edges"] = edges_.finish();
}

}  // namespace edgemill::store
