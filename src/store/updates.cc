#include "store/updates.h"

#include <unordered_set>

#include <arrow/api.h>

#include "core/arrow_status.h"
#include "core/json_text.h"

namespace edgemill::store {
namespace {

using Cell = Column::Cell;

template <class T>
T value_of(Cell cell) {
  const arrow::ArrayData& data = **cell.array;
  if constexpr (std::is_same_v<T, arrow::Decimal128>) {
    return T(data.GetValues<std::uint8_t>(1, (data.offset + cell.index) * 16));
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    const std::int32_t* offsets = data.GetValues<std::int32_t>(1) + cell.index;
    return {data.GetValues<char>(2, offsets[0]), static_cast<std::size_t>(offsets[1] - offsets[0])};
  } else if constexpr (std::is_same_v<T, bool>) {
    return arrow::bit_util::GetBit(data.buffers[1]->data(), data.offset + cell.index);
  } else {
    return data.GetValues<T>(1)[cell.index];
  }
}

// Calls visit(T()) with the C++ type of an ordered type's values.
template <class Visit>
auto with_value_type(const arrow::DataType& type, Visit visit) {
  switch (type.id()) {
    // NOLINTBEGIN(bugprone-branch-clone): the types differ
    case arrow::Type::BOOL: return visit(bool());
    case arrow::Type::INT32:
    case arrow::Type::DATE32: return visit(std::int32_t());
    case arrow::Type::FLOAT: return visit(float());
    case arrow::Type::DOUBLE: return visit(double());
    case arrow::Type::DECIMAL128: return visit(arrow::Decimal128());
    case arrow::Type::STRING: return visit(std::string_view());
    default:
      return visit(std::int64_t());
      // NOLINTEND(bugprone-branch-clone)
  }
}

// An item of a list, and its text, by which items are compared.
struct Item {
  const arrow::ArrayData* items;
  std::int64_t index;
  std::string text;
};

std::vector<Item> items_of(Cell cell) {
  const arrow::ListArray lists(*cell.array);
  std::vector<Item> items;
  for (std::int64_t i = lists.value_offset(cell.index); i < lists.value_offset(cell.index + 1); ++i) {
    append_json(items.emplace_back((*cell.array)->child_data[0].get(), i).text, *lists.values(), i);
  }
  return items;
}

}  // namespace

bool suits(Update strategy, const arrow::DataType& type) {
  const bool is_number = arrow::is_numeric(type.id()) || arrow::is_decimal(type.id());
  switch (strategy) {
    case Update::last:
    case Update::first:
    case Update::coalesce: return true;
    case Update::sum: return is_number;
    case Update::min:
    case Update::max:
      return is_number || arrow::is_temporal(type.id()) || type.id() == arrow::Type::STRING ||
             type.id() == arrow::Type::BOOL;
    default: return type.id() == arrow::Type::LIST;
  }
}

ValueFolder::ValueFolder(const Property& property, Update strategy)
    : strategy_(strategy), type_(property.type), builder_(require(arrow::MakeBuilder(type_))) {}

bool ValueFolder::add(std::span<const Cell> values) {
  values_.clear();
  std::ranges::remove_copy_if(values, std::back_inserter(values_), &Cell::is_null);
  const auto append = [&](Cell cell) { require(builder_->AppendArraySlice(**cell.array, cell.index, 1)); };
  if (values_.empty()) {
    require(builder_->AppendNull());
  } else if (strategy_ == Update::sum) {
    return add_sum();
  } else if (strategy_ == Update::min || strategy_ == Update::max) {
    append(with_value_type(*type_, [&]<class T>(T) {
      return strategy_ == Update::min ? std::ranges::min(values_, std::less(), value_of<T>)
                                      : std::ranges::max(values_, std::less(), value_of<T>);
    }));
  } else if (strategy_ == Update::first || strategy_ == Update::coalesce) {
    append(strategy_ == Update::first ? values_.front() : values_.back());
  } else {
    add_collection();
  }
  return true;
}

bool ValueFolder::add_sum() {
  return with_value_type(*type_, [&]<class T>(T sum) {
    if constexpr (std::is_same_v<T, arrow::Decimal128>) {
      const std::int32_t precision = static_cast<const arrow::DecimalType&>(*type_).precision();
      for (const Cell cell : values_) {
        sum += value_of<T>(cell);
        if (!sum.FitsInPrecision(precision)) return false;
      }
      require(static_cast<arrow::Decimal128Builder&>(*builder_).Append(sum));
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      for (const Cell cell : values_) {
        if constexpr (std::is_floating_point_v<T>) {
          sum += value_of<T>(cell);
        } else if (__builtin_add_overflow(sum, value_of<T>(cell), &sum)) {
          return false;
        }
      }
      require(static_cast<typename arrow::CTypeTraits<T>::BuilderType&>(*builder_).Append(sum));
    }
    return true;
  });
}

void ValueFolder::add_collection() {
  std::vector<Item> result = items_of(values_[0]);
  for (const Cell cell : std::span(values_).subspan(1)) {
    std::vector<Item> items = items_of(cell);
    if (strategy_ == Update::append || strategy_ == Update::set_union) {
      std::ranges::move(items, std::back_inserter(result));
      continue;
    }
    std::unordered_set<std::string_view> named;
    for (const Item& item : items) named.insert(item.text);
    std::erase_if(result, [&](const Item& item) {
      return named.contains(item.text) == (strategy_ == Update::eliminate);
    });
  }
  auto& lists = static_cast<arrow::ListBuilder&>(*builder_);
  require(lists.Append());
  const bool drops_repeats = strategy_ == Update::set_union || is_set(*type_);
  std::unordered_set<std::string_view> seen;
  for (const Item& item : result) {
    if (!drops_repeats || seen.insert(item.text).second)
      require(lists.value_builder()->AppendArraySlice(*item.items, item.index, 1));
  }
}

std::shared_ptr<arrow::Array> ValueFolder::finish() { return require(builder_->Finish()); }

}  // namespace edgemill::store
