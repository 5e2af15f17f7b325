#include "pipeline/mapped_rows.h"

#include <ranges>

#include <arrow/api.h>
#include <arrow/compute/api_vector.h>

#include "core/arrow_status.h"
#include "core/names.h"

namespace edgemill::pipeline {
namespace {

using ArrayPointer = std::shared_ptr<arrow::Array>;
using Steps = std::span<const Step>;

// Follows the leading steps that are fields, and leaves the rest.
ArrayPointer follow_fields(ArrayPointer array, Steps& steps) {
  for (; !steps.empty() && steps[0].kind == Step::field; steps = steps.subspan(1)) {
    array = require(static_cast<const arrow::StructArray&>(*array).GetFlattenedField(0));
  }
  return array;
}

ArrayPointer take(const ArrayPointer& values, const std::vector<std::int64_t>& indexes) {
  const arrow::Int64Array wrapped(std::ssize(indexes), arrow::Buffer::Wrap(indexes));
  return require(arrow::compute::Take(*values, wrapped));
}

bool has_empty_string(const arrow::Array& array) {
  if (array.type_id() != arrow::Type::STRING) return false;
  const std::int32_t* offsets = array.data()->GetValues<std::int32_t>(1);
  int empty = 0;
  for (std::int64_t i = 0; i < array.length(); ++i) empty |= offsets[i] == offsets[i + 1] ? 1 : 0;
  return empty != 0;
}

const ColumnUse* first_unfolded(const MappingPlan& plan) {
  std::vector all = {&plan.key, &plan.properties};
  for (const auto& end : plan.ends) all.push_back(&end);
  for (const auto* uses : all) {
    for (const ColumnUse& use : *uses) {
      if (use.path.is_unfolded()) return &use;
    }
  }
  return nullptr;
}

}  // namespace

MappedRows::MappedRows(const MappingPlan& plan, std::shared_ptr<Rows> rows)
    : plan_(plan), unruled_(rows), rows_(std::move(rows)), unfolds_(plan.job.spec->unfold.has_value()) {
  if (plan.rules) rows_ = plan.rules->apply(rows_, skipped_);
  if (unfolds_) unfold(*first_unfolded(plan));
  count = unfolds_ ? std::ssize(row_of_element_) : rows_->count;
  live.assign(count, 1);
  if (!unfolds_) {
    for (const RowFault& fault : rows_->faults) live[fault.row] = 0;
    for (const std::int64_t row : skipped_) live[row] = 0;
  }
  for (const auto& uses : plan.ends) {
    auto& parts = ends.emplace_back();
    for (const ColumnUse& use : uses)
      require_values(use, *parts.emplace_back(extract(use)), uses.size() == 1, false);
  }
  for (const ColumnUse& use : plan.key) require_values(use, *key.emplace_back(extract(use)), false, true);
  for (const ColumnUse& use : plan.properties) properties.push_back(extract(use));
  if (plan.shape.mode == Mode::mirror && !plan.ends.empty()) find_spared();
}

// A cell that cannot be read is null, and so are all those of a row that cannot.
bool MappedRows::has_identity(std::int64_t element) const {
  const auto is_missing = [&](const ArrayPointer& part) { return part->IsNull(element); };
  const auto lacks_id = [&](const arrow::ArrayVector& parts) {
    const bool is_empty = parts.size() == 1 && parts[0]->type_id() == arrow::Type::STRING &&
                          static_cast<const arrow::StringArray&>(*parts[0]).value_length(element) == 0;
    return is_empty || std::ranges::any_of(parts, is_missing);
  };
  return std::ranges::none_of(ends, lacks_id) && std::ranges::none_of(key, is_missing);
}

void MappedRows::find_spared() {
  for (const RowFault& fault : rows_->faults) {
    if (!unfolds_ && fault.request >= 0 && has_identity(fault.row)) {
      spared.push_back(fault.row);
    } else if (!unreadable_id) {
      unreadable_id = rows_->locate(fault.row, fault.request);
      unreadable_id->what = fault.what;
    }
  }
}

// A faulty or skipped row makes no elements.
void MappedRows::unfold(const ColumnUse& use) {
  Steps steps = Steps(use.path.steps).subspan(1);
  const ArrayPointer array = follow_fields(rows_->columns[use.request], steps);
  const auto& lists = static_cast<const arrow::ListArray&>(*array);
  auto fault = rows_->faults.begin();
  for (std::int64_t row = 0; row < rows_->count; ++row) {
    first_element_.push_back(std::ssize(row_of_element_));
    if (fault != rows_->faults.end() && fault->row == row) {
      ++fault;
    } else if (lists.IsValid(row) && !std::ranges::binary_search(skipped_, row)) {
      row_of_element_.insert(row_of_element_.end(), lists.value_length(row), row);
    }
  }
  first_element_.push_back(std::ssize(row_of_element_));
}

ArrayPointer MappedRows::extract(const ColumnUse& use) const {
  Steps steps = Steps(use.path.steps).subspan(1);
  ArrayPointer array = follow_fields(rows_->columns[use.request], steps);
  if (!unfolds_) return array;
  if (steps.empty()) return take(array, row_of_element_);
  const auto& lists = static_cast<const arrow::ListArray&>(*array);
  std::vector<std::int64_t> entries(count);
  for (std::int64_t element = 0; element < count; ++element) {
    const std::int64_t row = row_of_element_[element];
    entries[element] = lists.value_offset(row) + element - first_element_[row];
  }
  ArrayPointer values = lists.values();
  if (steps[0].kind != Step::entry) {
    values = static_cast<const arrow::StructArray&>(*values).field(steps[0].kind == Step::key ? 0 : 1);
  }
  steps = steps.subspan(1);
  return follow_fields(take(values, entries), steps);
}

// An empty id counts as none, or all the rows that lack one would become a single vertex.
void MappedRows::require_values(const ColumnUse& use, const arrow::Array& values, bool is_whole_id,
                                bool is_key) {
  const bool has_empty = is_whole_id && has_empty_string(values);
  if (values.null_count() == 0 && !has_empty) return;
  for (std::int64_t i = 0; i < count; ++i) {
    const bool missing = values.IsNull(i) ||
                         (has_empty && static_cast<const arrow::StringArray&>(values).value_length(i) == 0);
    if (!missing || live[i] == 0) continue;
    if (is_key) {
      reject_row(i, use.request, "the key has no value in " + quote(use.name),
                 "fill it in, or leave that column out of `key`");
    } else if (plan_.job.spec->optional) {
      live[i] = 0;
    } else {
      reject_row(i, use.request, "the id has no value in " + quote(use.name),
                 "fill it in, or add optional: true to the mapping to skip such rows");
    }
  }
}

void MappedRows::reject(std::int64_t element, std::size_t end, std::string what, std::string fix) {
  if (live[element] == 0) return;
  reject_row(element, end < plan_.ends.size() ? plan_.ends[end][0].request : -1, std::move(what),
             std::move(fix));
}

void MappedRows::reject_row(std::int64_t element, int request, std::string what, std::string fix) {
  const std::int64_t row = row_of(element);
  rows_->faults.push_back({row, request, std::move(what), std::move(fix)});
  live[element] = 0;
  if (unfolds_) std::fill(live.begin() + first_element_[row], live.begin() + first_element_[row + 1], 0);
}

std::array<std::int64_t, 2> MappedRows::place_of(std::int64_t element) const {
  const std::int64_t row = row_of(element);
  return {unruled_->position_after(row).value_or(first_row + row),
          unfolds_ ? element - first_element_[row] : 0};
}

Counts MappedRows::row_counts() const {
  Counts counts{.read = rows_->count, .rejected = std::ssize(rows_->faults)};
  if (unfolds_) {
    for (std::int64_t row = 0; row < rows_->count; ++row) {
      const auto elements =
          std::span(live).subspan(first_element_[row], first_element_[row + 1] - first_element_[row]);
      counts.loaded += std::ranges::find(elements, 1) != elements.end() ? 1 : 0;
    }
  } else {
    counts.loaded = std::ranges::find(live, 0) == live.end() ? count : std::ranges::count(live, 1);
  }
  counts.skipped = counts.read - counts.loaded - counts.rejected;
  return counts;
}

std::vector<RejectedRow> MappedRows::rejected_rows() {
  std::ranges::sort(rows_->faults, {}, &RowFault::row);
  std::vector<RejectedRow> rejected;
  rejected.reserve(rows_->faults.size());
  for (const RowFault& fault : rows_->faults) {
    Problem problem = rows_->locate(fault.row, fault.request);
    problem.what = fault.what;
    problem.fix = fault.fix;
    rejected.push_back({fault.row, std::move(problem)});
  }
  return rejected;
}

}  // namespace edgemill::pipeline
