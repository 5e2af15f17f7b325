#include "rules/lexer.h"

#include <charconv>
#include <utility>

#include <arrow/util/utf8.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include "core/names.h"
#include "core/parse.h"
#include "rules/decimal.h"
#include "rules/text.h"

namespace edgemill::rules {
namespace {

using Text = std::string_view;

constexpr std::size_t most_bytes = 64 << 10;

// The longest come first.
constexpr std::array<Text, 36> long_signs = {
    ">>>=", ">>>", "<<=", ">>=", "===", "!==", "...", "==", "!=", "<=", ">=", "=~",
    "!~",   "=^",  "!^",  "=$",  "!$",  "&&",  "||",  "??", "?:", "?.", "..", "<<",
    ">>",   "++",  "--",  "+=",  "-=",  "*=",  "/=",  "%=", "&=", "|=", "^=", "->"};

void check_encoding(Text text, Place place) {
  arrow::util::InitializeUTF8();
  if (!arrow::util::ValidateUTF8(text)) throw Mistake{place, "this is not UTF-8 text", "save it as UTF-8"};
}

class Lexer {
 public:
  explicit Lexer(const Rule& rule) : rule_(rule), rest_(rule.text) {}

  std::vector<Token> run() {
    std::vector<int> braces;  // for each ${ that is open, the braces that are open within it
    for (pass_blanks(); !rest_.empty(); pass_blanks()) {
      if (!braces.empty() && braces.back() == 0 && take(rest_, "}")) {
        add(Token::sign, "}");
        if (!read_template_text()) braces.pop_back();
      } else if (take(rest_, "`")) {
        add(Token::sign, "`");
        if (read_template_text()) braces.push_back(0);
      } else {
        if (!braces.empty()) braces.back() += rest_[0] == '{' ? 1 : rest_[0] == '}' ? -1 : 0;
        read_token();
      }
    }
    start_ = tokens_.empty() ? 0 : tokens_.back().place.end;
    tokens_.push_back({Token::end, "", {start_, start_ + 1}});
    return std::move(tokens_);
  }

 private:
  std::size_t offset() const { return rule_.text.size() - rest_.size(); }

  [[noreturn]] void fail(std::string what, std::string fix) const {
    throw Mistake{{start_, std::max(offset(), start_ + 1)}, std::move(what), std::move(fix)};
  }

  void add(Token::Kind kind, std::string text) {
    tokens_.push_back({kind, std::move(text), {start_, offset()}, std::exchange(starts_line_, false)});
    start_ = offset();
  }

  void pass_blanks() {
    for (start_ = offset(); !rest_.empty(); start_ = offset()) {
      if (rest_.starts_with("//") || rest_.starts_with("#")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (take(rest_, "/*")) {
        if (rest_.find("*/") == Text::npos) fail("this comment is never closed", "end it with */");
        rest_.remove_prefix(rest_.find("*/") + 2);
      } else if (take(rest_, "\n")) {
        starts_line_ = true;
      } else if (!take(rest_, " ") && !take(rest_, "\t") && !take(rest_, "\r") && !take(rest_, "\u00A0")) {
        return;
      }
    }
  }

  static bool starts_with_letter(Text text) {
    if (text.empty()) return false;
    const char32_t character = take_character(text);
    const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(character));
    return character == '_' || character == '$' ||
           (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND);
  }

  Text take_letters() {
    const char* first = rest_.data();
    while (starts_with_letter(rest_)) take_character(rest_);
    return {first, rest_.data()};
  }

  void read_token() {
    if (rest_.starts_with("${")) return read_variable();
    if (is_digit(rest_[0]) || (rest_.size() > 1 && rest_[0] == '.' && is_digit(rest_[1])))
      return read_number();
    if (starts_with_letter(rest_)) return read_word();
    if (rest_[0] == '\'' || rest_[0] == '"') return read_string();
    if (take(rest_, "~/")) return read_pattern();
    if (take(rest_, "=>")) return add(Token::sign, "->");
    for (const Text sign : long_signs) {
      if (take(rest_, sign)) return add(Token::sign, std::string(sign));
    }
    const char* first = rest_.data();
    take_character(rest_);
    const Text sign(first, rest_.data());
    check_encoding(sign, {start_, offset()});
    if (Text("+-*/%<>=!&|^~?:.,;()[]{}").find(sign) != Text::npos) return add(Token::sign, std::string(sign));
    fail(quote(sign) + " means nothing in a rule", "put text in straight quotes, as in 'text'");
  }

  void read_word() {
    static const std::map<Text, std::string> operators = {
        {"and", "&&"}, {"or", "||"}, {"not", "!"}, {"div", "/"}, {"mod", "%"}, {"eq", "=="},
        {"ne", "!="},  {"lt", "<"},  {"le", "<="}, {"gt", ">"},  {"ge", ">="}};
    const Text word = take_letters();
    const bool is_member = !tokens_.empty() && tokens_.back().kind == Token::sign &&
                           (tokens_.back().text == "." || tokens_.back().text == "?.");
    if (!is_member && operators.contains(word)) return add(Token::sign, operators.at(word));
    add(Token::word, std::string(word));
  }

