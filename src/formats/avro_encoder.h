// From columns of our types to Avro's binary encoding.
#pragma once

#include <functional>

#include <arrow/type_fwd.h>

#include "formats/avro_binary.h"

namespace edgemill::avro {

// One value has no place in the schema.
class Misfit : public DataError {
 public:
  explicit Misfit(const std::string& what, const std::string& fix = "")
      : DataError(Problem{.what = what, .fix = fix}) {}
};

// Appends one row, or throws Misfit having appended some of it.
using Encoder = std::function<void(std::int64_t row, std::string& out)>;

// Throws UsageError if no value of that column could fit. The schema must outlive the encoder.
Encoder make_encoder(const Node& type, const std::shared_ptr<arrow::Array>& values);

// A record of these columns, each of which may be null.
Schema schema_for(const arrow::FieldVector& columns);

// The name as Avro allows it: any other byte is spelt _xHH.
std::string avro_name(std::string_view name);

}  // namespace edgemill::avro
