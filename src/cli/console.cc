#include "cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/format.h>

#include "core/names.h"
#include "edgemill/error.h"
#include "edgemill/output.h"

namespace edgemill::cli {
namespace {

bool write_lines(std::FILE* stream, std::string_view text, bool escapes) {
  std::string lines = escapes ? printable_except(text, "\n") : std::string(text);
  if (!lines.ends_with('\n')) lines += '\n';
  return std::fwrite(lines.data(), 1, lines.size(), stream) == lines.size() && std::fflush(stream) == 0;
}

}  // namespace

void print(std::string_view text) {
  if (write_lines(stdout, text, isatty(STDOUT_FILENO) == 1)) return;
  throw IoError(
      Problem{.file = "standard output", .what = fmt::format("cannot write: {}", std::strerror(errno))});
}

void tell(std::string_view text) { write_lines(stderr, text, true); }

bool is_standard_output(const std::filesystem::path& file) { return file.empty() || file == "-"; }

void print_or_write(const std::string& text, const std::filesystem::path& file) {
  is_standard_output(file) ? print(text) : write_text(text, file);
}

std::string shown(std::string_view text) { return printable(text); }

std::string shell_word(std::string_view path) {
  std::string text = fmt::format("{}{}", path.starts_with('-') ? "./" : "", path);
  // Only between $' and ' does a shell read escapes.
  if (printable(text) != text) {
    std::string word;
    for (const char c : text) word.append(c == '\'' || c == '\\' ? "\\" : "").push_back(c);
    return "$'" + printable(word) + "'";
  }
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || std::string_view("_-./:").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string grouped(std::int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string byte_size(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  std::string_view prefixes = "kMGT";
  bytes /= 1000;
  while (bytes >= 999.95 && prefixes.size() > 1) {
    bytes /= 1000;
    prefixes.remove_prefix(1);
  }
  return fmt::format("{:.1f} {}B", bytes, prefixes[0]);
}

std::string duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds);
  if (whole < 10) return fmt::format("{:.{}f} s", seconds, whole < 1 ? 2 : 1);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace edgemill::cli
