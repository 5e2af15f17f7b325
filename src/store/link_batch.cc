#include "store/link_batch.h"

#include <arrow/api.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>

#include "core/arrow_status.h"

namespace edgemill::store {
namespace {

std::shared_ptr<arrow::Schema> schema_for(const LinkPacking& packing) {
  return arrow::schema({{"link", arrow::fixed_size_binary(packing.width())}});
}

}  // namespace

LinkPacker::LinkPacker(Sharding sharding, std::uint64_t vertices)
    : sharding_(sharding),
      packing_{.index_bits = static_cast<std::uint8_t>(std::bit_width(sharding.capacity(vertices) - 1)),
               .neighbour_bits = static_cast<std::uint8_t>(std::bit_width(vertices - 1))} {}

void LinkPacker::start_adding() {
  packing_.gap_bits = std::bit_width(gaps_);
  width_ = packing_.width();
  last_edge_ = packing_.first_edge;
  bytes_.resize(count_ * width_ + sizeof(__uint128_t));
  next_ = bytes_.data();
}

// The packing comes first, and then the batch.
std::string LinkPacker::finish() {
  if (count_ == 0) return {};
  const LargeVector<char> packed = std::move(bytes_);
  const auto schema = schema_for(packing_);
  const auto column = std::make_shared<arrow::FixedSizeBinaryArray>(
      schema->field(0)->type(), count_, arrow::Buffer::Wrap(packed.data(), count_ * width_));
  const auto batch = arrow::RecordBatch::Make(schema, count_, {column});
  std::int64_t size = 0;
  require(arrow::ipc::GetRecordBatchSize(*batch, &size));
  std::string bytes(sizeof packing_ + size, '\0');
  std::memcpy(bytes.data(), &packing_, sizeof packing_);
  arrow::io::FixedSizeBufferWriter stream(arrow::MutableBuffer::Wrap(bytes.data() + sizeof packing_, size));
  require(arrow::ipc::SerializeRecordBatch(*batch, arrow::ipc::IpcWriteOptions::Defaults(), &stream));
  return bytes;
}

PackedLinks::PackedLinks(std::span<const std::byte> batch) {
  std::memcpy(&packing_, batch.data(), sizeof packing_);
  arrow::io::BufferReader stream(
      arrow::Buffer::Wrap(batch.data() + sizeof packing_, std::ssize(batch) - sizeof packing_));
  const auto read = require(arrow::ipc::ReadRecordBatch(schema_for(packing_), nullptr,
                                                        arrow::ipc::IpcReadOptions::Defaults(), &stream));
  bytes_ = read->column_data(0)->buffers[1]->span_as<std::byte>().first(read->num_rows() * packing_.width());
}

EdgeBatch PackedLinks::unpack(Sharding sharding, std::uint32_t shard, Direction direction, Room& room) const {
  auto& [vertices, neighbours, edges] = room;
  const std::size_t count = size();
  for (auto& column : room) column.resize(count);
  const auto low = [](__uint128_t bits, int kept) {
    return static_cast<std::uint32_t>(bits & ((std::uint64_t{1} << kept) - 1));
  };
  const LinkPacking packing = packing_;  // A copy stays in registers.
  const std::size_t width = packing.width();
  std::uint32_t edge = packing.first_edge;
  for (std::size_t i = 0; i < count; ++i) {
    __uint128_t bits = 0;
    const auto rest = bytes_.subspan(i * width);
    rest.size() >= sizeof bits ? std::memcpy(&bits, rest.data(), sizeof bits)
                               : std::memcpy(&bits, rest.data(), width);
    vertices[i] = sharding.vertex_at(shard, low(bits, packing.index_bits));
    neighbours[i] = low(static_cast<std::uint64_t>(bits) >> packing.index_bits, packing.neighbour_bits);
    edges[i] = edge += low(bits >> (packing.index_bits + packing.neighbour_bits), packing.gap_bits);
  }
  if (direction == Direction::in) return {neighbours, vertices, packing.first_edge, edges};
  return {vertices, neighbours, packing.first_edge, edges};
}

}  // namespace edgemill::store
