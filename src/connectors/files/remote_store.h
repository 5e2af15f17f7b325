// Where files lie that are not on this machine.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace edgemill {

struct RemoteEntry {
  std::string path;  // from the root, with no first slash
  std::int64_t bytes = 0;
  std::int64_t modified = 0;
};

// Any number of threads may share one. It tries again after a failure that may pass, and else throws IoError.
class RemoteStore {
 public:
  virtual ~RemoteStore() = default;
  // The file at that path, or all those below it.
  virtual std::vector<RemoteEntry> list(const std::string& path) = 0;
  virtual std::string read(const RemoteEntry& file, std::int64_t offset, std::int64_t count) = 0;
};

// `root` is a URL with no path. Both throw UsageError for a wrong setting.
std::shared_ptr<RemoteStore> open_s3(const std::string& root,
                                     const std::map<std::string, std::string>& client);
std::shared_ptr<RemoteStore> open_webhdfs(const std::string& root,
                                          const std::map<std::string, std::string>& client);

}  // namespace edgemill
