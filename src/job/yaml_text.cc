// Before parsing, characters that YAML would take for structure are swapped for Unicode noncharacters,
// which are reserved for such private use. scalar_text() swaps them back, so a swap inside quotes or a
// comment changes nothing.
#include "job/yaml_text.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include <arrow/util/utf8.h>
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "edgemill/error.h"

namespace edgemill::job {
namespace {

// The mask of structural[i] is U+FDD0 + i. The one after those stands for nothing: it follows a word that
// YAML would turn into a null.
constexpr std::string_view structural = "{},:";
constexpr std::string_view mask_prefix = "\xEF\xB7";
constexpr unsigned char first_mask = 0x90;

std::string mask(std::size_t index) {
  return std::string(mask_prefix) + static_cast<char>(first_mask + index);
}

// The length of the variable or type that starts the text, or 0.
std::size_t protected_length(std::string_view text) {
  const auto through = [&](std::string_view start, std::string_view inside, char last) -> std::size_t {
    const std::size_t end = text.find_first_not_of(inside, start.size());
    return end < text.size() && text[end] == last ? end + 1 : 0;
  };
  if (text.starts_with("${")) {
    return through("${", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-", '}');
  }
  if (text.starts_with("decimal(")) return through("decimal(", "0123456789, ", ')');
  if (!text.starts_with("record<")) return 0;
  constexpr std::size_t longest_unquoted_type = 1000;
  int depth = 0;
  for (std::size_t i = 0; i < std::min(text.size(), longest_unquoted_type); ++i) {
    if (std::string_view("\n\"'{}[]").find(text[i]) != std::string_view::npos) break;
    if (text[i] == '<') ++depth;
    if (text[i] == '>' && --depth == 0) return i + 1;
  }
  return 0;
}

std::string masked(std::string_view text) {
  std::string result;
  std::size_t protected_end = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i >= protected_end) protected_end = i + protected_length(text.substr(i));
    if (const std::size_t index = structural.find(text[i]); i < protected_end && index < structural.size()) {
      result += mask(index);
      continue;
    }
    // The parser does not know that a CR alone ends a line.
    result += text[i] == '\r' && !text.substr(i).starts_with("\r\n") ? '\n' : text[i];
    if (text[i] == '~' || result.ends_with("null") || result.ends_with("Null") || result.ends_with("NULL")) {
      result += mask(structural.size());
    }
  }
  return result;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

// Between braces, as in JSON, a tab is only a blank.
void refuse_tab_indents(const std::vector<std::string_view>& lines, const std::string& file) {
  std::ptrdiff_t depth = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == std::string_view::npos || line[start] == '#') continue;
    if (depth <= 0 && line.find('\t') < start) {
      throw UsageError(Problem{.file = file,
                               .line = static_cast<std::int64_t>(i + 1),
                               .what = "this line is indented with a tab, which YAML does not allow",
                               .fix = "indent with spaces"});
    }
    depth += std::ranges::count_if(line, [](char c) { return c == '{' || c == '['; });
    depth -= std::ranges::count_if(line, [](char c) { return c == '}' || c == ']'; });
  }
}

constexpr std::size_t deepest_yaml = 64;

[[noreturn]] void refuse_depth(const std::string& file, std::int64_t line) {
  throw UsageError(Problem{.file = file,
                           .line = line,
                           .what = fmt::format("values nest more than {} deep", deepest_yaml),
                           .fix = "look for brackets that are not closed"});
}

// The parser holds all the brackets that are open on a line before it reports one. Those in a rule or in
// quotes are counted too, so this leaves room for them.
void refuse_open_brackets(const std::vector<std::string_view>& lines, const std::string& file) {
  constexpr int most_open = 10'000;
  int open = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const char c : lines[i]) {
      if ((c == '[' || c == '{') && ++open > most_open) refuse_depth(file, static_cast<std::int64_t>(i + 1));
      if ((c == ']' || c == '}') && open > 0) --open;
    }
  }
}

// Measures documents, with each alias as large as what it stands for, before any memory goes on their nodes.
class Surveyor final : public YAML::EventHandler {
 public:
  explicit Surveyor(std::string file) : file_(std::move(file)) {}

  int document_line() const { return document_line_; }

