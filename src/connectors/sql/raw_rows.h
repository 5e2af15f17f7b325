// Rows as a driver hands them over. The cells are those of PostgreSQL's binary COPY, so that its rows need no
// rewriting: a big-endian length of four bytes, -1 for null, and then the bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <arrow/util/endian.h>

namespace edgemill::sql {

template <class T>
T read_big_endian(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return arrow::bit_util::FromBigEndian(value);
}

// Moves past the cell. The data() of a null one is null.
inline std::string_view take_cell(const char*& at) {
  const auto length = read_big_endian<std::int32_t>(at);
  at += sizeof length;
  if (length < 0) return {};
  at += length;
  return {at - length, at};
}

class RawRows {
 public:
  std::int64_t count() const { return std::ssize(ends_); }
  std::size_t bytes() const { return start_of(count()); }
  int width() const { return width_; }
  std::string_view row(std::int64_t index) const {
    return {data_.data() + start_of(index), data_.data() + ends_[index]};
  }
  std::string_view cell(std::int64_t row_index, int column) const {
    const char* at = row(row_index).data();
    for (; column > 0; --column) take_cell(at);
    return take_cell(at);
  }

  void add_cell(std::string_view cell) {
    const auto length =
        arrow::bit_util::ToBigEndian(cell.data() == nullptr ? -1 : static_cast<std::int32_t>(cell.size()));
    char* room = grow(sizeof length + cell.size());
    std::memcpy(room, &length, sizeof length);
    cell.copy(room + sizeof length, cell.size());
  }
  void add_cells(std::string_view cells) { cells.copy(grow(cells.size()), cells.size()); }
  void end_row(int width) {
    width_ = width;
    ends_.push_back(used_);
  }

  // Leaves the rows from `first` on, and gives those before.
  RawRows take_first(std::int64_t first) {
    RawRows rest;
    rest.data_.resize(data_.size());
    for (std::int64_t index = first; index < count(); ++index) {
      rest.add_cells(row(index));
      rest.end_row(width_);
    }
    ends_.resize(first);
    return std::exchange(*this, std::move(rest));
  }

 private:
  std::size_t start_of(std::int64_t index) const { return index == 0 ? 0 : ends_[index - 1]; }

  char* grow(std::size_t more) {
    used_ += more;
    if (used_ > data_.size()) data_.resize(used_ + used_ / 4 + 1024);
    return data_.data() + used_ - more;
  }

  std::vector<char> data_;
  std::size_t used_ = 0;
  std::vector<std::size_t> ends_;
  int width_ = 0;
};

// Called after each row. It may take rows out, or throw to abandon the query and with it the connection.
using RowAdded = std::function<void()>;

}  // namespace edgemill::sql
