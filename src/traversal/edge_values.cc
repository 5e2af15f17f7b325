#include "traversal/edge_values.h"

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/names.h"
#include "core/threads.h"
#include "store/row_segment.h"

namespace edgemill::traversal {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

bool is_weight(double value) { return value >= 0 && value <= std::numeric_limits<double>::max(); }

// These rise with the weight, and are higher still for negative numbers, infinity and NaN.
int top_bits(double value) { return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 48); }

bool suits(const arrow::DataType& type, EdgeUse use) {
  if (use == EdgeUse::weight) return is_number(type);
  return arrow::is_integer(type.id()) || arrow::is_temporal(type.id());
}

std::vector<const store::Part*> row_parts(const store::Snapshot& snapshot, const EdgeChoice& choice) {
  auto parts = snapshot.parts(store::PartKind::edge_rows);
  std::erase_if(parts, [&](const store::Part* part) { return !choice.has(part->info().label); });
  return parts;
}

std::optional<int> column_index(const store::Part& part, const std::string& name) {
  const auto& columns = part.info().columns;
  const auto found = std::ranges::find(columns, name);
  return found == columns.end() ? std::nullopt : std::optional<int>(found - columns.begin());
}

double value_or_missing(const arrow::ArrayData& values, std::int64_t index) {
  return values.IsNull(index) ? missing : number_at(values, index);
}

}  // namespace

bool is_number(const arrow::DataType& type) {
  return arrow::is_numeric(type.id()) || arrow::is_decimal(type.id());
}

double number_at(const arrow::ArrayData& values, std::int64_t index) {
  switch (values.type->id()) {
    case arrow::Type::DOUBLE: return values.GetValues<double>(1)[index];
    case arrow::Type::FLOAT: return values.GetValues<float>(1)[index];
    case arrow::Type::DECIMAL128:
      return arrow::Decimal128(values.GetValues<std::uint8_t>(1, 16 * (values.offset + index)))
          .ToDouble(static_cast<const arrow::DecimalType&>(*values.type).scale());
    default: return static_cast<double>(integer_at(values, index));
  }
}

std::int64_t integer_at(const arrow::ArrayData& values, std::int64_t index) {
  const bool is_narrow = values.type->id() == arrow::Type::INT32 || values.type->id() == arrow::Type::DATE32;
  return is_narrow ? values.GetValues<std::int32_t>(1)[index] : values.GetValues<std::int64_t>(1)[index];
}

void check_edge_property(const Schema& schema, const EdgeChoice& choice, const std::string& name,
                         EdgeUse use) {
  const char* const wanted = use == EdgeUse::weight ? "numbers" : "timestamps, dates or integers";
  for (const EdgeLabel& label : schema.edges) {
    if (!choice.has(label.name)) continue;
    const Property* property = find_named(label.properties, name);
    if (property != nullptr && suits(*property->type, use)) continue;
    auto suitable = label.properties;
    std::erase_if(suitable, [&](const Property& other) { return !suits(*other.type, use); });
    const bool others_have_it = std::ranges::any_of(schema.edges, [&](const EdgeLabel& other) {
      return &other != &label && find_named(other.properties, name) != nullptr;
    });
    throw UsageError(
        Problem{.what = property == nullptr
                            ? fmt::format("{} edges have no property {}", quote(label.name), quote(name))
                            : fmt::format("{} of {} edges is a {}, and {} are needed", quote(name),
                                          quote(label.name), type_name(*property->type), wanted),
                .fix = others_have_it     ? "choose the labels that have it with --edges"
                       : suitable.empty() ? fmt::format("load a property that holds {}", wanted)
                                          : suggest(name, names_of(suitable), "properties that suit")});
  }
}

EdgeValues::EdgeValues(const store::Snapshot& snapshot, const EdgeChoice& choice, const std::string& name)
    : snapshot_(snapshot), name_(name), parts_(row_parts(snapshot, choice)), column_(parts_, name) {}

double EdgeValues::weight(EdgeNumber edge) {
  const store::Column::Cell cell = column_.find(edge);
  const double value = cell.is_null() ? missing : number_at(**cell.array, cell.index);
  if (is_weight(value)) return value;
  const auto end = [&](const char* column) {
    return quote(store::VertexIds(snapshot_).name(store::Column(parts_, column).find(edge).vertex()));
  };
  throw DataError(Problem{
      .what = fmt::format("the edge from {} to {} has {} for {}, and a weight is a number from zero up",
                          end(store::from_column), end(store::to_column),
                          cell.is_null() ? "no value" : fmt::to_string(value), quote(name_)),
      .fix = "correct the edge, or choose another property or other edges"});
}

std::span<const double> EdgeValues::weights(std::span<const EdgeNumber> edges) {
  cells_.resize(edges.size());
  weights_.resize(edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const store::Column::Cell cell = cells_[i] = column_.find(edges[i]);
    if (cell.array == nullptr) continue;
    const arrow::ArrayData& values = **cell.array;
    __builtin_prefetch(values.buffers[1]->data() + cell.index * values.type->byte_width());
  }
  for (std::size_t i = 0; i < edges.size(); ++i) {
    weights_[i] = cells_[i].array != nullptr ? value_or_missing(**cells_[i].array, cells_[i].index) : missing;
    if (!is_weight(weights_[i])) weight(edges[i]);
  }
  return weights_;
}

std::optional<std::int64_t> EdgeValues::time(EdgeNumber edge) {
  constexpr std::int64_t day = 86'400'000'000;
  const store::Column::Cell cell = column_.find(edge);
  if (cell.is_null()) return std::nullopt;
  return integer_at(**cell.array, cell.index) * ((*cell.array)->type->id() == arrow::Type::DATE32 ? day : 1);
}

