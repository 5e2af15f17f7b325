#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "formats/text_input.h"

namespace edgemill {

// The finished lines of a text that is still being written.
class GrowingText final : public TextInput {
 public:
  explicit GrowingText(std::unique_ptr<TextInput> text) : text_(std::move(text)) {}

  const std::string& name() const override { return text_->name(); }
  bool is_growing() const override { return !is_finished_; }

  std::size_t read(std::span<char> buffer) override {
    while (ready() < buffer.size()) {
      const std::size_t kept = held_.size();
      held_.resize(kept + step);
      held_.resize(kept + text_->read(std::span(held_).subspan(kept)));
      if (const auto end = std::string_view(held_).substr(kept).find_last_of("\r\n");
          end != std::string::npos)
        lines_ = kept + end + 1;
      if (held_.size() < kept + step) break;
    }
    const std::size_t count = held_.copy(buffer.data(), std::min(ready(), buffer.size()));
    held_.erase(0, count);
    lines_ -= std::min(lines_, count);
    return count;
  }

  // No more will come, so the last line needs no line break.
  void finish() { is_finished_ = true; }
  bool holds_text() const { return !held_.empty(); }

 private:
  static constexpr std::size_t step = 64 << 10;

  // An overlong line is passed on, for the reader to refuse.
  std::size_t ready() const {
    return is_finished_ || std::ssize(held_) > 2 * max_record_bytes ? held_.size() : lines_;
  }

  std::unique_ptr<TextInput> text_;
  std::string held_;
  std::size_t lines_ = 0;  // the bytes of held_ up to its last line break
  bool is_finished_ = false;
};

}  // namespace edgemill
