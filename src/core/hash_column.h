#pragma once

#include <cstdint>
#include <vector>

#include <arrow/type_fwd.h>

namespace edgemill {

// Replaces each row's hash with one of its value in this column, seeded by the hash so far. Graphs store the
// results, so this must never change.
void hash_column(const arrow::Array& column, std::vector<std::uint64_t>& hashes);

}  // namespace edgemill
