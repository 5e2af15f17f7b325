#include "query/statement_text.h"

#include <algorithm>

#include <re2/re2.h>

#include "core/names.h"
#include "edgemill/sql.h"

namespace edgemill {
namespace query {

std::vector<std::string_view> tokens_of(std::string_view text) {
  static const RE2 next(
      R"((?s)\s+|\xEF\xBB\xBF|--[^\n]*|/\*.*?\*/|(/\*.*|'(?:[^']|'')*'?|"(?:[^"]|"")*"?|`(?:[^`]|``)*`?|\[[^\]]*\]?|[\w$\x80-\xFF]+|.))",
      RE2::Latin1);
  std::vector<std::string_view> tokens;
  for (std::string_view token; RE2::Consume(&text, next, &token);) {
    if (!token.empty()) tokens.push_back(token);
  }
  return tokens;
}

std::string unquoted(std::string_view token) {
  if (token.size() < 2 || std::string_view("\"'`[").find(token[0]) == std::string_view::npos)
    return std::string(token);
  std::string name(token.substr(1, token.size() - 2));
  if (const std::string mark(1, token[0]); mark != "[") RE2::GlobalReplace(&name, mark + mark, mark);
  return name;
}

std::string to_sqlite(std::string_view text, const std::string& catalog) {
  const std::vector<std::string_view> tokens = tokens_of(text);
  const auto is_dot = [&](std::size_t i) { return i < tokens.size() && tokens[i] == "."; };
  std::string result;
  const char* copied = tokens.empty() ? text.end() : tokens[0].begin();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!is_dot(i + 1)) continue;
    if (is_dot(i + 3) && (i == 0 || !is_dot(i - 1)) && fold_name(unquoted(tokens[i])) == fold_name(catalog)) {
      result.append(copied, tokens[i].begin());
      copied = tokens[i + 1].end();
    } else if (fold_name(tokens[i]) == "default") {
      result.append(copied, tokens[i].begin()).append("\"default\"");
      copied = tokens[i].end();
    }
  }
  return result.append(copied, text.end());
}

}  // namespace query

std::vector<std::string> take_statements(std::string& text) {
  std::vector<std::string> statements;
  const char* start = nullptr;
  for (const std::string_view token : query::tokens_of(text)) {
    if (token != ";" && start == nullptr) start = token.begin();
    if (token != ";" || start == nullptr) continue;
    statements.emplace_back(start, token.begin());
    start = nullptr;
  }
  text.erase(0, start == nullptr ? text.size() : start - text.data());
  return statements;
}

}  // namespace edgemill
