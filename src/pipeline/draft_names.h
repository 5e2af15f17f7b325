// What the names of files and columns suggest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace edgemill::draft {

using Words = std::vector<std::string>;

// In lower case: "fromAccountID2" has from, account, id and 2.
Words words_of(std::string_view name);
std::string snake_case(const Words& words);

// Whether any of the words is in the list, which is separated by spaces.
bool has_any(const Words& words, std::string_view list);
Words without(Words words, std::string_view list);

// accounts becomes account, but a verb such as follows stays.
std::string label_for(const std::string& table_name);

// The name, with a number added if it is taken. It is taken afterwards.
std::string claim_name(const std::string& name, std::vector<std::string>& taken);

}  // namespace edgemill::draft
