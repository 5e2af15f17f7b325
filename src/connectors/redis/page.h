#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace edgemill::redis {

// Rows as they came. Each is a key followed by its string, by the names and values of its hash, or by
// nothing.
class Page {
 public:
  std::size_t rows() const { return rows_.size(); }
  std::size_t bytes() const { return bytes_.size() + sizeof(std::size_t) * ends_.size(); }

  void add_row(std::string_view key) {
    rows_.push_back({ends_.size() - 1});
    add_cell(key);
  }
  void add_cell(std::string_view text) {
    ends_.push_back((bytes_ += text).size());
    ++rows_.back().cells;
  }
  // Asks about each row in turn, by its number before any was dropped.
  template <class Test>
  void keep_if(Test test) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < rows(); ++row) {
      if (test(row)) rows_[kept++] = rows_[row];
    }
    rows_.resize(kept);
  }
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  // A parser may then read that far past any cell.
  void pad(std::size_t count) { bytes_.append(count, '\0'); }

  // The key is cell 0.
  std::size_t cells(std::size_t row) const { return rows_[row].cells; }
  std::string_view cell(std::size_t row, std::size_t index) const {
    const std::size_t at = rows_[row].first_cell + index;
    return {bytes_.data() + ends_[at], ends_[at + 1] - ends_[at]};
  }

 private:
  struct Row {
    std::size_t first_cell = 0;
    std::size_t cells = 0;
  };

  std::string bytes_;
  std::vector<std::size_t> ends_ = {0};
  std::vector<Row> rows_;
};

}  // namespace edgemill::redis
