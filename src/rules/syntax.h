// A rule as it was written.
#pragma once

#include <string>
#include <vector>

#include "edgemill/job.h"

namespace edgemill::rules {

// Bytes of a rule's text.
struct Place {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Mistake {
  Place place;
  std::string what;
  std::string fix;
};

struct Syntax {
  // What `parts` holds is listed for each.
  enum Form {
    number,
    string,
    name,
    collection,   // the items; `text` is list, set or map
    index,        // what is indexed, and the key; a.b is a['b']
    call,         // the arguments, of which a method's or an operator's operands are the first
    choice,       // the operands of &&, || or ??, or the three of ?
    lambda,       // the parameters, then the body
    assignment,   // the target and the value
    declaration,  // the name and the value; `text` is let, var or const
    block,        // the statements
    sequence,     // likewise, with no scope of their own
    branch,       // the condition, and one or two statements
    loop,         // what starts it, the condition, what ends each turn, and the body; `text` is the keyword
    for_each,     // the name, the collection and the body
    jump,         // a value for return, if any; `text` is the keyword
  };

  Form form = block;
  std::string text;
  Place place;
  std::vector<Syntax> parts;
  int height = 1;
};

// Gives a block, or throws Mistake.
Syntax parse(const Rule& rule);

}  // namespace edgemill::rules
