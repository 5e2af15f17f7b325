// Passwords are found by patterns, since those in comments and in broken YAML count too. The parsed result is
// then searched for any that is left.
#include "workspace/job_secrets.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "core/url.h"
#include "job/yaml_text.h"

namespace edgemill::workspace {
namespace {

const std::string secret_key =
    R"((?i:password|passwd|pwd|secret|token|secret_access_key|key\.pem|jaas\.config))";
const RE2 variable(R"(\$\{([^{}]*)\})");

struct Scalar {
  std::string place;
  std::string value;
  std::int64_t line;
};

class ScalarFinder {
 public:
  ScalarFinder(const std::string& text, const std::string& file) : file_(file) {
    visit(job::parse_yaml(text, file), "", 0);
  }

  std::vector<Scalar> found;

 private:
  void visit(const YAML::Node& node, const std::string& place, int depth) {
    // An alias is visited wherever it is used, and may hold itself.
    if (++visits_ > 1'000'000 || depth > 100)
      throw UsageError(
          Problem{.file = file_, .what = "the job's aliases nest too deeply", .fix = "write their keys out"});
    if (node.IsScalar()) found.push_back({place, job::scalar_text(node), node.Mark().line + 1});
    for (const auto& child : node) {
      if (node.IsSequence()) {
        visit(child, place, depth + 1);
        continue;
      }
      const std::string key = child.first.IsScalar() ? job::scalar_text(child.first) : "";
      visit(child.first, "key", depth + 1);
      visit(child.second, key == "<<" ? place : place + '/' + (place == "/sources" ? "*" : key), depth + 1);
    }
  }

