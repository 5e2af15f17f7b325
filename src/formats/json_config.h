// Reading JSON that people write for other tools, which is loose about types.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace edgemill {

using Json = nlohmann::ordered_json;

// A value of a file, or the absence of one. Whatever does not fit throws a UsageError that names its place.
class Config {
 public:
  // Comments are allowed. `text` is the file's, perhaps edited.
  Config(const std::filesystem::path& file, const std::string& text);

  explicit operator bool() const { return !value_->is_null(); }
  const Json& json() const { return *value_; }
  bool is_object() const { return value_->is_object(); }
  Config operator[](const std::string& key) const;
  Config required(const std::string& key) const;
  // A lone value counts as a list of one.
  std::vector<Config> items() const;
  std::vector<std::string> keys() const;
  // The keys have spaces between them.
  void allow_only(const std::string& known) const;

  // Numbers and booleans may be written as text, and the other way round.
  std::string text(const std::string& otherwise = "") const;
  std::vector<std::string> texts() const;
  double number(double otherwise = 0) const;
  std::int64_t count() const;  // from 0
  bool boolean(bool otherwise) const;
  // In lower case. The first is the default.
  std::string choice(const std::vector<std::string>& words) const;

  [[noreturn]] void refuse(const std::string& what, const std::string& fix = "") const;

 private:
  std::shared_ptr<const Json> root_;
  const Json* value_;
  std::string file_;
  std::string place_;
};

std::string lower_case(std::string text);

}  // namespace edgemill
