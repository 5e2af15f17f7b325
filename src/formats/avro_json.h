// Between Avro's binary encoding and JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "formats/avro_binary.h"

namespace edgemill::avro {

// Appends a field's default, as a schema spells it. False if it does not fit the type.
bool encode_default(const Node& type, const nlohmann::ordered_json& value, std::string& out);

// Appends one value as plain JSON: a union is its member, and bytes are base64.
void append_as_json(std::string& out, const Node& type, Input& input, int depth = 0);

}  // namespace edgemill::avro
