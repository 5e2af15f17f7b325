// The shipped rules are plain code, which is several times as fast as their patterns.
#include "compat/nutch/url_rules.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/locid.h>
#include <unicode/regex.h>

#include "connectors/records/web_page.h"
#include "core/names.h"
#include "core/parse.h"
#include "core/small_file.h"
#include "formats/xml_file.h"

namespace edgemill::nutch {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void resolve_dots(std::string& file) {
  static const RE2 detour(R"(/[^/]*[^/.][^/]*/\.\./)", RE2::Latin1);
  static const RE2 above_root(R"(^(/\.\./)+)", RE2::Latin1);
  static const RE2 nowhere(R"(/\./|//+)", RE2::Latin1);
  for (bool has_changed = has(file, "/.") || has(file, "//"); has_changed;)
    has_changed = RE2::GlobalReplace(&file, nowhere, "/") > 0 || RE2::Replace(&file, detour, "/") ||
                  RE2::Replace(&file, above_root, "/");
}

void tidy_as_shipped(std::string& url) {
  static const RE2 visitor(R"([;_]?(?i:l|j|bv_)?(?i:sid|phpsessid|sessionid)=.*?(\?|&|#|$))", RE2::Latin1);
  static const RE2 fragment(R"(#.*?(\?|&|$))", RE2::Latin1);
  static const RE2 ampersands(R"(([?&])&+)", RE2::Latin1);
  if (has(url, "=")) RE2::GlobalReplace(&url, visitor, R"(\1)");
  if (has(url, "#")) RE2::GlobalReplace(&url, fragment, R"(\1)");
  if (has(url, "&")) RE2::GlobalReplace(&url, ampersands, R"(\1)");
  if (url.ends_with('?') || url.ends_with('&') || url.ends_with('.')) url.pop_back();
  for (std::size_t at = 1; (at = url.find("//", at)) != std::string::npos;)
    url[at - 1] == ':' ? ++at : url.erase(at, 1).size();
}

bool has_unwanted_ending(std::string_view url) {
  static const std::set<std::string, std::less<>> endings = [] {
    std::set<std::string, std::less<>> both;
    for (std::string ending : {"gif", "jpg", "jpeg", "png", "ico", "bmp", "css", "js",  "sit", "eps",
                               "wmf", "zip", "ppt",  "mpg", "xls", "gz",  "rpm", "tgz", "mov", "exe"}) {
      both.insert(ending);
      std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return std::toupper(c); });
      both.insert(ending);
    }
    return both;
  }();
  return endings.contains(url.substr(url.rfind('.') + 1));
}

// As in /a/x/a/y/a/.
bool has_loop(std::string_view url) {
  std::array<std::string_view, 5> last;
  for (std::size_t start = url.find('/') + 1, end = 0;
       start > 0 && (end = url.find('/', start)) != std::string_view::npos; start = end + 1) {
    std::shift_left(last.begin(), last.end(), 1);
    last[4] = url.substr(start, end - start);
    if (last[0] == last[2] && last[2] == last[4] && std::ranges::none_of(last, &std::string_view::empty))
      return true;
  }
  return false;
}

// ICU's patterns are Java's, with back-references and look-around.
class JavaPattern {
 public:
  JavaPattern(const std::string& pattern, Problem place) : place_(std::move(place)) {
    UErrorCode status = U_ZERO_ERROR;
    pattern_.reset(icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(pattern), 0, status));
    if (U_FAILURE(status) != 0)
      throw UsageError(problem(quote(pattern) + " is no regular expression", status));
  }

  bool is_in(std::string_view text) const {
    return use(text,
               [](icu::RegexMatcher& matcher, UErrorCode& status) { return matcher.find(status) != 0; });
  }

  std::string replace(std::string_view text, const std::string& substitution) const {
    return use(text, [&](icu::RegexMatcher& matcher, UErrorCode& status) {
      std::string result;
      return matcher.replaceAll(icu::UnicodeString::fromUTF8(substitution), status).toUTF8String(result);
    });
  }

 private:
  template <class Work>
  std::invoke_result_t<Work, icu::RegexMatcher&, UErrorCode&> use(std::string_view text, Work work) const {
    constexpr int most_steps = 2000;  // about a second
    UErrorCode status = U_ZERO_ERROR;
    const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
    const std::unique_ptr<icu::RegexMatcher> matcher(pattern_->matcher(units, status));
    if (!matcher) throw std::bad_alloc();
    matcher->setTimeLimit(most_steps, status);
    auto result = work(*matcher, status);
    if (U_FAILURE(status) != 0)
      throw DataError(problem("this rule cannot be applied to " + quote(text), status));
    return result;
  }

  Problem problem(const std::string& what, UErrorCode status) const {
    return {.file = place_.file,
            .line = place_.line,
            .what = fmt::format("{} ({})", what, u_errorName(status)),
            .fix = "mend the rule"};
  }

  Problem place_;
  std::shared_ptr<const icu::RegexPattern> pattern_;
};

}  // namespace

