#include "server/request.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/format.h>

namespace edgemill::server {
namespace {

[[noreturn]] void refuse(const std::string& name, const std::string& expected) {
  throw UsageError(
      Problem{.what = fmt::format("\"{}\" must be {}", name, expected), .fix = "see /api/openapi.json"});
}

}  // namespace

const Json* Request::find(const std::string& name, bool (Json::*is_right)() const noexcept,
                          const char* expected) const {
  const auto found = fields_.find(name);
  if (found == fields_.end() || found->is_null()) return nullptr;
  if (!((*found).*is_right)()) refuse(name, expected);
  return &*found;
}

std::optional<std::string> Request::optional_text(const std::string& name) const {
  const Json* value = find(name, &Json::is_string, "text");
  return value != nullptr ? std::optional(value->get<std::string>()) : std::nullopt;
}

std::string Request::text(const std::string& name) const {
  if (auto value = optional_text(name)) return std::move(*value);
  refuse(name, "given");
}

std::vector<std::string> Request::texts(const std::string& name) const {
  const Json* list = find(name, &Json::is_array, "a list");
  if (list == nullptr) return {};
  if (!std::ranges::all_of(*list, &Json::is_string)) refuse(name, "a list of texts");
  return list->get<std::vector<std::string>>();
}

std::map<std::string, std::string> Request::text_map(const std::string& name) const {
  const Json* map = find(name, &Json::is_object, "an object");
  if (map == nullptr) return {};
  if (!std::ranges::all_of(*map, &Json::is_string)) refuse(name, "an object of texts");
  return map->get<std::map<std::string, std::string>>();
}

std::optional<std::int64_t> Request::count(const std::string& name, std::int64_t most) const {
  const Json* value = find(name, &Json::is_primitive, "a whole number");
  if (value == nullptr) return std::nullopt;
  const std::string digits = value->is_string() ? value->get<std::string>() : value->dump();
  std::int64_t number = -1;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, number).ptr != end || number < 0 || number > most)
    refuse(name, most == INT64_MAX ? "a whole number" : fmt::format("a whole number up to {}", most));
  return number;
}

std::optional<double> Request::number(const std::string& name) const {
  const Json* value = find(name, &Json::is_number, "a number");
  return value != nullptr ? std::optional(value->get<double>()) : std::nullopt;
}

bool Request::flag(const std::string& name) const {
  const Json* value = find(name, &Json::is_boolean, "true or false");
  return value != nullptr && value->get<bool>();
}

std::vector<Request> Request::objects(const std::string& name, std::size_t most) const {
  const Json* list = find(name, &Json::is_array, "a list");
  if (list == nullptr) return {};
  if (list->size() > most || !std::ranges::all_of(*list, &Json::is_object))
    refuse(name, fmt::format("a list of up to {} objects", most));
  std::vector<Request> items;
  items.reserve(list->size());
  for (const Json& item : *list) items.emplace_back(item, stop);
  return items;
}

Json Request::without(const std::string& name) const {
  Json others = fields_;
  others.erase(name);
  return others;
}

Graph open_graph(const Workspace& workspace, const Request& request) {
  return workspace.open_graph(request.text("graph"), request.count("at"));
}

}  // namespace edgemill::server
