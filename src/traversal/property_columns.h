#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "core/names.h"
#include "store/column.h"

namespace edgemill::traversal {

// The properties of all vertex labels, or of all edge labels, each opened on first use.
class PropertyColumns {
 public:
  template <class Labels>
  PropertyColumns(const store::Snapshot& snapshot, const Labels& labels, store::PartKind kind)
      : parts_(snapshot.parts(kind)) {
    for (const auto& label : labels) {
      for (const Property& property : label.properties) {
        if (find_named(columns_, property.name) == nullptr) columns_.emplace_back(property.name);
      }
    }
  }

  store::Column::Cell find(std::string_view name, std::uint64_t element) {
    Entry* const entry = find_named(columns_, name);
    if (entry == nullptr) {
      throw UsageError(Problem{.what = "there is no property " + quote(name),
                               .fix = suggest(name, names_of(columns_), "properties")});
    }
    std::call_once(entry->opening, [&] { entry->column.emplace(parts_, name); });
    return entry->column->find_shared(element);
  }

 private:
  struct Entry {
    std::string name;
    std::once_flag opening;
    std::optional<store::Column> column;
  };

  std::vector<const store::Part*> parts_;
  std::deque<Entry> columns_;
};

}  // namespace edgemill::traversal
