#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <arrow/api.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/json_text.h"
#include "formats/csv.h"

namespace edgemill::test {

class CsvText : public TextInput {
 public:
  explicit CsvText(std::string text) : text_(std::move(text)) {}

  const std::string& name() const override { return name_; }
  std::size_t read(std::span<char> buffer) override {
    const std::size_t size = text_.copy(buffer.data(), buffer.size(), position_);
    position_ += size;
    return size;
  }

 private:
  std::string name_ = "in.csv";
  std::string text_;
  std::size_t position_ = 0;
};

struct CsvRow {
  Problem place;  // with `what` and `fix` if the row is faulty
  std::vector<std::optional<std::string>> cells;
};

struct CsvResult {
  std::vector<CsvRow> rows;
  std::vector<std::string> notes;
  std::optional<Problem> error;
};

inline CsvResult read_all_csv(const std::string& text, const SourceSpec& spec, const ReadRequest& request) {
  CsvResult result;
  try {
    const auto reader = read_csv(std::make_unique<CsvText>(text), spec, request);
    while (const auto block = reader->next()) {
      const auto rows = block->decode();
      auto fault = rows->faults.begin();
      for (const auto& column : rows->columns) EXPECT_TRUE(column->ValidateFull().ok());
      for (std::int64_t i = 0; i < rows->count; ++i) {
        const bool is_faulty = fault != rows->faults.end() && fault->row == i;
        CsvRow& row = result.rows.emplace_back(rows->locate(i, is_faulty ? fault->request : -1));
        if (is_faulty) {
          row.place.what = fault->what;
          row.place.fix = fault++->fix;
          continue;
        }
        for (const auto& column : rows->columns) {
          auto& cell = row.cells.emplace_back();
          if (column->IsValid(i)) append_text(cell.emplace(), *column, i);
        }
      }
      EXPECT_EQ(fault, rows->faults.end());
    }
    result.notes = reader->notes();
  } catch (const DataError& error) {
    result.error = error.problems().front();
  }
  return result;
}

}  // namespace edgemill::test
