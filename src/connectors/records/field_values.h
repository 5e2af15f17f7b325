// Between the public API's values and Avro's binary encoding.
#pragma once

#include "edgemill/records.h"
#include "formats/avro_binary.h"

namespace edgemill::records {

// A union takes the first branch that fits. Throws DataError.
void encode_value(const avro::Node& type, const FieldValue& value, std::string& out);
// The bytes have been checked.
FieldValue decode_value(const avro::Node& type, avro::Input& input);

}  // namespace edgemill::records
