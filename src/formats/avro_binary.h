// The pieces of Avro's binary encoding.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "edgemill/error.h"
#include "formats/avro_schema.h"

namespace edgemill::avro {

// The bytes end before the value does.
class CutShort : public DataError {
 public:
  using DataError::DataError;
};

// Every call throws DataError, with the position, for what is not Avro. Nothing is allocated by a length that
// the input gives, and values that take no bytes are counted, so the work is linear in the input's size.
class Input {
 public:
  // `first_byte` is where these bytes stand, for messages.
  explicit Input(std::string_view bytes, std::int64_t first_byte = 0)
      : bytes_(bytes), first_byte_(first_byte), values_left_(64 * bytes.size() + (1 << 20)) {}

  std::size_t used() const { return at_; }
  bool is_at_end() const { return at_ == bytes_.size(); }
  std::string_view since(std::size_t start) const { return bytes_.substr(start, at_ - start); }

  std::string_view take(std::uint64_t count) {
    if (count > bytes_.size() - at_) cut_short(count);
    at_ += count;
    return {bytes_.data() + at_ - count, count};
  }

  std::int64_t int64() {
    std::uint64_t bits = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1)[0]);
      if (shift == 63 && byte > 1) fail("a number has more than 64 bits");
      bits |= static_cast<std::uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return static_cast<std::int64_t>(bits >> 1 ^ (0 - (bits & 1)));
    }
  }

  std::int32_t int32();
  bool boolean();
  template <class Float>
  Float real() {
    Float value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view bytes();
  std::size_t symbol(const Node& enumeration) { return index(enumeration.symbols.size(), "an enum"); }
  std::size_t branch(const Node& choice) { return index(choice.branches.size(), "a union"); }

  // Calls `each` for every item of an array or a map, which must read it.
  template <class Each>
  void items(Each each) {
    for (std::uint64_t count = block_count(); count > 0; count = block_count()) {
      for (; count > 0; --count) each();
    }
  }

  // Passes over a value, and checks it.
  void skip(const Node& type, int depth = 0);
  // To be called for each value, by whatever walks a type.
  void visit(int depth);
  // For what takes much more room as a column than here.
  void spend(std::size_t bytes);

  static constexpr std::size_t most_decoded_bytes = 512 << 20;
  std::size_t room = most_decoded_bytes;

  [[noreturn]] void fail(const std::string& what) const;

 private:
  [[noreturn]] void cut_short(std::uint64_t count) const;
  std::size_t index(std::size_t count, const char* of_what);
  std::uint64_t block_count();

  std::string_view bytes_;
  std::size_t at_ = 0;
  std::int64_t first_byte_;
  std::size_t values_left_;
};

inline void put_long(std::string& out, std::int64_t value) {
  auto bits = static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
  for (; bits >= 0x80; bits >>= 7) out += static_cast<char>(bits | 0x80);
  out += static_cast<char>(bits);
}

inline void put_bytes(std::string& out, std::string_view bytes) {
  put_long(out, std::ssize(bytes));
  out += bytes;
}

template <class Float>
void put_real(std::string& out, Float value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace edgemill::avro
