#pragma once

#include <cctype>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/fuzzer.h"
#include "support/dice.h"

namespace edgemill::test {

class Mutator {
 public:
  Mutator(std::uint64_t seed, Bytes kind) : dice_(seed), kind_(kind) {}

  // One of the inputs with a few changes, some of which borrow from the others.
  std::string mutate(const std::vector<std::string>& inputs) {
    constexpr std::size_t most_bytes = 96 << 10;
    std::string input = inputs[dice_.below(inputs.size())];
    for (int changes = dice_.percent(50) ? 1 : 1 + dice_.skewed(20); changes > 0; --changes) {
      const std::string& other = inputs[dice_.below(inputs.size())];
      dice_.percent(kind_ == Bytes::text ? 85 : 20) ? change_words(input, other) : change_bytes(input, other);
      input.resize(std::min(input.size(), most_bytes));
    }
    return input;
  }

 private:
  struct Range {
    std::size_t start;
    std::size_t size;
  };

  Range any_range(const std::string& text) {
    const std::size_t start = dice_.below(text.size() + 1);
    return {start, std::min<std::size_t>(1 + dice_.skewed(200), text.size() - start)};
  }

  template <class IsPart>
  Range any_run(const std::string& text, IsPart is_part) {
    std::size_t start = dice_.below(text.size() + 1);
    while (start < text.size() && !is_part(text[start])) ++start;
    std::size_t end = start;
    while (start > 0 && is_part(text[start - 1])) --start;
    while (end < text.size() && is_part(text[end])) ++end;
    return {start, end - start};
  }

  Range any_word(const std::string& text) {
    return any_run(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  }
  Range any_number(const std::string& text) {
    return any_run(text, [](unsigned char c) { return std::isdigit(c) != 0; });
  }
  Range any_line(const std::string& text) {
    return any_run(text, [](char c) { return c != '\n'; });
  }

  const char* extreme_number() {
    return dice_.pick({"0",
                       "-1",
                       "1",
                       "00",
                       "13",
                       "39",
                       "61",
                       "255",
                       "9999",
                       "10000",
                       "65536",
                       "2147483647",
                       "2147483648",
                       "-2147483648",
                       "4294967296",
                       "9007199254740993",
                       "9223372036854775807",
                       "-9223372036854775807",
                       "-9223372036854775808",
                       "18446744073709551616",
                       "99999999999999999999999999999999999999",
                       "0.00000000000000000000000000000000000001",
                       "1e308",
                       "1e-400",
                       "1e2147483647",
                       "1e-2147483648",
                       "0x7fffffffffffffff",
                       "-0.0",
                       "NaN",
                       "inf",
                       "null",
                       "''"});
  }

  std::string_view awkward_sign() {
    using namespace std::string_view_literals;
    return dice_.pick<std::string_view>(
        {"\"",       "'",    "`",    "\\",   ",",    ";",    ":",    ": ",  ".",       "\t",
         " ",        "\n",   "\r",   "\r\n", "\0"sv, "[",    "]",    "{",   "}",       "(",
         ")",        "<",    ">",    "-",    "+",    "*",    "/",    "%",   "#",       "?",
         "!",        "=",    "|",    "${",   "&a ",  "*a",   "<<: ", "\\u", "\\ud800", "\xEF\xBB\xBF",
         "\xC2\xA0", "\xC3", "\xFF", "é",    "𝄞",    "list<"});
  }

  void change_words(std::string& text, const std::string& other) {
    const auto put = [&](Range range, std::string_view piece) {
      text.replace(range.start, range.size, piece);
    };
    const auto cut = [](const std::string& from, Range range) {
      return from.substr(range.start, range.size);
    };
    // The piece is chosen first, since a function's arguments have no order.
    std::string piece;
    switch (dice_.below(9)) {
      case 0: piece = extreme_number(); return put(any_number(text), piece);
      case 1: piece = extreme_number(); return put(any_word(text), piece);
      case 2: piece = cut(other, any_word(other)); return put(any_word(text), piece);
      case 3: piece = cut(text, any_word(text)); return put(any_word(text), piece);
      case 4: piece = cut(other, any_line(other)) + '\n'; return put({any_line(text).start, 0}, piece);
      case 5: piece = awkward_sign(); return put({any_range(text).start, 0}, piece);
      case 6: piece = cut(other, any_range(other)); return put({any_range(text).start, 0}, piece);
      case 7: return put(any_range(text), "");
      default: {
        // Repetition makes deep nesting and long chains.
        const Range range = any_range(text);
        for (int copies = dice_.percent(5) ? 1 << dice_.below(14) : 2; copies > 0; --copies)
          piece += cut(text, range);
        return put(range, piece);
      }
    }
  }

  void change_bytes(std::string& bytes, const std::string& other) {
    if (bytes.empty()) return;
    const std::size_t at = dice_.below(bytes.size());
    const auto overwrite = [&](std::size_t start, std::string_view piece) {
      piece.copy(&bytes[start], bytes.size() - start);
    };
    switch (dice_.below(7)) {
      case 0: bytes[at] = static_cast<char>(bytes[at] ^ 1 << dice_.below(8)); return;
      case 1: bytes[at] = static_cast<char>(dice_.below(256)); return;
      case 2: bytes[at] = static_cast<char>(bytes[at] + dice_.between(-4, 4)); return;
      case 3: bytes[at] = dice_.pick({'\0', '\1', '\x7F', '\x80', '\xFF'}); return;
      case 4: {
        const std::size_t width = dice_.pick({4, 8});
        const auto number =
            dice_.pick<std::int64_t>({0, -1, 1 << 20, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN});
        return overwrite(at / width * width, {reinterpret_cast<const char*>(&number), width});
      }
      case 5:
        return overwrite(at, dice_.pick({"\xFE\xFF\xFF\xFF\x0F", "\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01",
                                         "\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF"}));
      default: {
        const Range range = any_range(other);
        return overwrite(at, other.substr(range.start, range.size));
      }
    }
  }

  Dice dice_;
  Bytes kind_;
};

}  // namespace edgemill::test
