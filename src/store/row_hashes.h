// How a mirror knows its rows again: each stored element has two 64-bit hashes of the row that wrote it.
#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/target.h"
#include "store/column.h"

namespace edgemill::store {

// The first hash says which element a row is, and the second covers its values. A keyless edge is its values,
// so there the first covers those too, and the second only its ends.
std::vector<Hash128> hash_rows(const MappingShape& mapping, const Elements& elements, bool is_keyless);

// The elements that have such hashes, found by the first.
class HashedElements {
 public:
  static constexpr std::uint64_t none = UINT64_MAX;

  struct Match {
    std::uint64_t element = none;
    bool is_same = false;  // the second hash is equal too
  };

  // `elements` are those that exist.
  HashedElements(const Column& hashes, Bitmap elements);

  const Bitmap& elements() const { return elements_; }
  // Any thread may call this.
  std::vector<Match> find(const std::vector<Hash128>& rows) const;
  bool has_twins(std::uint64_t element) const { return with_twins_.contains(element); }
  // Takes the next of the elements that have both of that one's hashes, itself among them, or gives `none`.
  std::uint64_t take_twin(std::uint64_t element);
  // Frees its memory, after the last find().
  void drop_index() { slots_ = LargeVector<std::uint64_t>(); }

 private:
  struct Twins {
    std::vector<std::uint64_t> elements;
    std::size_t taken = 0;
  };

  std::size_t home(const Hash128& hash) const;
  // From `at`, the slot of an element with both hashes, or else the empty one where such an element belongs.
  std::size_t probe(const Hash128& hash, std::size_t at, Column& hashes, Match& match) const;
  void insert_range(std::uint64_t begin, std::uint64_t end, std::mutex& twins_mutex);

  Column hashes_;
  Bitmap elements_;
  LargeVector<std::uint64_t> slots_;  // 0, or some bits of the hash above one more than the element
  std::unordered_map<std::uint64_t, Twins> twins_;  // by the one that is in the table
  Bitmap with_twins_;
};

}  // namespace edgemill::store
