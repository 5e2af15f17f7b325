// Java's .properties files.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace edgemill {

struct PropertyLine {
  std::string value;  // without blanks around it
  int line = 0;
};

// The last of a repeated key counts. Throws UsageError, which never shows a value.
std::map<std::string, PropertyLine> read_properties(const std::filesystem::path& file);

// A value as such a file must spell it.
std::string property_text(std::string_view value);

}  // namespace edgemill
