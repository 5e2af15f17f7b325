// What we need to know of a statement before SQLite sees it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace edgemill::query {

// Views into the text, without blanks and comments. A string or a quoted name is one token, closed or not.
std::vector<std::string_view> tokens_of(std::string_view text);

// A name without its quotes.
std::string unquoted(std::string_view token);

// Puts `default` in quotes where it is a schema, as it is a keyword to SQLite, and drops the catalog's name
// from CATALOG.SCHEMA.TABLE.
std::string to_sqlite(std::string_view text, const std::string& catalog);

}  // namespace edgemill::query
