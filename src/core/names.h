// Matching the names that people type, and showing their text in messages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace edgemill {

// The name without surrounding blanks and with ASCII letters in lower case.
std::string fold_name(std::string_view name);

// The index of the exact name, else of the only one that differs in letter case or padding.
std::optional<std::size_t> find_name(const std::vector<std::string>& names, std::string_view wanted);

// A fix for an unknown name: `did you mean "x"?`, or else `the PLURAL are a, b, c`.
std::string suggest(std::string_view wrong, const std::vector<std::string>& known, std::string_view plural);

// The text with control characters and invalid UTF-8 escaped, and cut short past `limit` bytes.
std::string printable(std::string_view text, std::size_t limit = std::string::npos);

// Likewise, but for a terminal: these harmless characters, such as line feeds, stay as they are.
std::string printable_except(std::string_view text, std::string_view kept);

// A short printable form of a value, in double quotes.
std::string quote(std::string_view text);

}  // namespace edgemill
