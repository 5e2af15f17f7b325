// Recursive descent, with JEXL's order of operators.
#include <fmt/format.h>

#include "core/names.h"
#include "rules/lexer.h"
#include "rules/library.h"

namespace edgemill::rules {
namespace {

using Signs = std::vector<std::string_view>;

constexpr int greatest_height = 400;

// The loosest come first.
const std::vector<Signs> binary_levels = {{"||"},
                                          {"&&"},
                                          {"|"},
                                          {"^"},
                                          {"&"},
                                          {"==", "!=", "===", "!==", ".."},
                                          {"<", "<=", ">", ">=", "=~", "!~", "=^", "!^", "=$", "!$"},
                                          {"<<", ">>", ">>>"},
                                          {"+", "-"},
                                          {"*", "/", "%"}};
constexpr int equality_level = 5;
constexpr int ordering_level = 6;

const Signs keywords = {"if",  "else",  "for",      "while", "do",  "break",  "continue", "return", "let",
                        "var", "const", "function", "new",   "try", "switch", "throw",    "import"};

bool has(const Signs& signs, std::string_view text) { return std::ranges::find(signs, text) != signs.end(); }

class Parser {
 public:
  explicit Parser(const Rule& rule) : tokens_(split_tokens(rule)) {}

  Syntax script() {
    Syntax all;
    while (peek().kind != Token::end) add(all, statement());
    return all;
  }

 private:
  // Counts how deeply the parser has called itself.
  class Level {
   public:
    explicit Level(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > greatest_height) too_deep(parser.peek().place);
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    int& depth_;
  };

  [[noreturn]] static void too_deep(Place place) {
    throw Mistake{place, fmt::format("a rule may nest at most {} deep", greatest_height),
                  "name its parts with let, or look values up in a map"};
  }

  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& advance() { return tokens_[next_ + 1 < tokens_.size() ? next_++ : next_]; }
  bool is_at(std::string_view text, std::size_t ahead = 0) const {
    return peek(ahead).kind <= Token::word && peek(ahead).text == text;
  }
  bool is_at_any(const Signs& signs) const { return peek().kind <= Token::word && has(signs, peek().text); }
  bool accept(std::string_view text) { return is_at(text) && (++next_, true); }
  Place since(Place first) const { return {first.begin, tokens_[next_ - 1].place.end}; }

  [[noreturn]] void expected(const std::string& what) const {
    const Token& token = peek();
    const std::string found = token.kind == Token::end      ? "the rule ends"
                              : token.kind == Token::string ? "there is a string"
                              : token.kind == Token::number ? "there is a number"
                                                            : "there is " + quote(token.text);
    throw Mistake{token.place, fmt::format("{} is expected here, but {}", what, found),
                  is_at("=") ? "compare with ==; an assignment is a statement of its own" : ""};
  }

  void expect(std::string_view sign) {
    if (!accept(sign)) expected(quote(sign));
  }

  static void add(Syntax& parent, Syntax part) {
    parent.height = std::max(parent.height, part.height + 1);
    if (parent.height > greatest_height) too_deep(part.place);
    parent.parts.push_back(std::move(part));
  }

  template <class... Parts>
  static Syntax make(Syntax::Form form, std::string text, Place place, Parts... parts) {
    Syntax node{form, std::move(text), place};
    (add(node, std::move(parts)), ...);
    return node;
  }

  Syntax name() {
    if (peek().kind != Token::word || is_at_any(keywords)) expected("a name");
    const Token& token = advance();
    return make(Syntax::name, token.text, token.place);
  }

  Syntax condition() {
    expect("(");
    Syntax test = expression();
    expect(")");
    return test;
  }

  Syntax statement() {
    const Level level(*this);
    const Place place = peek().place;
    if (accept(";")) return make(Syntax::sequence, "", place);
    if (is_at("{") && !starts_collection()) return block();
    if (accept("if")) {
      Syntax node = make(Syntax::branch, "if", place, condition());
      add(node, statement());
      if (accept("else")) add(node, statement());
      return node;
    }
    if (accept("for")) return for_loop(place);
    if (accept("while")) {
      Syntax test = condition();
      return make(Syntax::loop, "while", place, Syntax(), std::move(test), Syntax(), statement());
    }
    if (accept("function")) {
      Syntax named = name();
      return make(Syntax::declaration, "const", place, std::move(named), lambda(place, false));
    }
    Syntax node = is_at("do")                                  ? do_loop()
                  : is_at_any({"break", "continue", "return"}) ? jump()
                                                               : simple_statement();
    if (!accept(";") && !ends_statement() && tokens_[next_ - 1].text != "}") expected(quote(";"));
    return node;
  }

