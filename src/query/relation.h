// A table as SQL sees it. Whatever is pushed down only spares work: SQLite tests every row that it gets
// again.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include <arrow/type_fwd.h>

#include "core/types.h"
#include "edgemill/error.h"

namespace edgemill::query {

struct Column {
  std::string name;
  Type type;
  std::string shown_type;
  std::string comment;
  bool is_hidden = false;
  bool is_key = false;  // a Finder can look rows up by it
  bool takes_prefix = false;
};

struct Prefix {
  int column = 0;
  std::string text;
  bool ignores_case = false;

  bool operator==(const Prefix&) const = default;
};

struct Read {
  std::vector<int> columns;  // ascending
  std::optional<Prefix> prefix;
  std::optional<std::int64_t> limit;  // more rows may still be asked for
  bool pushes_down = true;

  bool operator==(const Read&) const = default;
};

struct Batch {
  arrow::ArrayVector columns;     // one for each that is read
  std::vector<std::int64_t> ids;  // a row has the same one in every read, which outer joins and OR rely on
};

// Gives nothing at the end. A batch may be empty.
using Batches = std::function<std::optional<Batch>()>;

// What the statement that is running offers to a read.
struct Surroundings {
  std::stop_token stop;
  // For a cell that cannot be read, and is NULL.
  std::function<void(const std::string& table, const Problem& problem)> on_misfit;
};

// Keys are text: an integer is its digits.
class Finder {
 public:
  virtual ~Finder() = default;
  // If not, only a scan finds the rows that have that value.
  virtual bool can_find(std::string_view /*key*/) const { return true; }
  // The rows of at least the first of these distinct keys. It takes those that it covers from the front.
  virtual Batches find(std::span<const std::string>& keys) = 0;
};

// It must outlive its reads, and so must their surroundings.
class Relation {
 public:
  virtual ~Relation() = default;

  std::string name;  // for messages
  std::vector<Column> columns;
  double likely_rows = 1e6;
  bool reads_once = false;  // as standard input does

  // Throws UsageError if those columns cannot be read.
  virtual void check(const Read& /*read*/) const {}
  virtual Batches scan(const Read& read, const Surroundings& surroundings) = 0;
  virtual std::unique_ptr<Finder> finder(const Read& /*read*/, int /*column*/,
                                         const Surroundings& /*surroundings*/) {
    return nullptr;
  }

  // For EXPLAIN: what a scan does, or a lookup by that column.
  virtual std::string explain(const Read& read, std::optional<int> key) const = 0;
  // Null, unless its definition has been read again.
  virtual std::shared_ptr<Relation> reloaded() { return nullptr; }
};

}  // namespace edgemill::query
