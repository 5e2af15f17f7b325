// The words for a text that cannot be converted.
#pragma once

#include <string_view>

#include "core/convert.h"
#include "core/parse.h"

namespace edgemill {

// The fix names the option that would make the text readable, where there is one.
ValueFault explain_fault(std::string_view text, const arrow::DataType& type, Parsed why,
                         const Spelling& spelling);

}  // namespace edgemill