  bool ends_statement() const {
    return peek().kind == Token::end || peek().starts_line || is_at_any({";", "}", "else"});
  }

  // At a brace that starts a statement: whether it is {:}, {key: ...} or {a, ...}.
  bool starts_collection() const {
    return is_at(":", 1) || (peek(1).kind >= Token::number && (is_at(":", 2) || is_at(",", 2)));
  }

  Syntax block() {
    Syntax all = make(Syntax::block, "", peek().place);
    expect("{");
    while (!accept("}")) {
      if (peek().kind == Token::end) throw Mistake{all.place, "this { is never closed", "add a }"};
      add(all, statement());
    }
    return all;
  }

  Syntax jump() {
    const Token& keyword = advance();
    Syntax node = make(Syntax::jump, keyword.text, keyword.place);
    if (keyword.text == "return" && !ends_statement()) add(node, expression());
    return node;
  }

  Syntax do_loop() {
    const Place place = advance().place;
    Syntax body = statement();
    expect("while");
    return make(Syntax::loop, "do", place, Syntax(), condition(), Syntax(), std::move(body));
  }

  Syntax for_loop(Place place) {
    expect("(");
    const bool declares = is_at_any({"let", "var", "const"});
    if (is_at(":", declares ? 2 : 1)) {
      if (declares) advance();
      Syntax node = make(Syntax::for_each, "for", place, name());
      expect(":");
      add(node, expression());
      expect(")");
      add(node, statement());
      return node;
    }
    Syntax node = make(Syntax::loop, "for", place, is_at(";") ? Syntax() : simple_statement());
    expect(";");
    add(node, is_at(";") ? make(Syntax::name, "true", place) : expression());
    expect(";");
    add(node, is_at(")") ? Syntax() : simple_statement());
    expect(")");
    add(node, statement());
    return node;
  }

  Syntax declarations() {
    const Token& keyword = advance();
    Syntax all = make(Syntax::sequence, "", keyword.place);
    do {
      Syntax named = name();
      Syntax value = accept("=") ? expression() : make(Syntax::name, "null", named.place);
      add(all, make(Syntax::declaration, keyword.text, keyword.place, std::move(named), std::move(value)));
    } while (accept(","));
    return all;
  }

  static Syntax change(const Syntax& target, const Token& sign, std::optional<Syntax> by = std::nullopt) {
    Syntax value = make(Syntax::call, sign.text.substr(0, sign.text.size() - 1), sign.place, target,
                        by ? std::move(*by) : make(Syntax::number, "1", sign.place));
    return make(Syntax::assignment, sign.text, sign.place, target, std::move(value));
  }