  const std::string& file_;
  int visits_ = 0;
};

bool is_only_variables(std::string text) {
  RE2::GlobalReplace(&text, variable, "");
  return text.empty();
}

bool is_setting(const Scalar& scalar) {
  return scalar.place.find("/client/") != std::string::npos || scalar.place.starts_with("/x-");
}

std::string password_in(const Scalar& scalar) {
  static const RE2 ends_in_secret(secret_key + '$');
  if (is_setting(scalar) && RE2::PartialMatch(scalar.place, ends_in_secret)) return scalar.value;
  const std::size_t scheme_end = scalar.value.find("://");
  if (scheme_end == std::string::npos || scalar.value.find('\n') < scheme_end) return "";
  const bool is_url = scalar.place.ends_with("/url") || scalar.place.ends_with("/into");
  const auto url = is_url ? parse_server_url(scalar.value.substr(scheme_end + 1)) : std::nullopt;
  return !url ? "" : url->password + (url->options.contains("password") ? url->options.at("password") : "");
}

// Null for text that is not YAML.
std::optional<std::vector<Scalar>> scalars_of(const std::string& text, const std::string& file) {
  try {
    return ScalarFinder(text, file).found;
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

// The same for one password as long as the program runs, so an editor's older text never means another.
std::string name_for(std::string_view password) {
  static const std::string key = random_hex();
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(password.data()), password.size(), digest.data(), nullptr);
  return fmt::format("hidden-{:02x}", fmt::join(std::span(digest).first(4), ""));
}

class Masker {
 public:
  Masker(const std::string& text, const std::string& file) {
    static const RE2 is_code("/(rules|query|where|cypher)$");
    for (const Scalar& scalar : scalars_of(text, file).value_or(std::vector<Scalar>())) {
      // Such as the type of a column that is called password.
      if (!is_setting(scalar) && scalar.place != "key") harmless_.emplace(scalar.line, scalar.value);
      if (RE2::PartialMatch(scalar.place, is_code)) code_ += scalar.value + '\n';
    }
    for (std::size_t start = 0; start < text.size(); ++line_) {
      const std::size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
      job.text += mask_line(text.substr(start, end - start));
      start = end;
    }
  }

  MaskedJob job;

 private:
  bool is_password(std::string_view before, std::string_view value) const {
    static const RE2 port_and_options(R"(^\d+/\w*\?\w+=)");
    if (is_only_variables(std::string(value))) return false;
    if (before.starts_with("://")) return !RE2::PartialMatch(value, port_and_options);
    return !harmless_.contains({line_, std::string(value)}) &&
           code_.find(fmt::format("{}{}", before, value)) == std::string::npos;
  }

  std::string mask_line(std::string line) {
    static const std::string key = secret_key + R"(["']?\s*:[ \t]*(?:&\S+\s+)?)";
    static const std::string variable_name = R"((?i:password|pwd|secret)\s*=[ \t]*)";
    static const std::string plain_end = R"((?:\s+#|,\s|,?\s*$|\}+(?:,|\s|$)))";
    static const std::array<RE2, 7> patterns = {
        RE2(R"((://[^\s:/@]*:)(\S+)@)"),
        RE2(R"((://[^\s:/@]*:)((?:[^\d\s"'@]|\d+[^\d\s"'@/,?])[^"'@]*)@)"),
        RE2('(' + variable_name + R"(["'])([^"']*)["'])"),
        RE2('(' + variable_name + R"()(\$?\{[^}]*\}|.*?)(?:[&;"']|)" + plain_end + ')'),
        RE2('(' + key + R"re(")((?:[^"\\]|\\.)*)")re"),
        RE2('(' + key + R"(')((?:[^']|'')*)')"),
        RE2('(' + key + R"()(\$\{[^}]*\}.*?|[^\s"'{\[|>&*#].*?))" + plain_end)};
    for (const RE2& pattern : patterns) {
      std::string masked;
      std::string_view rest = line;
      const char* copied = line.data();
      for (std::string_view before, secret; RE2::FindAndConsume(&rest, pattern, &before, &secret);) {
        if (!is_password(before, secret)) continue;
        const std::string written = restore_passwords(std::string(secret), job);
        const std::string name = name_for(written);
        job.written[name] = written;
        masked.append(copied, secret.data()).append("${" + name + '}');
        copied = secret.data() + secret.size();
      }
      line = masked.append(line, copied - line.data());
    }
    return line;
  }

  std::set<std::pair<std::int64_t, std::string>> harmless_;
  std::string code_;
  std::int64_t line_ = 1;
};

std::multiset<std::pair<std::int64_t, std::string>> hidden_names(const std::string& text) {
  static const RE2 name_or_line_end(R"(\$\{(hidden-[^{}\n]*)\}|\n)");
  std::multiset<std::pair<std::int64_t, std::string>> names;
  std::string_view rest = text;
  std::int64_t line = 1;
  for (std::string name; RE2::FindAndConsume(&rest, name_or_line_end, &name); line += name.empty() ? 1 : 0) {
    if (!name.empty()) names.emplace(line, name);
  }
  return names;
}

}  // namespace

MaskedJob mask_passwords(const std::string& text, const std::string& file) {
  MaskedJob job = Masker(text, file).job;
  const auto masked = scalars_of(job.text, file);
  for (const Scalar& scalar : masked ? *masked : scalars_of(text, file).value_or(std::vector<Scalar>())) {
    if (is_only_variables(password_in(scalar))) continue;
    throw UsageError(Problem{.file = file,
                             .line = scalar.line,
                             .what = "this password is written in a way that the console cannot hide",
                             .outcome = "The job is not shown.",
                             .fix = "write it in quotes on one line, or as ${NAME}"});
  }
  return job;
}

std::string restore_passwords(const std::string& text, const MaskedJob& saved) {
  std::string restored;
  std::string_view rest = text;
  const char* copied = text.data();
  for (std::string_view name; RE2::FindAndConsume(&rest, variable, &name);) {
    const auto written = saved.written.find(std::string(name));
    if (written == saved.written.end()) continue;
    restored.append(copied, name.data() - 2).append(written->second);
    copied = rest.data();
  }
  return restored + text.substr(copied - text.data());
}

std::optional<std::int64_t> find_exposure(const std::string& edited, const std::string& restored,
                                          const std::string& file) {
  const auto before = hidden_names(edited);
  const auto after = hidden_names(mask_passwords(restored, file).text);
  const auto lost =
      std::ranges::find_if(before, [&](const auto& name) { return after.count(name) < before.count(name); });
  return lost != before.end() ? std::optional(lost->first) : std::nullopt;
}

std::string random_hex() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw IoError(Problem{.what = "the system gave no random bytes"});
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool VariableUse::is_for_connecting() const {
  static const RE2 places(
      R"(/(?:tables/)?(?:into|client/[^/]*)|/sources/\*(?:/(?:url|path|graph|catalog|client/[^/]*))?)");
  return RE2::FullMatch(place, places);
}

std::vector<VariableUse> find_variables(const std::string& text, const std::string& file) {
  std::vector<VariableUse> uses;
  for (const Scalar& scalar : ScalarFinder(text, file).found) {
    if (scalar.place.starts_with("/x-")) continue;
    std::string_view rest = scalar.value;
    for (std::string name; RE2::FindAndConsume(&rest, variable, &name);)
      uses.push_back({name, scalar.place, scalar.value, scalar.line});
  }
  return uses;
}

bool looks_secret(const std::string& name, const std::string& value) {
  static const RE2 secret_name("(?i)pass|pwd|secret|token|key|auth|credential");
  return RE2::PartialMatch(name, secret_name) || !Masker(value, name).job.written.empty();
}

}  // namespace edgemill::workspace
