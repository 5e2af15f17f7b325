// Between Avro's binary encoding and JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "formats/avro_binary.h"

namespace edgemill::avro {

enum class JsonForm {
  of_default,  // as a schema spells one
  plain,       // bytes are base64, and a union of several types is {"TYPE": value}
};

// Appends the value's bytes. False if it does not fit the type.
bool encode_json(const Node& type, const nlohmann::ordered_json& value, JsonForm form, std::string& out);

// Appends one value as plain JSON.
void append_as_json(std::string& out, const Node& type, Input& input, int depth = 0);

}  // namespace edgemill::avro