void Weights::open(const store::Snapshot& snapshot, const EdgeChoice& choice, const std::string& name) {
  for (const store::Part* part : row_parts(snapshot, choice)) {
    const auto column = column_index(*part, name);
    if (!column) continue;
    const store::RowSegment& rows = part->rows();
    tbb::parallel_for(std::size_t{0}, rows.batches(),
                      [&](std::size_t batch) { rows.column(batch, *column); });
  }
}

// Memory that is never written costs nothing, so there is room to copy every page.
Weights::Weights(const store::Snapshot& snapshot, const EdgeChoice& choice, const std::string& name)
    : pages_(snapshot.manifest().next_edge / page_size + 1),
      own_pages_(pages_.size()),
      copies_(pages_.size() * page_size),
      codes_(pages_.size() * page_size) {
  EdgeValues single(snapshot, choice, name);
  Bitmap chosen(snapshot.manifest().next_edge);
  for (const store::Part* part : single.parts()) {
    store::add_members(chosen, *part);
    if (const auto column = column_index(*part, name)) add_part(*part, *column);
  }
  chosen.remove_all(snapshot.deleted_edges());

  choose_floors();
  std::vector<std::uint8_t> doubtful(pages_.size());
  parallel_ranges(pages_.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t page = begin; page < end; ++page)
      doubtful[page] = pages_[page] != nullptr && encode_page(page) ? 0 : 1;
  });
  for (EdgeNumber edge = chosen.next(0); edge < chosen.size();) {
    const std::size_t page = edge / page_size;
    if (doubtful[page] != 0 && (pages_[page] == nullptr || !is_weight((*this)[edge]))) single.weight(edge);
    edge = chosen.next(doubtful[page] != 0 ? edge + 1 : (page + 1) * page_size);
  }
  // A deleted edge's weight may be read, though never used.
  for (std::size_t page = 0; page < pages_.size(); ++page) {
    if (pages_[page] == nullptr) pages_[page] = copies_.data();
  }
}

// The floors span 16 doublings, up to a little above the weights that are common.
void Weights::choose_floors() {
  std::vector<int> sampled = {0};
  for (std::size_t page = 0; page < pages_.size(); page += pages_.size() / 256 + 1) {
    if (pages_[page] != nullptr && is_weight(*pages_[page]))
      sampled.push_back(top_bits(std::abs(*pages_[page])));
  }
  const auto high = sampled.begin() + std::ssize(sampled) * 3 / 4;
  std::ranges::nth_element(sampled, high);
  lowest_floor_ = std::clamp(*high - 12 * 16, 0, top_bits(std::numeric_limits<double>::max()) - 255);
  for (std::uint64_t code = 1; code < floors_.size(); ++code)
    floors_[code] = std::bit_cast<double>((lowest_floor_ + code) << 48);
}

// Says whether all of them are weights for certain.
bool Weights::encode_page(std::size_t page) {
  const double* __restrict const values = pages_[page];
  std::uint8_t* __restrict const codes = &codes_[page * page_size];
  const int lowest = lowest_floor_;
  int highest = 0;
  for (std::size_t i = 0; i < page_size; ++i) {
    const int top = top_bits(values[i]);
    highest = std::max(highest, top);
    // Without its sign, since -0 is a weight.
    codes[i] = static_cast<std::uint8_t>(std::min(std::max((top & 0x7FFF) - lowest, 0), 255));
  }
  return highest <= top_bits(std::numeric_limits<double>::max());
}

void Weights::add_part(const store::Part& part, int column) {
  const store::RowSegment& rows = part.rows();
  const store::Members members = part.members();
  const auto row_numbers = part.row_numbers();
  if (members.listed == nullptr && row_numbers.empty()) {
    for (std::size_t batch = 0; batch < rows.batches(); ++batch) {
      add_run(members.first + rows.first_row(batch), *rows.column(batch, column));
    }
    return;
  }
  store::Column values({&part}, part.info().columns[column]);
  for (std::uint64_t i = 0; i < members.count; ++i) {
    const store::Column::Cell cell = values.find(members[i]);
    own_page(members[i] / page_size)[members[i] % page_size] = value_or_missing(**cell.array, cell.index);
  }
}

void Weights::add_run(EdgeNumber first, const arrow::ArrayData& values) {
  const bool is_plain = values.type->id() == arrow::Type::DOUBLE && values.GetNullCount() == 0;
  for (std::int64_t row = 0; row < values.length;) {
    const std::size_t page = (first + row) / page_size;
    const std::size_t start = (first + row) % page_size;
    const std::int64_t count = std::min<std::int64_t>(page_size - start, values.length - row);
    if (is_plain && count == page_size && own_pages_[page] == nullptr) {
      pages_[page] = values.GetValues<double>(1) + row;
    } else if (double* const copy = own_page(page) + start; is_plain) {
      std::copy_n(values.GetValues<double>(1) + row, count, copy);
    } else {
      for (std::int64_t i = 0; i < count; ++i) copy[i] = value_or_missing(values, row + i);
    }
    row += count;
  }
}

double* Weights::own_page(std::size_t page) {
  if (own_pages_[page] != nullptr) return own_pages_[page];
  double* const copy = &copies_[page_size * copied_++];
  pages_[page] != nullptr ? std::copy_n(pages_[page], page_size, copy)
                          : std::fill_n(copy, page_size, missing);
  pages_[page] = own_pages_[page] = copy;
  return copy;
}

}  // namespace edgemill::traversal
