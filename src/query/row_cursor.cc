#include "query/row_cursor.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <arrow/array.h>

#include "core/threads.h"

namespace edgemill::query {
namespace {

void drop_repeats(std::vector<std::string>& keys) {
  std::unordered_set<std::string> seen;
  std::erase_if(keys, [&](const std::string& key) { return !seen.insert(key).second; });
}

Batches find_all(Finder& finder, std::vector<std::string> keys) {
  return [&finder, keys = std::move(keys), done = std::size_t{0},
          found = Batches()]() mutable -> std::optional<Batch> {
    while (true) {
      if (auto batch = found ? found() : std::nullopt) return batch;
      if (done == keys.size()) return std::nullopt;
      auto rest = std::span<const std::string>(keys).subspan(done);
      found = finder.find(rest);
      done = keys.size() - rest.size();
    }
  };
}

}  // namespace

RowCursor::RowCursor(std::shared_ptr<Relation> relation, Workplace& workplace)
    : workplace_(workplace), relation_(std::move(relation)) {
  workplace_.cursors.push_back(this);
}

RowCursor::~RowCursor() { std::erase(workplace_.cursors, this); }

std::size_t RowCursor::place_of(int column) const {
  return std::ranges::lower_bound(memory_->read.columns, column) - memory_->read.columns.begin();
}

Value RowCursor::value(int column) {
  const arrow::Array& values = *batch_->columns.at(place_of(column));
  const Value cell = value_at(values, static_cast<std::int64_t>(row_), scratch_);
  if (cell.kind == Value::text && values.type_id() == arrow::Type::DECIMAL128)
    workplace_.long_decimals.insert(relation_->columns[column].name);
  return cell;
}

// Unset where a lookup could miss a row that SQLite would take for equal.
std::optional<std::vector<std::string>> RowCursor::keys_for(const Plan& plan, std::span<const Value> values) {
  const Column& column = memory_->relation->columns[plan.column];
  if (plan.access == Plan::scan || !column.is_key || plan.collation != Collation::binary) return std::nullopt;
  auto& finder = memory_->lookups[plan.column].finder;
  if (!finder) finder = memory_->relation->finder(plan.read, plan.column, workplace_);
  std::vector<std::string> keys;
  for (const Value& value : plan.is_list ? values : values.first(1)) {
    if (value.kind == Value::null && plan.matches_null) return std::nullopt;
    if (column.type->id() == arrow::Type::INT64) {
      if (const auto integer = integer_of(value)) keys.push_back(std::to_string(*integer));
    } else if (value.kind == Value::text || value.kind == Value::blob) {
      if (!finder->can_find(keys.emplace_back(text_of(value)))) return std::nullopt;
    } else if (value.kind != Value::null) {
      return std::nullopt;  // A numeric column's 7 also equals the text 007.
    }
  }
  return keys;
}

void RowCursor::start(const Plan& plan, std::span<const Value> values) {
  batch_ = nullptr;
  rows_ = nullptr;
  const auto known = std::ranges::find(memories_, plan.read, &Memory::read);
  memory_ = known != memories_.end() ? &*known : &memories_.emplace_back(relation_, plan.read);
  if (plan.access == Plan::join && !plan.matches_null &&
      std::ranges::count(values, Value::null, &Value::kind) > 0)
    return;
  if (auto keys = keys_for(plan, values)) {
    Lookups& lookups = memory_->lookups[plan.column];
    if (keys->empty()) return;
    if (plan.access == Plan::keys) {
      const bool is_again = std::exchange(lookups.list, *keys) == *keys;
      if (!is_again || !lookups.listed->keep_all()) {
        drop_repeats(*keys);
        lookups.listed = std::make_shared<HeldRows>(find_all(*lookups.finder, std::move(*keys)), is_again);
      }
      return walk(lookups.listed);
    }
    if (!lookups.keys.contains(keys->front())) look_up(lookups, plan.column, keys->front());
    ++lookups.uses;
    return follow(lookups.rows, *lookups.index, values);
  }
  // The first pass may be the only one, so it streams.
  if (!hold_whole() || plan.access != Plan::join) return walk(memory_->whole);
  RowIndex::Parts parts = {{place_of(plan.column), plan.collation}};
  for (const auto& [column, collation] : plan.more) parts.emplace_back(place_of(column), collation);
  follow(memory_->whole, memory_->indexes.try_emplace(parts, *memory_->whole, parts).first->second, values);
}

// Returns whether the table is being gone through again, and so is kept from now on.
bool RowCursor::hold_whole() {
  Relation& relation = *memory_->relation;
  const bool is_again = memory_->whole != nullptr;
  if (!is_again || !memory_->whole->keep_all()) {
    memory_->whole = nullptr;
    memory_->whole =
        std::make_shared<HeldRows>(relation.scan(memory_->read, workplace_), is_again || relation.reads_once);
  }
  return is_again;
}

// SQLite asks for one key at a time. The keys that it will ask for next are in the batches of the outer
// cursors, so they are fetched along with this one. A wrong guess costs only time.
void RowCursor::look_up(Lookups& lookups, int column, const std::string& key) {
  constexpr std::size_t least_ahead = 8;
  constexpr std::size_t most_ahead = 2048;
  throw_if_stopped(workplace_.stop);
  const bool paid_off = 32 * std::exchange(lookups.uses, 0) > lookups.keys.size();
  lookups.rows_ahead =
      std::clamp(paid_off ? 2 * lookups.rows_ahead : lookups.rows_ahead / 2, least_ahead, most_ahead);
  std::vector<std::string> keys = {key};
  for (const RowCursor* cursor : workplace_.cursors | std::views::reverse)
    cursor->foresee(key, lookups.rows_ahead, keys);
  drop_repeats(keys);
  std::erase_if(keys, [&](const std::string& guess) { return !lookups.finder->can_find(guess); });
  const auto fetch = [&] {
    std::span<const std::string> rest = keys;
    lookups.rows = std::make_shared<HeldRows>(lookups.finder->find(rest), true);
    lookups.index.emplace(*lookups.rows, RowIndex::Parts{{place_of(column), Collation::binary}});
    lookups.keys = {keys.begin(), keys.end() - std::ssize(rest)};
  };
  try {
    fetch();
  } catch (const IoError&) {
    // A guess may be a key that the user may not read.
    if (keys.size() == 1) throw;
    keys.resize(1);
    lookups.list.clear();
    lookups.finder = memory_->relation->finder(memory_->read, column, workplace_);
    fetch();
  }
}

// Where the key is a cell of this row, with or without text around it, adds the same for the rows that
// follow.
void RowCursor::foresee(const std::string& key, std::size_t count, std::vector<std::string>& keys) const {
  if (batch_ == nullptr) return;
  std::string scratch;
  const auto text_at = [&](const arrow::Array& array, std::size_t row) {
    return text_of(value_at(array, static_cast<std::int64_t>(row), scratch));
  };
  for (const auto& column : batch_->columns) {
    const std::string cell = text_at(*column, row_);
    const std::size_t at = cell.empty() ? std::string::npos : key.rfind(cell);
    const auto is_inside_number = [&](std::size_t i) {
      return i < key.size() && key[i] >= '0' && key[i] <= '9';
    };
    if (at == std::string::npos || is_inside_number(at - 1) || is_inside_number(at + cell.size())) continue;
    for (std::size_t row = row_ + 1; row < std::min(row_ + count, batch_->ids.size()); ++row)
      keys.push_back(std::string(key).replace(at, cell.size(), text_at(*column, row)));
  }
}

void RowCursor::walk(std::shared_ptr<HeldRows> rows) {
  rows_ = std::move(rows);
  index_ = nullptr;
  row_ = batch_number_ = 0;
  batch_ = rows_->batch(0);
}

void RowCursor::follow(std::shared_ptr<HeldRows> rows, const RowIndex& index, std::span<const Value> values) {
  rows_ = std::move(rows);
  index_ = &index;
  entry_ = index.first(values);
  settle();
}

void RowCursor::settle() {
  batch_ = entry_ != nullptr ? rows_->batch(entry_->batch) : nullptr;
  if (entry_ != nullptr) row_ = entry_->row;
}

void RowCursor::next() {
  if (index_ != nullptr) {
    entry_ = index_->after(*entry_);
    settle();
  } else if (++row_ == batch_->ids.size()) {
    row_ = 0;
    batch_ = rows_->batch(++batch_number_);
  }
}

}  // namespace edgemill::query
