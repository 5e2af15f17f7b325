#include "core/java_time_pattern.h"

#include <cctype>

#include <fmt/format.h>

#include "core/names.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

std::string code_for(char letter, std::size_t count) {
  const auto number = [&](char code) { return fmt::format("%{}{}", count == 1 ? "-" : "", code); };
  switch (letter) {
    case 'y':
    case 'u': return count == 2 ? "%y" : "%Y";
    case 'M': return count > 3 ? "%B" : count == 3 ? "%b" : number('m');
    case 'd': return number('d');
    case 'D': return number('j');
    case 'E': return count > 3 ? "%A" : "%a";
    case 'H': return number('H');
    case 'h': return number('I');
    case 'm': return number('M');
    case 's': return number('S');
    case 'S': return count < 6 ? fmt::format("%{}f", count) : "%f";
    case 'a': return "%p";
    case 'Z': return "%z";
    case 'X':
    case 'x': return count == 3 ? "%:z" : "%z";
    default: return "";
  }
}

}  // namespace

std::string to_strftime(std::string_view pattern) {
  std::string codes;
  bool is_quoted = false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (pattern.substr(i).starts_with("''")) {
      codes += pattern[++i];
    } else if (c == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || c == 'T' || std::isalpha(static_cast<unsigned char>(c)) == 0) {
      codes.append(c == '%' ? 2 : 1, c);
    } else {
      const std::size_t count = std::min(pattern.find_first_not_of(c, i), pattern.size()) - i;
      const std::string code = code_for(c, count);
      if (code.empty()) {
        throw UsageError(
            Problem{.what = fmt::format("the pattern {} has the unknown letter {}", quote(pattern), c),
                    .fix = "write it like yyyy-MM-dd HH:mm:ss.SSS, with other letters in single quotes"});
      }
      codes += code;
      i += count - 1;
    }
  }
  return codes;
}

}  // namespace edgemill
