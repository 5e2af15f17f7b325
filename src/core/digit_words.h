// Up to eight characters in one integer, the first in its lowest byte, so that digits are checked and
// converted together with no branch for each.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace edgemill {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t in_every_byte(std::uint8_t byte) { return byte * std::uint64_t{0x0101010101010101}; }

// The text has a whole Word at `at`.
template <class Word = std::uint64_t>
std::uint64_t load_word(std::string_view text, std::size_t at) {
  Word word = 0;
  std::memcpy(&word, &text[at], sizeof word);
  return word;
}

// For one to eight characters. Reads nothing past them.
inline std::uint64_t load_short_word(std::string_view text) {
  const std::size_t size = text.size();
  if (size >= 4)
    return load_word<std::uint32_t>(text, 0) | load_word<std::uint32_t>(text, size - 4) << 8 * (size - 4);
  const auto byte = [&](std::size_t i) { return load_word<std::uint8_t>(text, i) << 8 * i; };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

// The first `size` characters, from one to eight, as the values of eight digits with leading zeros.
inline std::uint64_t digit_values(std::uint64_t word, std::size_t size) {
  return (word ^ in_every_byte('0')) << 8 * (8 - size);
}

// The top bit of each byte that is over its limit, and maybe of later bytes. Every limit is below 128.
inline std::uint64_t bytes_over(std::uint64_t values, std::uint64_t limits) {
  return ((values + (in_every_byte(0x7F) - limits)) | values) & in_every_byte(0x80);
}

inline std::uint64_t non_digits(std::uint64_t values) { return bytes_over(values, in_every_byte(9)); }

// Each byte becomes the two-digit number that starts there.
inline std::uint64_t digit_pairs(std::uint64_t values) { return values * 10 + (values >> 8); }

inline std::uint64_t eight_digit_number(std::uint64_t values) {
  values = digit_pairs(values) & 0x00FF00FF00FF00FF;
  values = (values * 100 + (values >> 16)) & 0x0000FFFF0000FFFF;
  return (values * 10'000 + (values >> 32)) & 0xFFFFFFFF;
}

// Eight characters of fixed layout, in which '0' stands for any digit.
class DigitPattern {
 public:
  consteval explicit DigitPattern(std::string_view pattern) {
    for (int i = 0; i < 8; ++i) {
      wanted_ |= static_cast<std::uint64_t>(pattern[i]) << 8 * i;
      limits_ |= std::uint64_t{pattern[i] == '0' ? 9U : 0U} << 8 * i;
    }
  }

  // Whether the text at `at` fits. If so, pair() reads `pairs`.
  bool read(std::string_view text, std::size_t at, std::uint64_t& pairs) const {
    const std::uint64_t values = load_word(text, at) ^ wanted_;
    pairs = digit_pairs(values);
    return bytes_over(values, limits_) == 0;
  }

  // The two-digit number at a position.
  static int pair(std::uint64_t pairs, int position) {
    return static_cast<int>(pairs >> 8 * position & 0xFF);
  }

 private:
  std::uint64_t wanted_ = 0;
  std::uint64_t limits_ = 0;
};

}  // namespace edgemill