  void OnDocumentStart(const YAML::Mark& mark) override { document_line_ = mark.line + 1; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t) override { add(mark, {1, 0}); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(mark, anchored_[anchor]); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    add(mark, anchored_[anchor] = {1, text.size()});
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(mark, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Size {
    std::size_t values = 1;
    std::size_t bytes = 0;
  };

  void add(const YAML::Mark& mark, Size size) {
    constexpr std::size_t most_values = 500'000;
    constexpr std::size_t most_bytes = 16 << 20;
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values <= most_values && total_.bytes <= most_bytes) return;
    throw UsageError(
        Problem{.file = file_,
                .line = mark.line + 1,
                .what = fmt::format("with its aliases written out, the job has more than {} values or {} MiB",
                                    most_values, most_bytes >> 20),
                .fix = "split it into several jobs"});
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == deepest_yaml) refuse_depth(file_, mark.line + 1);
    open_.emplace_back(anchor, total_);
    add(mark, {});
  }

  void close() {
    const auto [anchor, before] = open_.back();
    anchored_[anchor] = {total_.values - before.values, total_.bytes - before.bytes};
    open_.pop_back();
  }

  std::string file_;
  int document_line_ = 0;
  Size total_{0, 0};
  std::map<YAML::anchor_t, Size> anchored_;
  std::vector<std::pair<YAML::anchor_t, Size>> open_;  // each with the total before it
};

std::string syntax_fix(const std::string& message, std::string_view text) {
  if (message.starts_with(YAML::ErrorMsg::INVALID_ESCAPE) || message == YAML::ErrorMsg::INVALID_HEX) {
    return "put a value that has a backslash in single quotes";
  }
  if (message == YAML::ErrorMsg::END_OF_MAP_FLOW || message == YAML::ErrorMsg::END_OF_SEQ_FLOW) {
    return "look here and above for a missing comma, quote, } or ]";
  }
  if (text.find(":\u00A0") != std::string_view::npos || text.find("\n\u00A0") != std::string_view::npos) {
    return "replace the no-break spaces, as text from a web page has, with plain ones";
  }
  return "indent the keys of one level alike, and put quotes around a value that has \": \" in it or starts "
         "with a sign such as * % @ , or -";
}

}  // namespace

YAML::Node parse_yaml(std::string_view text, const std::string& file) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  const std::vector<std::string_view> lines = split_lines(text);
  arrow::util::InitializeUTF8();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (arrow::util::ValidateUTF8(lines[i]) && lines[i].find('\0') == std::string_view::npos) continue;
    throw UsageError(Problem{.file = file,
                             .line = static_cast<std::int64_t>(i + 1),
                             .what = "the job is not UTF-8 text",
                             .fix = "save it as UTF-8"});
  }
  refuse_tab_indents(lines, file);
  refuse_open_brackets(lines, file);

  const std::string input = masked(text) + '\n';
  try {
    std::istringstream stream(input);
    YAML::Parser parser(stream);
    Surveyor surveyor(file);
    parser.HandleNextDocument(surveyor);
    const YAML::Node root = YAML::Load(input);
    if (!root.IsMap()) {
      throw UsageError(
          Problem{.file = file,
                  .what = root.IsNull() ? "the job is empty" : "this is not a job: it has no YAML keys",
                  .fix = "`edgemill init FILE...` writes a job for your data files"});
    }
    // YAML::Load ignores whatever follows the first document, and YAML::LoadAll never returns from a stray
    // comma.
    if (parser.HandleNextDocument(surveyor)) {
      throw UsageError(Problem{.file = file,
                               .line = surveyor.document_line(),
                               .what = "there is text after the end of the job",
                               .fix = "remove any --- or stray sign, and indent the top keys alike"});
    }
    return root;
  } catch (const YAML::Exception& error) {
    // The line itself is not shown, since it may hold a password.
    throw UsageError(Problem{.file = file,
                             .line = std::min<std::int64_t>(error.mark.line + 1, std::ssize(lines)),
                             .what = "this is not valid YAML: " + error.msg.substr(0, error.msg.find(':')),
                             .fix = syntax_fix(error.msg, text)});
  }
}

std::string scalar_text(const YAML::Node& scalar) {
  std::string_view rest = scalar.Scalar();
  std::string text;
  while (!rest.empty()) {
    const bool may_be_mask = rest.starts_with(mask_prefix) && rest.size() > mask_prefix.size();
    const std::size_t index = may_be_mask ? static_cast<unsigned char>(rest[2]) - first_mask : SIZE_MAX;
    const bool is_mask = index <= structural.size();
    text += is_mask ? structural.substr(index, 1) : rest.substr(0, 1);
    rest.remove_prefix(is_mask ? mask_prefix.size() + 1 : 1);
  }
  return text;
}

}  // namespace edgemill::job
