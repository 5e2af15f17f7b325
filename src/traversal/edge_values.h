// A numeric property of the edges that a traversal follows.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "store/column.h"
#include "traversal/links.h"

namespace edgemill::traversal {

bool is_number(const arrow::DataType& type);
// A value of such a type, which is not null.
double number_at(const arrow::ArrayData& values, std::int64_t index);
// Likewise for an integer, a date (in days) or a timestamp (in microseconds).
std::int64_t integer_at(const arrow::ArrayData& values, std::int64_t index);

enum class EdgeUse { weight, time };

// Throws UsageError unless each chosen label has the property, in a type that suits.
void check_edge_property(const Schema& schema, const EdgeChoice& choice, const std::string& name,
                         EdgeUse use);

// Reads one edge at a time. The snapshot must outlive it. Use it from one thread at a time.
class EdgeValues {
 public:
  // The property has passed check_edge_property().
  EdgeValues(const store::Snapshot& snapshot, const EdgeChoice& choice, const std::string& name);

  // Throws DataError, naming the edge, unless it is a number from zero up.
  double weight(EdgeNumber edge);
  // The same for several, whose cache misses then overlap. The result is valid until the next call.
  std::span<const double> weights(std::span<const EdgeNumber> edges);
  // Dates and timestamps count in microseconds.
  std::optional<std::int64_t> time(EdgeNumber edge);

  const std::vector<const store::Part*>& parts() const { return parts_; }

 private:
  const store::Snapshot& snapshot_;
  std::string name_;
  std::vector<const store::Part*> parts_;
  store::Column column_;
  std::vector<store::Column::Cell> cells_;
  std::vector<double> weights_;
};

// Every edge's weight, for work on a whole graph. A table of pages points into the mapped column; only the
// pages that are not stored as one run of float64 are copied.
class Weights {
 public:
  // Throws as EdgeValues::weight does, if any edge's weight is wrong.
  Weights(const store::Snapshot& snapshot, const EdgeChoice& choice, const std::string& name);

  // Maps and checksums what the constructor reads.
  static void open(const store::Snapshot& snapshot, const EdgeChoice& choice, const std::string& name);

  const double& operator[](EdgeNumber edge) const { return pages_[edge / page_size][edge % page_size]; }

  // A little under the weight, from a byte for each edge, which is far likelier to be in the cache.
  double at_least(EdgeNumber edge) const { return floors_[codes_[edge]]; }
  const void* place_of_least(EdgeNumber edge) const { return &codes_[edge]; }

 private:
  static constexpr std::size_t page_size = 512;

  void add_part(const store::Part& part, int column);
  void add_run(EdgeNumber first, const arrow::ArrayData& values);
  double* own_page(std::size_t page);
  void choose_floors();
  bool encode_page(std::size_t page);

  std::vector<const double*> pages_;
  std::vector<double*> own_pages_;
  LargeVector<double> copies_;
  std::size_t copied_ = 0;
  // A code is a weight's top 16 bits, less those of the lowest floor: 16 steps to each doubling.
  LargeVector<std::uint8_t> codes_;
  int lowest_floor_ = 0;
  std::array<double, 256> floors_{};
};

}  // namespace edgemill::traversal
