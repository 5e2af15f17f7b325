#include "formats/json_config.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/names.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

// Copying a value recurses, and adding a key searches those before it. The parser's own callback could check
// as much, but makes a long array of objects quadratic.
class ShapeCheck : public nlohmann::detail::json_sax_acceptor<Json> {
 public:
  explicit ShapeCheck(std::string file) : file_(std::move(file)) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the parser takes this type as it is.
  bool start_object(std::size_t) { return open(); }
  bool start_array(std::size_t) { return open(); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string&) {
    constexpr int most_keys = 10'000;
    if (++keys_.back() > most_keys) refuse(fmt::format("an object has more than {} keys", most_keys));
    return true;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  bool open() {
    constexpr std::size_t deepest = 100;
    if (keys_.size() == deepest) refuse(fmt::format("values are nested more than {} deep", deepest));
    keys_.push_back(0);
    return true;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  [[noreturn]] void refuse(std::string what) const {
    throw UsageError(Problem{.file = file_, .what = std::move(what)});
  }

  std::string file_;
  std::vector<int> keys_;  // of each open value
};

}  // namespace

Config::Config(const std::filesystem::path& file, const std::string& text) : file_(file) {
  try {
    ShapeCheck check(file_);
    Json::sax_parse(text, &check, Json::input_format_t::json, true, true);
    root_ = std::make_shared<Json>(Json::parse(text, nullptr, true, true));
    value_ = root_.get();
  } catch (const Json::parse_error& error) {
    // The parser's own message quotes the text, which may be a password.
    const std::string before = text.substr(0, error.byte > 0 ? error.byte - 1 : 0);
    throw UsageError(Problem{
        .file = file_,
        .line = std::ranges::count(before, '\n') + 1,
        .what = fmt::format("this is not JSON, from character {} of the line",
                            before.size() - (before.rfind('\n') + 1) + 1),
        .fix = "look for a missing comma, quote or bracket, a comma before } or ], a variable with no value, "
               "or text that is not UTF-8"});
  } catch (const Json::out_of_range&) {
    throw UsageError(
        Problem{.file = file_, .what = "a number is too large for a float", .fix = "put it in quotes"});
  }
}

Config Config::operator[](const std::string& key) const {
  static const Json absent;
  if (*this && !is_object()) refuse("must be an object");
  Config child = *this;
  child.value_ = value_->contains(key) ? &(*value_)[key] : &absent;
  child.place_ += (place_.empty() ? "" : ".") + key;
  return child;
}

Config Config::required(const std::string& key) const {
  Config child = (*this)[key];
  if (child.items().empty()) child.refuse("is missing or empty");
  return child;
}

std::vector<Config> Config::items() const {
  if (!value_->is_array()) return std::vector(*this ? 1 : 0, *this);
  std::vector all(value_->size(), *this);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].value_ = &(*value_)[i];
    all[i].place_ += fmt::format("[{}]", i);
  }
  return all;
}

std::vector<std::string> Config::keys() const {
  if (*this && !is_object()) refuse("must be an object");
  std::vector<std::string> all;
  for (const auto& member : value_->items()) all.push_back(member.key());
  return all;
}

void Config::allow_only(const std::string& known) const {
  std::istringstream words(known);
  const std::vector<std::string> allowed(std::istream_iterator<std::string>(words), {});
  for (const std::string& key : keys()) {
    if (std::ranges::count(allowed, key) == 0)
      refuse("has the unknown key " + quote(key), suggest(key, allowed, "keys"));
  }
}

std::string Config::text(const std::string& otherwise) const {
  if (value_->is_structured()) refuse("must be a single value");
  return !*this ? otherwise : value_->is_string() ? value_->get<std::string>() : value_->dump();
}

std::vector<std::string> Config::texts() const {
  std::vector<std::string> all;
  for (const Config& item : items()) all.push_back(item.text());
  return all;
}

double Config::number(double otherwise) const {
  if (*this && !RE2::FullMatch(text(), R"(\s*(-?[\d.]+(?:[eE][-+]?\d+)?)\s*)", &otherwise))
    refuse("must be a number");
  return otherwise;
}

std::int64_t Config::count() const {
  std::int64_t whole = 0;
  if (!RE2::FullMatch(text(), R"(\s*(\d+)\s*)", &whole)) refuse("must be a whole number from 0");
  return whole;
}

bool Config::boolean(bool otherwise) const { return *this ? choice({"true", "false"}) == "true" : otherwise; }

std::string Config::choice(const std::vector<std::string>& words) const {
  std::string word = lower_case(text(words[0]));
  if (std::ranges::none_of(words, [&](const std::string& known) { return lower_case(known) == word; }))
    refuse(fmt::format("is \"{}\", which is not supported", text()),
           fmt::format("use one of {}", fmt::join(words, ", ")));
  return lower_case(word);
}

void Config::refuse(const std::string& what, const std::string& fix) const {
  throw UsageError(
      Problem{.file = file_, .what = (place_.empty() ? "the file" : place_) + ' ' + what, .fix = fix});
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

}  // namespace edgemill
