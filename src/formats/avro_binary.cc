#include "formats/avro_binary.h"

#include <utility>

#include <fmt/format.h>

namespace edgemill::avro {

void Input::fail(const std::string& what) const {
  throw DataError(Problem{.what = fmt::format("at byte {}, {}", first_byte_ + at_, what)});
}

void Input::cut_short(std::uint64_t count) const {
  throw CutShort(Problem{.what = fmt::format("at byte {}, the data ends with {} of {} bytes missing",
                                             first_byte_ + at_, count - (bytes_.size() - at_), count)});
}

std::int32_t Input::int32() {
  const std::int64_t value = int64();
  if (!std::in_range<std::int32_t>(value)) fail("an int has more than 32 bits");
  return static_cast<std::int32_t>(value);
}

bool Input::boolean() {
  const char byte = take(1)[0];
  if (byte != 0 && byte != 1) fail("a boolean is neither 0 nor 1");
  return byte == 1;
}

std::string_view Input::bytes() {
  const std::int64_t count = int64();
  if (count < 0) fail("a length is negative");
  return take(count);
}

std::size_t Input::index(std::size_t count, const char* of_what) {
  const std::int64_t chosen = int64();
  if (chosen < 0 || std::cmp_greater_equal(chosen, count))
    fail(fmt::format("{} of {} has the index {}", of_what, count, chosen));
  return chosen;
}

// A negative count is followed by the block's size.
std::uint64_t Input::block_count() {
  const std::int64_t count = int64();
  if (count < 0 && int64() < 0) fail("a length is negative");
  const std::uint64_t items = count < 0 ? 0 - static_cast<std::uint64_t>(count) : count;
  if (items > bytes_.size() - at_ + (1 << 20)) cut_short(items);
  return items;
}

void Input::visit(int depth) {
  constexpr int deepest = 1000;
  if (depth > deepest) fail(fmt::format("values nest more than {} deep", deepest));
  if (values_left_-- == 0) fail("there are over a million values that take no bytes");
  spend(sizeof(std::int64_t));
}

void Input::spend(std::size_t bytes) {
  if (bytes > room)
    fail(fmt::format("the values take more than {} MiB once decoded", most_decoded_bytes >> 20));
  room -= bytes;
}

void Input::skip(const Node& type, int depth) {
  visit(depth);
  switch (type.kind) {
    case Kind::null: break;
    case Kind::boolean: boolean(); break;
    case Kind::int32: int32(); break;
    case Kind::int64: int64(); break;
    case Kind::float32: take(sizeof(float)); break;
    case Kind::float64: take(sizeof(double)); break;
    case Kind::bytes:
    case Kind::string: bytes(); break;
    case Kind::fixed: take(type.size); break;
    case Kind::enumeration: symbol(type); break;
    case Kind::choice: skip(*type.branches[branch(type)], depth + 1); break;
    case Kind::record:
      for (const Field& field : type.fields) skip(*field.type, depth + 1);
      break;
    case Kind::array:
    case Kind::map:
      items([&] {
        if (type.kind == Kind::map) bytes();
        skip(*type.items, depth + 1);
      });
  }
}

}  // namespace edgemill::avro
