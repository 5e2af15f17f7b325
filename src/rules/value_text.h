// Values as text.
#pragma once

#include "rules/budget.h"

namespace edgemill::rules {

// As `+` shows it: numbers and collections as in Java, times as ISO 8601, and nothing for null and NaN.
void append_text(std::string& out, const Value& value, Budget& budget);
std::string_view to_text(const Value& value, Budget& budget);

// In the form that the readers of JSON take back, with blobs in base64.
void append_json(std::string& out, const Value& value, Budget& budget);

// For a message.
std::string show(const Value& value);

// Such as "an integer".
const char* kind_name(Kind kind);

}  // namespace edgemill::rules
