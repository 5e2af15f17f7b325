// Nutch's normalising and filtering of URLs.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace edgemill::nutch {

// Any number of threads may share one.
class UrlRules {
 public:
  // An empty path stands for the rules that Nutch ships. Throws UsageError.
  UrlRules(const std::filesystem::path& filter, const std::filesystem::path& normalizer);

  // Unset if it is no URL.
  std::optional<std::string> normalize(std::string_view text) const;
  // Why it is filtered out, which lasts as long as the rules. Null if it is not.
  const std::string* objection(std::string_view url) const;

 private:
  struct Rule {
    bool accepts;
    std::function<bool(std::string_view)> matches;
    std::string reason;
  };

  void read_filter(const std::filesystem::path& file);
  void read_normalizer(const std::filesystem::path& file);

  std::vector<Rule> rules_;
  std::vector<std::function<void(std::string&)>> rewrites_;
};

}  // namespace edgemill::nutch