  Syntax simple_statement() {
    if (is_at_any({"let", "var", "const"})) return declarations();
    if (is_at_any({"++", "--"})) {
      const Token& sign = advance();
      return change(postfix(), sign);
    }
    Syntax target = expression();
    if (is_at_any({"++", "--"}) && !peek().starts_line) return change(target, advance());
    if (!is_at_any({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", ">>>="}))
      return target;
    const Token& sign = advance();
    if (sign.text != "=") return change(target, sign, expression());
    return make(Syntax::assignment, "=", sign.place, std::move(target), expression());
  }

  bool starts_lambda() const {
    if (!is_at("(")) return peek().kind == Token::word && is_at("->", 1);
    std::size_t ahead = 1;
    while (peek(ahead).kind == Token::word || is_at(",", ahead)) ++ahead;
    return is_at(")", ahead) && is_at("->", ahead + 1);
  }

  Syntax lambda(Place place, bool has_arrow) {
    Syntax node = make(Syntax::lambda, "", place);
    if (!accept("(")) {
      add(node, name());
    } else {
      for (bool is_first = true; !accept(")"); is_first = false) {
        if (!is_first) expect(",");
        if (is_at_any({"let", "var", "const"})) advance();
        add(node, name());
      }
    }
    if (has_arrow) expect("->");
    add(node, is_at("{") ? block() : expression());
    return node;
  }

  Syntax expression() {
    const Level level(*this);
    if (starts_lambda()) return lambda(peek().place, true);
    if (is_at("function")) return lambda(advance().place, false);
    Syntax test = binary(0);
    if (!is_at_any({"?", "?:", "??"})) return test;
    const Token& sign = advance();
    Syntax node = make(Syntax::choice, sign.text == "?:" ? "||" : sign.text, sign.place, std::move(test));
    add(node, expression());
    if (sign.text != "?") return node;
    expect(":");
    add(node, expression());
    return node;
  }

  int level_here() const {
    for (int level = 0; level < std::ssize(binary_levels); ++level) {
      if (is_at_any(binary_levels[level])) return level;
    }
    return -1;
  }

  Syntax binary(int loosest) {
    Syntax left = unary();
    for (int level = level_here(); level >= loosest; level = level_here()) {
      const Token& sign = advance();
      const bool is_negated = has({"!~", "!^", "!$"}, sign.text);
      left =
          make(level < 2 ? Syntax::choice : Syntax::call, is_negated ? '=' + sign.text.substr(1) : sign.text,
               sign.place, std::move(left), binary(level + 1));
      if (is_negated) left = make(Syntax::call, "!", sign.place, std::move(left));
      if ((level == equality_level || level == ordering_level) && level_here() == level)
        throw Mistake{peek().place, "comparisons do not chain", "join them with &&, as in a < b && b < c"};
    }
    return left;
  }

  Syntax unary() {
    const bool is_word = is_at_any({"empty", "size"}) && !peek(1).starts_line &&
                         peek(1).kind != Token::sign && peek(1).kind != Token::end;
    if (!is_word && !is_at_any({"-", "+", "!", "~"})) return postfix();
    const Level level(*this);
    const Token& sign = advance();
    return make(Syntax::call, sign.text, sign.place, unary());
  }

  Syntax with_items(Syntax node, std::string_view closing) {
    while (!accept(closing)) {
      if (node.form == Syntax::collection && accept("...")) continue;
      add(node, expression());
      if (!is_at(closing) && !accept(",")) expected(fmt::format("a comma or {}", quote(closing)));
    }
    return node;
  }

  Syntax postfix() {
    Syntax node = primary();
    while (true) {
      const Place place = peek().place;
      if (is_at("[") && !peek().starts_line) {
        advance();
        node = make(Syntax::index, "", place, std::move(node), expression());
        expect("]");
        node.place = since(place);
      } else if (accept(".") || accept("?.")) {
        if (peek().kind != Token::word && peek().kind != Token::string) expected("a name");
        const Token& member = advance();
        node = accept("(")
                   ? with_items(make(Syntax::call, '.' + member.text, member.place, std::move(node)), ")")
                   : make(Syntax::index, "", member.place, std::move(node),
                          make(Syntax::string, member.text, member.place));
      } else {
        return node;
      }
    }
  }

  Syntax set_or_map(Place place) {
    if (accept(":")) return with_items(make(Syntax::collection, "map", place), "}");
    Syntax node = make(Syntax::collection, "set", place);
    while (!accept("}")) {
      add(node, expression());
      if (node.parts.size() == 1 && is_at(":")) node.text = "map";
      if (node.text == "map") {
        expect(":");
        add(node, expression());
      }
      if (!is_at("}") && !accept(",")) expected("a comma or \"}\"");
    }
    return node;
  }

  Syntax template_text(Place place) {
    Syntax node = make(Syntax::string, advance().text, place);
    while (accept("${")) {
      node = make(Syntax::call, "`", place, std::move(node), expression());
      expect("}");
      if (const Token& text = advance(); !text.text.empty())
        node = make(Syntax::call, "`", place, std::move(node), make(Syntax::string, text.text, text.place));
    }
    expect("`");
    return node;
  }

  Syntax primary() {
    const Token& token = peek();
    if (token.kind == Token::number || token.kind == Token::string)
      return make(token.kind == Token::number ? Syntax::number : Syntax::string, advance().text, token.place);
    if (is_at("(")) return condition();
    if (accept("[")) return with_items(make(Syntax::collection, "list", token.place), "]");
    if (accept("{")) return set_or_map(token.place);
    if (accept("`")) return template_text(token.place);
    if (is_at_any({"new", "try", "switch", "throw", "import"}))
      throw Mistake{token.place, quote(token.text) + " is not in the rule language",
                    "see docs/rules.md for what is"};
    if (token.kind != Token::word || is_at_any(keywords)) expected("a value");
    Syntax node = name();
    if (is_at(":") && peek(1).kind == Token::word && is_at("(", 2) && is_namespace(node.text)) {
      const Token& function = tokens_[next_ + 1];
      next_ += 3;
      return with_items(make(Syntax::call, node.text + '.' + function.text, function.place), ")");
    }
    if (!is_at("(") || peek().starts_line) return node;
    advance();
    return with_items(make(Syntax::call, node.text, node.place), ")");
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

Syntax parse(const Rule& rule) { return Parser(rule).script(); }

}  // namespace edgemill::rules