UrlRules::UrlRules(const std::filesystem::path& filter, const std::filesystem::path& normalizer) {
  normalizer.empty() ? static_cast<void>(rewrites_.emplace_back(tidy_as_shipped))
                     : read_normalizer(normalizer);
  if (!filter.empty()) {
    read_filter(filter);
    return;
  }
  const auto has_odd_scheme = [](std::string_view url) {
    return url.starts_with("file:") || url.starts_with("ftp:") || url.starts_with("mailto:");
  };
  const auto is_like_query = [](std::string_view url) {
    return std::ranges::any_of(
        url, [](char c) { return c == '?' || c == '*' || c == '!' || c == '@' || c == '='; });
  };
  rules_ = {{false, has_odd_scheme, "Nutch's rules leave out file, ftp and mailto"},
            {false, has_unwanted_ending, "Nutch's rules leave out images, scripts and archives"},
            {false, is_like_query, "Nutch's rules leave out URLs with any of ?*!@="},
            {false, has_loop, "Nutch's rules leave out paths that loop"},
            {true, [](std::string_view) { return true; }}};
}

void UrlRules::read_filter(const std::filesystem::path& file) {
  std::string text = read_small_file(file);
  RE2::GlobalReplace(&text, RE2("\r\n?", RE2::Latin1), "\n");
  Problem place{.file = file};
  for (const auto piece : std::views::split(text, '\n')) {
    std::string_view line(piece.begin(), piece.end());
    if (++place.line == 1) take(line, "\uFEFF");
    line = trim_blanks(line);
    if (line.empty() || line[0] == '#') continue;
    if (line[0] != '+' && line[0] != '-')
      throw UsageError(Problem{.file = file,
                               .line = place.line,
                               .what = "a rule starts with + or -",
                               .text = std::string(line),
                               .fix = "save the file as UTF-8, with # before a comment"});
    const std::string pattern(line.substr(1));
    const auto linear = std::make_shared<RE2>(pattern, RE2::Quiet);
    Rule& rule = rules_.emplace_back(line[0] == '+', nullptr,
                                     fmt::format("{}, line {} leaves them out", file.string(), place.line));
    // RE2 reads Java's nested and intersected classes as other characters.
    if (linear->ok() && !RE2::PartialMatch(pattern, R"(&&|\[[^\]]*\[)")) {
      rule.matches = [linear](std::string_view url) { return RE2::PartialMatch(url, *linear); };
    } else {
      rule.matches = [java = JavaPattern(pattern, place)](std::string_view url) { return java.is_in(url); };
    }
  }
  if (rules_.empty())
    throw UsageError(Problem{
        .file = file, .what = "there is no rule, so no URL would pass", .fix = "add +. to accept all"});
}

void UrlRules::read_normalizer(const std::filesystem::path& file) {
  const XmlFile xml(file);
  for (const pugi::xml_node rule : xml.root().children("regex")) {
    rewrites_.emplace_back([java = JavaPattern(rule.child_value("pattern"), xml.place(rule.offset_debug())),
                            substitution = std::string(rule.child_value("substitution"))](std::string& url) {
      url = java.replace(url, substitution);
    });
  }
}

std::optional<std::string> UrlRules::normalize(std::string_view text) const {
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  auto parts = records::parse_url(text);
  if (!parts) return std::nullopt;
  std::string url = parts->scheme + std::string(text.substr(parts->scheme.size()));
  const int usual_port = parts->scheme == "http"    ? 80
                         : parts->scheme == "https" ? 443
                         : parts->scheme == "ftp"   ? 21
                                                    : 0;
  if (usual_port != 0) {
    if (parts->host.find_first_not_of('.') == std::string_view::npos) return std::nullopt;
    std::string host = fold_name(parts->host);
    if (std::ranges::any_of(host, [](char c) { return (c & 0x80) != 0; }))
      icu::UnicodeString::fromUTF8(std::exchange(host, ""))
          .toLower(icu::Locale::getRoot())
          .toUTF8String(host);
    std::string file(parts->file.empty() ? "/" : parts->file);
    resolve_dots(file);
    // Nutch spells the URL anew, with no user, only if a part has changed.
    if (host != parts->host || file != parts->file || parts->port == usual_port || parts->has_fragment ||
        !text.starts_with(parts->scheme))
      url = fmt::format(
          "{}://{}{}{}", parts->scheme, host,
          parts->port.value_or(usual_port) != usual_port ? fmt::format(":{}", *parts->port) : "", file);
  }
  for (const auto& rewrite : rewrites_) rewrite(url);
  return url;
}

const std::string* UrlRules::objection(std::string_view url) const {
  static const std::string no_match = "no rule accepts them";
  const auto rule = std::ranges::find_if(rules_, [&](const Rule& each) { return each.matches(url); });
  return rule == rules_.end() ? &no_match : rule->accepts ? nullptr : &rule->reason;
}

}  // namespace edgemill::nutch
