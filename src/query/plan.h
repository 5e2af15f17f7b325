// Choosing how to read a table, from the conditions that SQLite offers.
#pragma once

#include "query/relation.h"
#include "query/value.h"

namespace edgemill::query {

struct Condition {
  enum Test { equals, is, is_in, like, glob };

  int column = 0;
  Test test = equals;
  std::optional<Collation> collation;
  std::optional<Value> constant;
};

struct Plan {
  enum Access {
    scan,
    keys,  // given once, by a constant or a list
    join,  // by values that may be others for each outer row
  };

  Read read;
  Access access = scan;
  int column = 0;
  Collation collation = Collation::binary;
  bool is_list = false;
  std::vector<std::pair<int, Collation>> more;  // the other columns of a join
  bool matches_null = false;
};

struct Choice {
  Plan plan;
  std::vector<std::size_t> conditions;  // whose values the cursor is to be given
  double cost = 0;
  double rows = 0;
};

Choice choose_plan(const Relation& relation, Read read, const std::vector<Condition>& conditions);

// SQLite keeps a plan as text. This is JSON, whose "does" is for people.
std::string to_text(const Plan& plan, const Relation& relation);
Plan parse_plan(std::string_view text);
std::string explain_plan(std::string_view text);

}  // namespace edgemill::query
