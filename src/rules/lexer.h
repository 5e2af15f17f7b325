#pragma once

#include "rules/syntax.h"

namespace edgemill::rules {

struct Token {
  // A template's own text comes as strings, between the signs ` and `, with each ${ } around its tokens.
  enum Kind { sign, word, number, string, end };
  Kind kind = end;
  std::string text;  // a string's value; an operator such as `and` is given as its sign
  Place place;
  bool starts_line = false;
};

// The last is Token::end. Throws Mistake.
std::vector<Token> split_tokens(const Rule& rule);

}  // namespace edgemill::rules
