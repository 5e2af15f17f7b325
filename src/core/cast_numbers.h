// The casts of numbers and times that need no text.
#pragma once

#include <memory>
#include <vector>

#include <arrow/type_fwd.h>

#include "core/convert.h"
#include "core/types.h"

namespace edgemill {

// Small integers, durations and half floats as int32, int64 or float32. Other arrays stay as they are.
std::shared_ptr<arrow::Array> widen(const std::shared_ptr<arrow::Array>& values);

// Timestamps in nanoseconds, rounded down to microseconds. Other arrays stay as they are.
std::shared_ptr<arrow::Array> drop_nanoseconds(const std::shared_ptr<arrow::Array>& values);

// Casts widened values to a scalar type, or returns null if that must go through text. Either way it adds a
// fault for a float that is too large to stand for one integer, unless `type` is a float too.
std::shared_ptr<arrow::Array> cast_directly(const std::shared_ptr<arrow::Array>& values, const Type& type,
                                            const Spelling& spelling, std::vector<RowFault>& faults);

}  // namespace edgemill
