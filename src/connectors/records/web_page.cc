#include "connectors/records/web_page.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include <fmt/format.h>

#include "core/names.h"
#include "core/parse.h"
#include "formats/json_config.h"

namespace edgemill::records {
namespace {

using Fields = std::initializer_list<std::pair<const char*, Json>>;

Json record_of(const char* name, Fields fields) {
  Json record = {{"type", "record"},
                 {"name", name},
                 {"namespace", "org.apache.nutch.storage"},
                 {"fields", Json::array()}};
  for (const auto& [field, type] : fields) record["fields"].push_back({{"name", field}, {"type", type}});
  return record;
}

void append_reversed(std::string& out, std::string_view host) {
  // An IPv6 address has no labels.
  if (host.starts_with('[')) return static_cast<void>(out += host);
  const std::size_t start = out.size();
  while (!host.empty()) {
    const std::size_t label = host.rfind('.') + 1;
    if (label < host.size()) out.append(out.size() > start ? "." : "").append(host.substr(label));
    host = host.substr(0, std::max<std::size_t>(label, 1) - 1);
  }
}

}  // namespace

const avro::Schema& web_page_schema() {
  static const avro::Schema schema = [] {
    const Json texts = {{"type", "array"}, {"items", "string"}};
    const Json by_name = {{"type", "map"}, {"values", "string"}};
    const Json protocol =
        record_of("ProtocolStatus", {{"code", "int"}, {"args", texts}, {"lastModified", "long"}});
    const Json parse =
        record_of("ParseStatus", {{"majorCode", "int"}, {"minorCode", "int"}, {"args", texts}});
    const Json blobs = {{"type", "map"}, {"values", "bytes"}};
    const Json page = record_of("WebPage", {{"baseUrl", "string"},        {"status", "int"},
                                            {"fetchTime", "long"},        {"prevFetchTime", "long"},
                                            {"fetchInterval", "int"},     {"retriesSinceFetch", "int"},
                                            {"modifiedTime", "long"},     {"prevModifiedTime", "long"},
                                            {"protocolStatus", protocol}, {"content", "bytes"},
                                            {"contentType", "string"},    {"prevSignature", "bytes"},
                                            {"signature", "bytes"},       {"title", "string"},
                                            {"text", "string"},           {"parseStatus", parse},
                                            {"score", "float"},           {"reprUrl", "string"},
                                            {"headers", by_name},         {"outlinks", by_name},
                                            {"inlinks", by_name},         {"markers", by_name},
                                            {"metadata", blobs},          {"batchId", "string"}});
    return avro::Schema(page.dump(), nutch_schema);
  }();
  return schema;
}

void size_page_columns(std::vector<MappedColumn>& columns) {
  static const std::map<std::string, int> lengths = {{"id", 2048},    {"baseUrl", 2048}, {"reprUrl", 2048},
                                                     {"title", 2048}, {"typ", 255},      {"batchId", 32}};
  for (MappedColumn& column : columns) {
    if (column.name == "contentType") column.name = "typ";
    if (lengths.contains(column.name)) column.length = lengths.at(column.name);
  }
}

std::optional<Url> parse_url(std::string_view text) {
  static constexpr std::array<std::string_view, 6> schemes = {"http", "https",  "ftp",
                                                              "file", "mailto", "jar"};
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  Url url{.scheme = fold_name(text.substr(0, colon))};
  if (url.scheme.size() != colon || std::ranges::count(schemes, url.scheme) == 0) return std::nullopt;
  url.has_fragment = text.find('#') != std::string_view::npos;
  url.file = text.substr(0, text.find('#')).substr(colon + 1);
  if (!take(url.file, "//")) return url;
  std::string_view authority(url.file.begin(),
                             std::ranges::find_if(url.file, [](char c) { return c == '/' || c == '?'; }));
  url.file.remove_prefix(authority.size());
  url.user = authority.substr(0, authority.rfind('@') + 1);
  authority.remove_prefix(url.user.size());
  if (authority.starts_with('[') && authority.find(']') == std::string_view::npos) return std::nullopt;
  url.host = authority.substr(0, authority.find(':', authority.starts_with('[') ? authority.find(']') : 0));
  const std::string_view digits = authority.substr(std::min(url.host.size() + 1, authority.size()));
  if (digits.empty()) return url;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), url.port.emplace());
  return error == std::errc() && end == digits.end() && *url.port >= 0 ? std::optional(url) : std::nullopt;
}

std::string key_of(const Url& url) {
  std::string key;
  key.reserve(url.host.size() + url.scheme.size() + url.file.size() + 8);
  append_reversed(key, url.host);
  (key += ':') += url.scheme;
  if (url.port) key += fmt::format(":{}", *url.port);
  return key.append(url.file.empty() || url.file[0] == '/' ? "" : "/").append(url.file);
}

std::optional<std::string> url_of(std::string_view key) {
  const std::string_view origin = key.substr(0, key.find('/'));
  const std::size_t colon = origin.find(':', origin.starts_with('[') ? origin.find(']') : 0);
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view scheme = origin.substr(0, origin.find(':', colon + 1)).substr(colon + 1);
  std::string url = fmt::format("{}://", scheme);
  append_reversed(url, origin.substr(0, colon));
  return url.append(key.substr(colon + 1 + scheme.size()));
}

}  // namespace edgemill::records
