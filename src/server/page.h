#pragma once

#include <map>
#include <string>
#include <string_view>

namespace edgemill::server {

struct PageFile {
  const char* type;
  std::string_view bytes;
};

// What console/ builds, by URL path. It holds nothing of the user's, so it needs no token.
const std::map<std::string, PageFile>& page_files();

}  // namespace edgemill::server
