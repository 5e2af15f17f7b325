// A column as a mapping names it (`address.city`, `friends.since`), as steps down from a source's column.
// Sources know nothing of paths: we ask for the column in a type that holds just the wanted value.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/source.h"
#include "core/types.h"

namespace edgemill::pipeline {

struct Step {
  enum Kind { field, entry, key, value };
  Kind kind = field;
  std::string name;  // of a field

  bool operator==(const Step&) const = default;
};

struct ColumnPath {
  std::vector<Step> steps;  // the first is the source's column
  Type type;                // as the source describes it; null if it does not
  const SourceColumn* column = nullptr;

  bool is_unfolded() const;
  ColumnRequest request(const Type& wanted) const;
};

// Finds the columns of one mapping.
class ColumnFinder {
 public:
  // `used` is every column name in the mapping, and the description must outlive this.
  ColumnFinder(const SourceDescription& source, std::vector<std::string> used);

  // From now on this column stands for its entries. Throws UsageError, with no location, as does find().
  void unfold(const std::string& name);
  ColumnPath find(const std::string& name) const;
  bool has_columns() const { return !names_.empty(); }
  // Whether the name is, or leads into, this column.
  bool is_used(const SourceColumn& column) const;

 private:
  void enter_unfolded(ColumnPath& path, std::string_view& rest, const std::string& name) const;

  const SourceDescription& source_;
  std::vector<std::string> names_;
  std::vector<std::string> used_;
  std::vector<Step> unfolded_;
  bool unfolds_map_ = false;
};

}  // namespace edgemill::pipeline
