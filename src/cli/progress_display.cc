#include "cli/progress_display.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <fmt/format.h>

#include "cli/console.h"

namespace edgemill::cli {
namespace {

constexpr std::chrono::milliseconds bar_interval(100);
constexpr std::chrono::seconds line_interval(5);
constexpr std::size_t bar_width = 16;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// With wrapping off, a narrow terminal cuts the line short instead of scrolling.
void redraw(const std::string& line) { std::fputs(("\r\x1B[K\x1B[?7l" + line + "\x1B[?7h").c_str(), stderr); }

double share_read(const Progress& progress) {
  if (progress.total_bytes <= 0) return 0;
  return std::clamp(static_cast<double>(progress.bytes) / static_cast<double>(progress.total_bytes), 0.0,
                    1.0);
}

std::string describe_progress(const Progress& progress, double seconds) {
  const double share = share_read(progress);
  std::string text = progress.total_bytes > 0 ? fmt::format("{:3.0f}%  ", share * 100) : "";
  text += fmt::format("{}  {}/s", counted(progress.rows, "row"),
                      byte_size(static_cast<double>(progress.bytes) / seconds));
  if (!progress.indexing && share > 0)
    text += fmt::format("  {} left", duration(seconds * (1 - share) / share));
  if (progress.rejected > 0) text += fmt::format("  {} rejected", grouped(progress.rejected));
  return text + (progress.indexing ? "  indexing " : "  ") + shown(progress.mapping);
}

}  // namespace

ProgressDisplay::ProgressDisplay() : is_terminal_(can_redraw()) {}

ProgressDisplay::~ProgressDisplay() {
  if (has_bar_) redraw("");
}

void ProgressDisplay::update(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  const bool is_due = now - last_shown_ >= (is_terminal_ ? bar_interval : line_interval);
  // Indexing may report only once.
  if (!is_due && !(has_bar_ && progress.indexing != shows_indexing_)) return;
  last_shown_ = now;
  shows_indexing_ = progress.indexing;
  const std::string text = describe_progress(progress, std::chrono::duration<double>(now - started_).count());
  if (!is_terminal_) return tell(text);
  const std::string filled(static_cast<std::size_t>(share_read(progress) * bar_width), '=');
  redraw(fmt::format("[{:<{}}] {}", filled, bar_width, text));
  has_bar_ = true;
}

}  // namespace edgemill::cli
