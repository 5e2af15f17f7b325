#pragma once

#include "core/source.h"

namespace edgemill {

// One split, in no order, in which nothing tells what has changed. So each load reads all of it again.
class WholeSource : public Source {
 public:
  std::vector<Unread> find_unread(const std::vector<std::shared_ptr<Split>>& wanted,
                                  const Positions& known) final {
    const std::string& name = wanted.at(0)->name();
    return {
        {.split = wanted[0], .name = name, .has_changed = known.contains(name) && known.at(name).rows > 0}};
  }

  bool has_fixed_order() const final { return false; }
};

}  // namespace edgemill
