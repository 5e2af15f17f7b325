// Rows that SQLite may come back to, as it does to the inner table of a join.
#pragma once

#include "query/relation.h"
#include "query/value.h"

namespace edgemill::query {

// Reads its batches as they are first asked for.
class HeldRows {
 public:
  // Unless it `keeps_all`, it lets go of earlier batches once they take more than a few megabytes.
  HeldRows(Batches source, bool keeps_all) : source_(std::move(source)), keeps_all_(keeps_all) {}

  // Never empty, and null past the end.
  std::shared_ptr<const Batch> batch(std::size_t index);
  // From now on. False if it is too late.
  bool keep_all();

 private:
  Batches source_;
  bool keeps_all_;
  std::vector<std::shared_ptr<const Batch>> batches_;
  std::size_t dropped_ = 0;
  std::int64_t bytes_ = 0;
};

// The rows whose values in some columns have a given hash.
class RowIndex {
 public:
  struct Entry {
    std::uint32_t tag;
    std::uint32_t next;
    std::uint32_t batch;
    std::uint32_t row;
  };

  // Each is a place among the rows' columns.
  using Parts = std::vector<std::pair<std::size_t, Collation>>;

  // Reads all the rows, which must be kept.
  RowIndex(HeldRows& rows, Parts parts);

  // Both give null at the end.
  const Entry* first(std::span<const Value> values) const;
  const Entry* after(const Entry& entry) const { return from(entry.next, entry.tag); }

 private:
  template <class ValueOf>
  std::uint32_t tag_of(ValueOf value_of) const;
  const Entry* from(std::uint32_t at, std::uint32_t tag) const;

  Parts parts_;
  std::vector<Entry> entries_ = std::vector<Entry>(1);  // 0 ends a chain
  std::vector<std::uint32_t> heads_;
};

}  // namespace edgemill::query
