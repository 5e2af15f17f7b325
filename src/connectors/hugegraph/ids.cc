#include "connectors/hugegraph/ids.h"

#include <algorithm>
#include <bit>

namespace edgemill::hugegraph {
namespace {

constexpr std::string_view alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~";
constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

}  // namespace

void append_number(std::string& out, std::int64_t number) {
  if (number < 0) out += '0';
  const std::uint64_t rest = static_cast<std::uint64_t>(number) & ~sign_bit;
  int count = std::max((static_cast<int>(std::bit_width(rest)) + 5) / 6, 1);
  for (out += alphabet[count]; count-- > 0;) out += alphabet[rest >> 6 * count & 63];
}

std::int64_t read_number(std::string_view digits) {
  const bool is_negative = digits.starts_with('0');
  std::uint64_t number = 0;
  for (std::size_t i = is_negative ? 2 : 1; i < digits.size(); ++i)
    number = number << 6 | (alphabet.find(digits[i]) & 63);
  return static_cast<std::int64_t>(is_negative ? number | sign_bit : number);
}

void append_escaped(std::string& out, std::string_view text, std::string_view signs) {
  for (const char c : text) {
    if (signs.find(c) != std::string_view::npos) out += '`';
    out += c;
  }
}

std::vector<std::string> split_id(std::string_view id) {
  std::vector<std::string> parts(1);
  for (id.remove_prefix(id.find(':') + 1); !id.empty(); id.remove_prefix(1)) {
    if (id[0] == '!') {
      parts.emplace_back();
      continue;
    }
    if (id.starts_with("`:") || id.starts_with("`!")) id.remove_prefix(1);
    parts.back() += id[0];
  }
  return parts;
}

}  // namespace edgemill::hugegraph
