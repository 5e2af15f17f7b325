// Nutch 2's record of a page, and its keys.
#pragma once

#include "connectors/records/mapping.h"

namespace edgemill::records {

// In a job, pages have this column besides their key.
inline constexpr const char* url_column = "url";

const avro::Schema& web_page_schema();
// Nutch's columns, with room for long URLs, titles and MIME types.
void size_page_columns(std::vector<MappedColumn>& columns);

// As java.net.URL takes it apart. The views are into the text.
struct Url {
  std::string scheme;     // in lower case
  std::string_view user;  // with its @
  std::string_view host;
  std::optional<int> port;
  std::string_view file;  // the path and the query
  bool has_fragment = false;
};

std::optional<Url> parse_url(std::string_view text);
std::string key_of(const Url& url);
// Unset if it is no such key.
std::optional<std::string> url_of(std::string_view key);

}  // namespace edgemill::records
