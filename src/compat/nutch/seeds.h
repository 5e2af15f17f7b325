// From lines of seeds to rows of pages.
#pragma once

#include "compat/nutch/url_rules.h"
#include "connectors/records/record_table.h"
#include "edgemill/inject.h"

namespace edgemill::nutch {

// Whole lines of one file.
struct SeedText {
  std::shared_ptr<const std::string> file;
  std::int64_t first_line = 1;
  std::string text;
};

// Calls `each` with the text of these files, folders and archives, about a megabyte at a time.
void read_seeds(const std::vector<std::string>& paths, std::vector<std::string>& notes,
                const std::function<void(SeedText)>& each);

// The key, and then page_fields().
using PageRow = std::array<sql::Parameter, 6>;
const std::array<std::string, 5>& page_fields();

struct Seed {
  PageRow cells;
  std::int64_t line = 0;
  const std::string* file = nullptr;
};

// How many lines something befell, and the first.
struct Tally {
  std::int64_t lines = 0;
  Problem first;
};

struct Seeds {
  std::vector<Seed> pages;
  std::map<std::string, Tally> filtered;  // by reason
  Tally odd_numbers;
  std::vector<Problem> rejects;
};

// Any number of threads may share one.
class SeedParser {
 public:
  SeedParser(const InjectOptions& options, const UrlRules& rules, const records::RecordTable& table);
  Seeds parse(const SeedText& text) const;

 private:
  void add_line(std::string_view line, const Problem& place, Seed seed, Seeds& seeds) const;

  const InjectOptions& options_;
  const UrlRules& rules_;
  const records::RecordTable& table_;
  std::vector<int> columns_;
  std::string now_;
  std::string markers_;
};

}  // namespace edgemill::nutch
