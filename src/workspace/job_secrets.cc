// Passwords are found by patterns, since those in comments and in broken YAML count too. The parsed result is
// then searched for any that is left.
#include "workspace/job_secrets.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>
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

class Masker {
 public:
  Masker(const std::string& text, const std::string& file) {
    // Such as the type of a column that is called password.
    for (const Scalar& scalar : scalars_of(text, file).value_or(std::vector<Scalar>())) {
      if (!is_setting(scalar) && scalar.place != "key") harmless_.emplace(scalar.line, scalar.value);
    }
    for (std::size_t start = 0; start < text.size(); ++line_) {
      const std::size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
      job.text += mask_line(text.substr(start, end - start));
      start = end;
    }
  }

  MaskedJob job;

 private:
  std::string mask_line(std::string line) {
    static const std::string after_key = secret_key + R"(["']?\s*:[ \t]*(?:&\S+\s+)?)";
    static const std::string plain_end = R"((?:\s+#|,\s|,?\s*$|\}+(?:,|\s|$)))";
    static const std::array<RE2, 6> patterns = {
        RE2(R"(://[^\s:/@]*:(\S+)@)"),
        RE2(R"(://[^\s:/@]*:((?:[^\d\s"'@]|\d+[^\d\s"'@/,?])[^"'@]*)@)"),
        RE2(R"((?i)[?&;:](?:\w*password|pwd)=(\$?\{[^}]*\}|.*?)(?:[&;"']|)" + plain_end + ')'),
        RE2(after_key + R"re("((?:[^"\\]|\\.)*)")re"),
        RE2(after_key + R"('((?:[^']|'')*)')"),
        RE2(after_key + R"((\$\{[^}]*\}.*?|[^\s"'{\[|>&*#].*?))" + plain_end)};
    for (const RE2& pattern : patterns) {
      std::string masked;
      std::string_view rest = line;
      const char* copied = line.data();
      for (std::string_view secret; RE2::FindAndConsume(&rest, pattern, &secret);) {
        if (is_only_variables(std::string(secret)) || harmless_.contains({line_, std::string(secret)}))
          continue;
        const std::string name = fmt::format("hidden-{}", job.written.size() + 1);
        job.written[name] = restore_passwords(std::string(secret), job);
        masked.append(copied, secret.data()).append("${" + name + '}');
        copied = secret.data() + secret.size();
      }
      line = masked + line.substr(copied - line.data());
    }
    return line;
  }

  std::set<std::pair<std::int64_t, std::string>> harmless_;
  std::int64_t line_ = 1;
};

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
