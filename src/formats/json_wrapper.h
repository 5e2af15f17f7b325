#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace edgemill {

// Tells whether a file's only object, such as {"count": 2, "data": [{...}, {...}]}, merely wraps its rows. It
// does if it has none of the `wanted` columns, and the objects in one of its arrays have some.
//
// Returns that array's part of `object`, which needs json_padding, or nothing if the object is itself the
// row. Adds a note wherever there was a choice, and throws DataError if several arrays could be meant.
std::string_view find_wrapped_rows(std::string_view object, const std::vector<std::string>& wanted,
                                   const std::string& file, std::vector<std::string>& notes);

}  // namespace edgemill
