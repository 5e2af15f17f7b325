#include "compat/nutch/seeds.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <chrono>
#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>
#include <simdjson.h>

#include "connectors/files/byte_streams.h"
#include "connectors/files/listing.h"
#include "connectors/files/pipe.h"
#include "connectors/files/unpacker.h"
#include "connectors/records/web_page.h"
#include "core/parse.h"
#include "formats/avro_binary.h"

namespace edgemill::nutch {
namespace {

using sql::Parameter;

void read_lines(TextInput& input, const std::function<void(SeedText)>& each) {
  constexpr std::size_t step = 1 << 20;
  SeedText seeds{std::make_shared<std::string>(input.name())};
  for (std::size_t count = 1; count > 0;) {
    const std::size_t held = seeds.text.size();
    seeds.text.resize(held + step);
    count = input.read(std::span(seeds.text).subspan(held));
    seeds.text.resize(held + count);
    // Old Macs end a line with a return alone.
    for (std::size_t at = 0; (at = seeds.text.find('\r', at)) < seeds.text.size() - 1; ++at) {
      if (seeds.text[at + 1] != '\n') seeds.text[at] = '\n';
    }
    const std::size_t end = count == 0 ? seeds.text.size() : seeds.text.rfind('\n') + 1;
    if (end == 0 && held > step)
      throw DataError(Problem{.file = input.name(),
                              .line = seeds.first_line,
                              .what = "the line has over 1 MiB",
                              .fix = "give a text file with a URL on each line"});
    if (end == 0) continue;
    SeedText whole{seeds.file, seeds.first_line, seeds.text.substr(0, end)};
    seeds.first_line += std::ranges::count(whole.text, '\n');
    seeds.text.erase(0, end);
    each(std::move(whole));
  }
}

// -1 means that none was given.
template <class Number>
bool read_setting(std::string_view text, Number usual, Number& value) {
  if constexpr (std::is_floating_point_v<Number>) text = trim_blanks(text);
  take(text, "+");
  Number given = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), given);
  const bool has_suffix = std::is_floating_point_v<Number> && end + 1 == text.end() &&
                          (*end == 'f' || *end == 'F' || *end == 'd' || *end == 'D');
  const bool is_number = error == std::errc() && (end == text.end() || has_suffix);
  if (is_number) value = given != -1 ? given : usual;
  return is_number;
}

std::string encode_map(const std::map<std::string_view, std::string_view>& entries) {
  std::string bytes;
  avro::put_long(bytes, std::ssize(entries));
  for (const auto& [name, value] : entries) {
    avro::put_bytes(bytes, name);
    avro::put_bytes(bytes, value);
  }
  return bytes + '\0';
}

void count(Tally& tally, const Problem& place) {
  if (tally.lines++ == 0) tally.first = place;
}

}  // namespace

void read_seeds(const std::vector<std::string>& paths, std::vector<std::string>& notes,
                const std::function<void(SeedText)>& each) {
  Listing listing = list_files({.paths = paths, .format = "lines"}, ".");
  if (!listing.problems.empty()) throw UsageError(listing.problems);
  std::ranges::copy(listing.notes, std::back_inserter(notes));
  for (ListedFile& file : listing.files) {
    if (file.is_pipe) Pipe::of(file).update(file, true);
    Unpacker unpacker(file, FileFormat::lines);
    while (const auto data = unpacker.next()) read_lines(*decode_text(data->bytes, ""), each);
  }
}

const std::array<std::string, 5>& page_fields() {
  static const std::array<std::string, 5> names = {"fetchTime", "fetchInterval", "score", "markers",
                                                   "metadata"};
  return names;
}

SeedParser::SeedParser(const InjectOptions& options, const UrlRules& rules, const records::RecordTable& table)
    : options_(options),
      rules_(rules),
      table_(table),
      now_(std::to_string(
          std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
              .count())),
      markers_(encode_map({{"_injmrk_", "y"}, {"dist", "0"}})) {
  for (const std::string& field : page_fields()) columns_.push_back(table.column_of(field));
}

Seeds SeedParser::parse(const SeedText& text) const {
  Seeds seeds;
  Problem place{.file = *text.file, .line = text.first_line};
  for (std::string_view rest = text.text; !rest.empty(); ++place.line) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    try {
      if (!trim_blanks(line).starts_with('#'))
        add_line(line, place, {.line = place.line, .file = text.file.get()}, seeds);
    } catch (const DataError& error) {
      Problem& problem = seeds.rejects.emplace_back(error.problems()[0]);
      std::tie(problem.file, problem.line, problem.text) = std::tie(place.file, place.line, line);
      static const RE2 password(R"((//[^/:@]*):[^/]*@)", RE2::Latin1);
      RE2::Replace(&problem.text, password, R"(\1:***@)");
    }
  }
  return seeds;
}

void SeedParser::add_line(std::string_view line, const Problem& place, Seed seed, Seeds& seeds) const {
  constexpr std::size_t longest_url = 64 << 10;
  const std::string_view written = line.substr(0, line.find('\t'));
  if (!simdjson::validate_utf8(line))
    throw DataError(Problem{.what = "the line is not UTF-8 text", .fix = "save the file as UTF-8"});
  if (written.size() > longest_url) throw DataError(Problem{.what = "the URL is too long, at over 64 KiB"});
  const auto url = rules_.normalize(trim_blanks(written));
  const auto parts = url ? records::parse_url(*url) : std::nullopt;
  if (!parts)
    return count(seeds.filtered[trim_blanks(line).empty() ? "they are blank"
                                                          : "they are no URLs, which start as https:// does"],
                 place);
  if (const std::string* reason = rules_.objection(*url)) return count(seeds.filtered[*reason], place);

  std::map<std::string_view, std::string_view> metadata;
  float score = options_.score;
  std::int32_t interval = options_.fetch_interval;
  for (const auto piece : std::views::split(line.substr(written.size()), '\t')) {
    const std::string_view part(piece.begin(), piece.end());
    const std::size_t equals = part.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view name = part.substr(0, equals);
    const std::string_view value = part.substr(equals + 1);
    if (name != "nutch.score" && name != "nutch.fetchInterval") {
      metadata[name] = value;
    } else if (!(name == "nutch.score" ? read_setting(value, options_.score, score)
                                       : read_setting(value, options_.fetch_interval, interval))) {
      count(seeds.odd_numbers, place);
    }
  }
  // The scoring plug-in keeps the page's cash as a big-endian float.
  auto cash = std::bit_cast<std::array<char, sizeof score>>(score);
  std::ranges::reverse(cash);
  metadata["_csh_"] = {cash.data(), cash.size()};
  seed.cells = {table_.key_cell(records::key_of(*parts)),
                {Parameter::integer, now_},
                interval == 0 ? Parameter() : Parameter{Parameter::integer, std::to_string(interval)},
                score == 0 ? Parameter() : Parameter{Parameter::real, fmt::to_string(score)},
                {Parameter::blob, markers_},
                {Parameter::blob, encode_map(metadata)}};
  table_.check(columns_.back(), seed.cells.back());
  seeds.pages.push_back(std::move(seed));
}

}  // namespace edgemill::nutch
