#pragma once

#include "edgemill/load.h"
#include "pipeline/plan.h"

namespace edgemill::pipeline {

struct RejectedRow {
  std::int64_t row;  // within its block
  Problem problem;
};

// The elements that a mapping makes of one block, and what became of each row.
class MappedRows final : public Elements {
 public:
  MappedRows(const MappingPlan& plan, std::shared_ptr<Rows> rows);

  void reject(std::int64_t element, std::size_t end, std::string what, std::string fix) override;

  std::array<std::int64_t, 2> place_of(std::int64_t element) const override;

  // Call these once the target has had its say.
  Counts row_counts() const;
  std::vector<RejectedRow> rejected_rows();

 private:
  void find_spared();
  bool has_identity(std::int64_t element) const;
  void unfold(const ColumnUse& use);
  std::shared_ptr<arrow::Array> extract(const ColumnUse& use) const;
  void require_values(const ColumnUse& use, const arrow::Array& values, bool is_whole_id, bool is_key);
  std::int64_t row_of(std::int64_t element) const { return unfolds_ ? row_of_element_[element] : element; }
  void reject_row(std::int64_t element, int request, std::string what, std::string fix);

  const MappingPlan& plan_;
  std::shared_ptr<Rows> unruled_;
  std::shared_ptr<Rows> rows_;
  std::vector<std::int64_t> skipped_;  // by the rules, ascending
  bool unfolds_;
  std::vector<std::int64_t> row_of_element_;
  std::vector<std::int64_t> first_element_;  // by row, and one past the last
};

}  // namespace edgemill::pipeline
