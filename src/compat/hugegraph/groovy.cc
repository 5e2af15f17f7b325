#include "compat/hugegraph/groovy.h"

#include <re2/re2.h>

#include "edgemill/error.h"

namespace edgemill::compat {
namespace {

class Parser {
 public:
  Parser(const std::string& text, const std::string& file)
      : text_(text), file_(file), rest_(text), counted_(text.data()) {}

  std::vector<GroovyChain> script() {
    static const RE2 idle(
        R"(;|import\s+[\w. *]+|(?:def\s+)?schema\s*=\s*(?:(?:graph|client)(?:\(\))?\.)?schema\(\s*\))");
    static const RE2 schema(R"((?:(?:graph|client)(?:\(\))?\.)?schema\b(?:\(\s*\))?)");
    static const RE2 dot(R"(\.)");
    static const RE2 start(R"(\x{FEFF}?(?:#![^\r\n]*)?)");
    RE2::Consume(&rest_, start);
    std::vector<GroovyChain> chains;
    for (skip_blanks(); !rest_.empty(); skip_blanks()) {
      if (take(idle)) continue;
      if (!take(schema)) refuse();
      GroovyChain& chain = chains.emplace_back();
      while (take(dot)) chain.push_back(call());
      if (chain.empty()) refuse();
    }
    return chains;
  }

 private:
  void skip_blanks() {
    static const RE2 blanks(R"((?:\s|//[^\r\n]*|/\*(?s:.*?)\*/)*)", RE2::Latin1);
    RE2::Consume(&rest_, blanks);
  }

  template <class... Groups>
  bool take(const RE2& pattern, Groups*... groups) {
    skip_blanks();
    return RE2::Consume(&rest_, pattern, groups...);
  }

  bool take(char sign) {
    skip_blanks();
    const bool is_next = rest_.starts_with(sign);
    rest_.remove_prefix(is_next ? 1 : 0);
    return is_next;
  }

  int line() {
    return line_ += static_cast<int>(std::count(std::exchange(counted_, rest_.data()), rest_.data(), '\n'));
  }

  [[noreturn]] void refuse() {
    const std::size_t at = text_.size() - rest_.size();
    const std::size_t start = at == 0 ? 0 : text_.rfind('\n', at - 1) + 1;
    throw UsageError(Problem{
        .file = file_,
        .line = line(),
        .what = "this Groovy is not a chain of calls on `schema` with literal arguments, or is not UTF-8",
        .text = text_.substr(start, text_.find_first_of("\r\n", at) - start),
        .outcome = "Nothing was changed.",
        .fix = "write the calls out, or create the schema by other means and leave out -s",
        .mark_begin = at - start,
        .mark_end = at - start + 1});
  }

  GroovyCall call() {
    static const RE2 name(R"((\w+)\s*\()");
    GroovyCall call;
    if (!take(name, &call.method)) refuse();
    call.line = line();
    while (!take(')')) {
      if (!call.arguments.empty() && !take(',')) refuse();
      call.arguments.push_back(literal());
    }
    return call;
  }

  Json literal() {
    static const RE2 plain(R"((true|false|-?(?:0|[1-9]\d{0,17})(?:\.\d{1,17})?)[LlIi]?\b)");
    static const RE2 constant(
        R"((?:\w+\.)*(?:DataType|Cardinality|AggregateType|WriteType|IdStrategy|Frequency|IndexType)\.([A-Z_]+)\b)");
    // Between double quotes a dollar sign starts code.
    static const RE2 string(R"re('((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n$]|\\.)*)")re");
    std::string text;
    std::string other;
    if (take(plain, &text)) return Json::parse(text);
    if (take(constant, &text)) return text;
    if (!take(string, &text, &other)) refuse();
    // Its escapes are JSON's, but for the two signs that need none there.
    text += other;
    std::string json = "\"";
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] != '\\') {
        json += text[i] == '"' ? "\\\"" : text[i] == '\t' ? "\\t" : text.substr(i, 1);
      } else {
        ++i;
        json += text[i] == '\'' || text[i] == '$' ? text.substr(i, 1) : text.substr(i - 1, 2);
      }
    }
    Json value = Json::parse(json + '"', nullptr, false);
    if (value.is_discarded()) refuse();
    return value;
  }

  const std::string& text_;
  const std::string& file_;
  std::string_view rest_;
  const char* counted_;
  int line_ = 1;
};

}  // namespace

std::vector<GroovyChain> parse_groovy(const std::string& text, const std::string& file) {
  return Parser(text, file).script();
}

}  // namespace edgemill::compat
