// HugeGraph-Loader's command line.
#pragma once

#include "compat/job_text.h"
#include "edgemill/hugegraph_loader.h"

namespace edgemill::compat {

// Throws UsageError for an unknown flag, a bad value, and what is not supported.
class LoaderFlags {
 public:
  explicit LoaderFlags(const LoaderArguments& arguments);

  // Each takes a flag's long name, without dashes.
  bool has(const std::string& name) const { return given_.contains(name); }
  std::string text(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? given_.at(name) : otherwise;
  }
  bool is_on(const std::string& name, bool otherwise = false) const {
    return has(name) ? lower_case(text(name)) == "true" : otherwise;
  }
  std::int64_t number(const std::string& name, std::int64_t otherwise) const {
    return has(name) ? std::stoll(text(name)) : otherwise;
  }

  // A folder or a URL, and the settings of the latter.
  std::string target() const;
  std::map<std::string, std::string> client() const;

 private:
  std::map<std::string, std::string> given_;
};

}  // namespace edgemill::compat
