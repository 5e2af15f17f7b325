// The evidence that a column is an id, or refers to one.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "pipeline/draft_sample.h"

namespace edgemill::draft {

using ColumnPair = std::pair<const Column*, const Column*>;

// Such as city_id or sku.
bool is_named_like_key(const Column& column);

// What a key's name says it refers to: account, for from_account_id. Empty for src, or for a role such as
// owner.
std::string named_kind(const Column& column);

// The column called id, or after the table, as account_id is in accounts.
const Column* named_id(const Sample& table);

struct NamedEnds {
  ColumnPair columns;
  bool is_certain = false;  // src and dst are always ends, but start and end may be any range
};
std::optional<NamedEnds> named_ends(const Sample& table);

// Whether a table with no header is an edge list, and not vertices with their id first.
bool looks_like_edge_list(const Sample& table);

struct VertexIds {
  const Sample& table;
  const Column& column;
  const std::string& label;
};

// How strongly a column of `table` seems to hold these ids; 0 if it does not. `is_end`: it is already known
// to refer to some vertex.
double reference_score(const Sample& table, const Column& column, bool is_end, const VertexIds& ids);

}  // namespace edgemill::draft
