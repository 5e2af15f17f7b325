// The strategies that join a property's stored value with those of later rows.
#pragma once

#include <memory>
#include <span>

#include "edgemill/job.h"
#include "store/column.h"

namespace edgemill::store {

bool suits(Update strategy, const arrow::DataType& type);

// Builds a column of joined values. Nulls take no part.
class ValueFolder {
 public:
  ValueFolder(const Property& property, Update strategy);

  // One element's values, oldest first. False if their sum does not fit the type.
  bool add(std::span<const Column::Cell> values);
  // Also makes it ready for the next batch.
  std::shared_ptr<arrow::Array> finish();

 private:
  bool add_sum();
  void add_collection();

  Update strategy_;
  Type type_;
  std::shared_ptr<arrow::ArrayBuilder> builder_;
  std::vector<Column::Cell> values_;  // those that are not null
};

}  // namespace edgemill::store
