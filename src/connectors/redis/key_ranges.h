// The splits of a table: one for each primary of a cluster, or for each range of a sorted set.
#pragma once

#include "connectors/redis/values.h"

namespace edgemill::redis {

// Only keys that start with this are wanted. Others may still come.
struct KeyStart {
  std::string text;
  bool ignores_case = false;  // of ASCII letters
};

struct Scan {
  std::shared_ptr<const Table> table;
  Wanted wanted;
  KeyStart start;
  std::optional<std::int64_t> likely_rows;  // if set, reading starts small and does not run ahead
};

// Use it from one thread at a time.
class KeyRange {
 public:
  virtual ~KeyRange() = default;
  // Adds any number of rows, and returns whether there may be more.
  virtual bool read(Page& page) = 0;
};

// A key may come more than once, also from two of them.
std::vector<std::unique_ptr<KeyRange>> split_table(Servers& servers, const Scan& scan,
                                                   const std::stop_token& stop);

// The pattern for SCAN. Unset if no key of the table starts that way.
std::optional<std::string> key_pattern(const Table& table, const KeyStart& start);

// Reads the rest of SCAN's or ZSCAN's answer, after its cursor, or all of ZRANGE's.
Keys read_keys(Connection& link, const Reply& start);

// Removes the keys that a scan of the table would not list.
void keep_members(Servers& servers, const Table& table, Keys& keys);

}  // namespace edgemill::redis
