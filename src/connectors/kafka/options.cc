#include "connectors/kafka/options.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include <fmt/format.h>

#include "connectors/kafka/messages.h"
#include "core/convert.h"
#include "core/names.h"
#include "formats/csv.h"

namespace edgemill::kafka {
namespace {

bool is_name(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != marks.npos;
  });
}

bool is_broker(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos) return false;
  const std::string_view host = text.substr(0, colon);
  std::uint16_t port = 0;
  const auto parsed = std::from_chars(text.data() + colon + 1, text.data() + text.size(), port);
  return port != 0 && parsed.ptr == text.data() + text.size() &&
         is_name(host, host.starts_with('[') ? "[]:." : "._-");
}

std::optional<Address> parse_url(std::string_view url) {
  constexpr std::string_view scheme = "kafka://";
  constexpr std::size_t longest_topic = 249;
  const std::size_t slash = url.find('/', scheme.size());
  if (!url.starts_with(scheme) || slash == url.npos) return std::nullopt;
  const std::string_view brokers = url.substr(scheme.size(), slash - scheme.size());
  const std::string_view topic = url.substr(slash + 1);
  if (!is_name(topic, "._-") || topic.size() > longest_topic) return std::nullopt;
  for (std::size_t start = 0, end = 0; end != brokers.npos; start = end + 1) {
    end = brokers.find(',', start);
    if (!is_broker(brokers.substr(start, end - start))) return std::nullopt;
  }
  return Address{std::string(brokers), std::string(topic)};
}

std::vector<Problem> check_format(const SourceSpec& spec) {
  const std::vector<std::string> formats = {"json", "jsonl", "csv", "tsv", "lines"};
  std::vector<Problem> problems;
  const auto refuse_if = [&](bool is_idle, std::string_view option, std::string_view subject) {
    if (!is_idle) return;
    problems.push_back({.what = fmt::format("{} does not apply to {}", option, subject),
                        .fix = fmt::format("remove {}", option)});
  };
  refuse_if(!spec.paths.empty(), "path", "a source that has a url");
  refuse_if(!spec.encoding.empty(), "encoding", "Kafka messages, which are read as UTF-8");
  refuse_if(!spec.comment.empty(), "comment", "Kafka messages, each of which is a row");
  refuse_if(!spec.skip_pattern.empty() || !spec.compression.empty(), "skip_pattern or compression",
            "Kafka messages");
  refuse_if(spec.skip_lines.has_value(), "skip_lines", "Kafka messages, each of which is a row");
  if (!spec.format.empty() && std::ranges::count(formats, spec.format) == 0) {
    problems.push_back({.what = quote(spec.format) + " is not a format of Kafka messages",
                        .fix = suggest(spec.format, formats, "formats")});
  } else if (!is_delimited(spec)) {
    refuse_if(!spec.delimiter.empty(), "delimiter", "JSON messages");
    refuse_if(spec.quote.has_value(), "quote", "JSON messages");
  } else if (spec.header.empty()) {
    problems.push_back({.what = spec.format + " messages have no header row to name their columns",
                        .fix = "name them in the source, as in header: [from, to]"});
  }
  return problems;
}

}  // namespace

Address read_options(const SourceSpec& spec) {
  std::vector<Problem> problems;
  std::optional<Address> address = parse_url(spec.url);
  if (!address) {
    // The url is not shown, since it may hold a password.
    problems.push_back({.what = "url is not of the form kafka://HOST:PORT/TOPIC",
                        .fix = "put commas between brokers, and a user and password under client"});
  }
  for (const auto& more : {check_format(spec), check_csv_options(spec), check_spelling(spec.spelling),
                           check_settings(spec.client)})
    problems.insert(problems.end(), more.begin(), more.end());
  if (!problems.empty()) throw UsageError(std::move(problems));
  address->settings = spec.client;
  return std::move(*address);
}

}  // namespace edgemill::kafka
