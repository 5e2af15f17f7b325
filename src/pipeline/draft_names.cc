#include "pipeline/draft_names.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/names.h"

namespace edgemill::draft {
namespace {

enum class Sign { separator, lower, upper, digit };

Sign sign_of(char c) {
  if (c >= 'A' && c <= 'Z') return Sign::upper;
  if (c >= '0' && c <= '9') return Sign::digit;
  return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80 ? Sign::lower : Sign::separator;
}

bool is_listed(const std::string& word, std::string_view list) {
  return fmt::format(" {} ", list).find(' ' + word + ' ') != std::string::npos;
}

std::string singular(const std::string& word) {
  static const std::map<std::string, std::string> irregular = {
      {"people", "person"}, {"children", "child"}, {"vertices", "vertex"}, {"indices", "index"},
      {"movies", "movie"},  {"cookies", "cookie"}, {"statuses", "status"}, {"buses", "bus"},
      {"series", "series"}, {"news", "news"},      {"species", "species"}, {"aliases", "alias"},
  };
  if (const auto found = irregular.find(word); found != irregular.end()) return found->second;
  const auto ends = [&](auto... endings) { return (word.ends_with(endings) || ...); };
  if (word.size() < 4 || !ends("s") || ends("ss", "us", "is")) return word;
  if (ends("ies") && word.size() > 4) return word.substr(0, word.size() - 3) + 'y';
  return word.substr(0, word.size() - (ends("sses", "xes", "ches", "shes") ? 2 : 1));
}

}  // namespace

Words words_of(std::string_view name) {
  Words words;
  Sign previous = Sign::separator;
  for (const char c : name) {
    const Sign sign = sign_of(c);
    const bool continues = sign == previous || (sign == Sign::lower && previous == Sign::upper);
    previous = sign;
    if (sign == Sign::separator) continue;
    if (!continues) words.emplace_back();
    words.back() += fold_name({&c, 1});
  }
  return words;
}

std::string snake_case(const Words& words) { return fmt::to_string(fmt::join(words, "_")); }

bool has_any(const Words& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_listed(word, list); });
}

Words without(Words words, std::string_view list) {
  std::erase_if(words, [&](const std::string& word) { return is_listed(word, list); });
  return words;
}

std::string label_for(const std::string& table_name) {
  const std::size_t last = table_name.rfind('_') + 1;
  const std::string word = table_name.substr(last);
  const bool is_verb = is_listed(word, "knows follows likes owns cites contains uses manages trusts wrote");
  return is_verb ? table_name : table_name.substr(0, last) + singular(word);
}

std::string claim_name(const std::string& name, std::vector<std::string>& taken) {
  std::string free = name;
  for (int number = 2; std::ranges::find(taken, free) != taken.end(); ++number) {
    free = fmt::format("{}_{}", name, number);
  }
  return taken.emplace_back(free);
}

}  // namespace edgemill::draft