  void read_number() {
    const auto has_digit_after = [&](Text signs) {
      return rest_.size() > 1 && signs.find(rest_[0]) != Text::npos && is_digit(rest_[1]);
    };
    std::string text(take_letters());
    if (has_digit_after(".")) {
      rest_.remove_prefix(1);
      text.append(".").append(take_letters());
    }
    if ((text.ends_with('e') || text.ends_with('E')) && !text.starts_with("0x") && has_digit_after("+-")) {
      text += rest_[0];
      rest_.remove_prefix(1);
      text += take_letters();
    }
    add(Token::number, text);
  }

  // A job's variable is one value, whatever signs it holds.
  const std::string& take_variable() {
    const std::size_t end = rest_.find('}');
    if (end == Text::npos)
      fail("this ${ has no closing }", "write ${NAME} for a variable, or $${ for those two characters");
    const std::string name(rest_.substr(2, end - 2));
    rest_.remove_prefix(end + 1);
    if (rule_.variables.contains(name)) return rule_.variables.at(name);
    fail(fmt::format("${{{}}} has no value", name),
         fmt::format("add --set {}=VALUE; to put a value of the row in text, use backticks", name));
  }

  void read_variable() {
    const std::string& value = take_variable();
    const Text digits = Text(value).substr(value.starts_with('-') ? 1 : 0);
    const bool is_padded = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
    const bool is_truth = value == "true" || value == "false";
    add(is_truth ? Token::word : Decimal::parse(value) && !is_padded ? Token::number : Token::string, value);
  }

  char32_t take_code_unit() {
    unsigned unit = 0;
    const Text digits = rest_.substr(0, 4);
    if (digits.size() < 4 || std::from_chars(digits.begin(), digits.end(), unit, 16).ptr != digits.end())
      fail("\\u needs four hexadecimal digits", "write \\\\u for a backslash and a u");
    rest_.remove_prefix(4);
    return unit;
  }

  // An unknown escape keeps its backslash, so that patterns need no doubling.
  void read_escape(std::string& text, char closing) {
    if (take(rest_, "u")) {
      char32_t character = take_code_unit();
      if (character >> 10 == 0x36 && take(rest_, "\\u"))
        character = 0x10000 + (character % 1024 << 10) + take_code_unit() % 1024;
      if (character >> 11 == 0x1B)
        fail("this is half of a character", "write both halves, or the character itself");
      std::array<utf8proc_uint8_t, 4> bytes;
      text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(
                                                     static_cast<utf8proc_int32_t>(character), bytes.data()));
    } else if (const std::size_t known = rest_.empty() ? Text::npos : Text("btnfr\\").find(rest_[0]);
               known != Text::npos) {
      text += "\b\t\n\f\r\\"[known];
      rest_.remove_prefix(1);
    } else {
      text += take(rest_, {&closing, 1}) ? closing : '\\';
    }
  }

  void read_string() {
    const char closing = static_cast<char>(take_character(rest_));
    std::string text;
    while (!take(rest_, {&closing, 1})) {
      if (rest_.empty() || rest_[0] == '\n')
        fail("this text is never closed", fmt::format("end it with {}", closing));
      if (take(rest_, "\\")) {
        read_escape(text, closing);
      } else if (take(rest_, "$${")) {
        text += "${";
      } else if (rest_.starts_with("${")) {
        text += take_variable();
      } else {
        text += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    add(Token::string, text);
  }

  void read_pattern() {
    std::string text;
    for (; !take(rest_, "/"); rest_.remove_prefix(1)) {
      if (rest_.empty() || rest_[0] == '\n') fail("this pattern is never closed", "end it with /");
      if (rest_.size() > 1 && take(rest_, "\\")) text += '\\';
      text += rest_[0];
    }
    add(Token::string, text);
  }

  // Up to the closing backtick or, which gives true, a ${.
  bool read_template_text() {
    std::string text;
    while (!rest_.starts_with('`') && !rest_.starts_with("${")) {
      if (rest_.empty()) fail("this text is never closed", "end it with `");
      if (take(rest_, "\\$")) {
        text += '$';
      } else if (take(rest_, "\\")) {
        read_escape(text, '`');
      } else {
        text += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    add(Token::string, text);
    const bool has_more = take(rest_, "${") || !take(rest_, "`");
    add(Token::sign, has_more ? "${" : "`");
    return has_more;
  }

  const Rule& rule_;
  Text rest_;
  std::size_t start_ = 0;
  bool starts_line_ = false;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> split_tokens(const Rule& rule) {
  if (rule.text.size() > most_bytes)
    throw Mistake{{},
                  fmt::format("a rule may have at most {} KiB", most_bytes >> 10),
                  "put long lists in a source of their own"};
  std::vector<Token> tokens = Lexer(rule).run();
  for (const Token& token : tokens) check_encoding(token.text, token.place);
  return tokens;
}

}  // namespace edgemill::rules
