#include "cli/requests.h"

#include <algorithm>
#include <fstream>
#include <memory>
#include <vector>

#include "edgemill/error.h"

namespace edgemill::cli {
namespace {

class RequestFile {
 public:
  explicit RequestFile(const std::string& name) : name_(name), lines_(name == "-" ? "/dev/stdin" : name) {}

  std::optional<StartRequest> next() {
    while (lines_.getline(buffer_.data(), std::ssize(buffer_))) {
      std::string_view line(buffer_.data(), lines_.gcount() - (lines_.eof() ? 0 : 1));
      if (++number_ == 1 && line.starts_with("\uFEFF")) line.remove_prefix(3);
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (line.empty()) continue;
      const std::size_t tab = std::min(line.find('\t'), line.size());
      return StartRequest{std::string(line.substr(0, tab)), number_,
                          std::string(line.substr(std::min(tab + 1, line.size())))};
    }
    if (lines_.eof()) return std::nullopt;
    const bool is_too_long = lines_.is_open() && !lines_.bad();
    throw UsageError(Problem{.file = name_,
                             .line = is_too_long ? number_ + 1 : 0,
                             .what = is_too_long ? "the line is longer than 1 MiB" : "cannot be read",
                             .fix = "give a file with a vertex on each line"});
  }

 private:
  std::string name_;
  std::ifstream lines_;
  std::vector<char> buffer_ = std::vector<char>((1 << 20) + 1);
  std::int64_t number_ = 0;
};

}  // namespace

std::function<std::optional<StartRequest>()> read_requests(const std::string& file) {
  return [requests = std::make_shared<RequestFile>(file)] { return requests->next(); };
}

}  // namespace edgemill::cli
