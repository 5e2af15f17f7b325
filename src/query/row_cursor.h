// One use of a table in a statement. SQLite starts it again for each row of the tables outside it.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_set>

#include "query/held_rows.h"
#include "query/plan.h"

namespace edgemill::query {

class RowCursor;

// What the cursors of one connection share.
struct Workplace : Surroundings {
  std::vector<const RowCursor*> cursors;
  std::set<std::string> long_decimals;  // the columns in which one had to be text
};

class RowCursor {
 public:
  RowCursor(std::shared_ptr<Relation> relation, Workplace& workplace);
  RowCursor(const RowCursor&) = delete;
  RowCursor& operator=(const RowCursor&) = delete;
  ~RowCursor();

  // Takes over what a cursor that it replaces has read.
  void inherit(RowCursor& closing) { memories_.swap(closing.memories_); }

  void start(const Plan& plan, std::span<const Value> values);
  bool is_at_end() const { return batch_ == nullptr; }
  void next();
  std::int64_t id() const { return batch_->ids[row_]; }
  // Valid until the next call.
  Value value(int column);

 private:
  // The rows that were found for some keys of a join.
  struct Lookups {
    std::unique_ptr<Finder> finder;
    std::unordered_set<std::string> keys;
    std::shared_ptr<HeldRows> rows;
    std::optional<RowIndex> index;
    std::size_t uses = 0;
    std::size_t rows_ahead = 32;
    std::vector<std::string> list;  // the latest that was given whole, and its rows
    std::shared_ptr<HeldRows> listed;
  };

  struct Memory {
    std::shared_ptr<Relation> relation;
    Read read;
    std::shared_ptr<HeldRows> whole;
    std::map<RowIndex::Parts, RowIndex> indexes;
    std::map<int, Lookups> lookups;
  };

  std::optional<std::vector<std::string>> keys_for(const Plan& plan, std::span<const Value> values);
  bool hold_whole();
  void look_up(Lookups& lookups, int column, const std::string& key);
  void foresee(const std::string& key, std::size_t count, std::vector<std::string>& keys) const;
  std::size_t place_of(int column) const;
  void walk(std::shared_ptr<HeldRows> rows);
  void follow(std::shared_ptr<HeldRows> rows, const RowIndex& index, std::span<const Value> values);
  void settle();

  Workplace& workplace_;
  std::shared_ptr<Relation> relation_;
  std::deque<Memory> memories_;  // the branches of an OR read in different ways
  Memory* memory_ = nullptr;
  std::shared_ptr<HeldRows> rows_;
  const RowIndex* index_ = nullptr;  // null: all rows in turn
  const RowIndex::Entry* entry_ = nullptr;
  std::shared_ptr<const Batch> batch_;
  std::size_t batch_number_ = 0;
  std::size_t row_ = 0;
  std::string scratch_;
};

}  // namespace edgemill::query
