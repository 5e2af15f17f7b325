#include "pipeline/draft_keys.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_set>

namespace edgemill::draft {
namespace {

constexpr std::string_view id_words = "id ids uuid guid key pk fk";
constexpr std::string_view code_words = "code no nr num number ref sku";
// Roles that refer to a row of the same table, and roles that refer to someone elsewhere.
constexpr std::string_view own_roles = "parent manager boss supervisor reports mentor referrer spouse";
constexpr std::string_view other_roles = "owner author creator friend member buyer seller assignee by";

struct EndWords {
  std::string_view from;
  std::string_view to;
  bool is_certain;
};

constexpr std::array end_words = {
    EndWords{"src source from origin", "dst dest destination target tgt to", true},
    EndWords{"sender payer caller follower citing", "receiver recipient payee callee followee followed cited",
             true},
    EndWords{"start head subject parent", "end tail object child", false},
    EndWords{"1 a u left", "2 b v right", false},
};

Words without_key_words(const Words& words) { return without(without(words, id_words), code_words); }

double share_in(const std::unordered_set<std::string>& part, const std::unordered_set<std::string>& whole) {
  const auto found =
      std::ranges::count_if(part, [&](const std::string& value) { return whole.contains(value); });
  return part.empty() ? 0 : static_cast<double>(found) / static_cast<double>(part.size());
}

bool ends_with(const Words& words, const Words& ending) {
  return !ending.empty() && ending.size() <= words.size() &&
         std::equal(ending.rbegin(), ending.rend(), words.rbegin());
}

// 0 to 1: as example-directed.e is to example-directed.v, or person_knows_person to person.
double name_likeness(const Sample& table, const VertexIds& ids) {
  const Words own = words_of(table.spec.name);
  const Words label = words_of(ids.label);
  const auto is_shared = [&](const std::string& word) { return std::ranges::find(own, word) != own.end(); };
  return static_cast<double>(std::ranges::count_if(label, is_shared)) / static_cast<double>(label.size() + 1);
}

}  // namespace

bool is_named_like_key(const Column& column) {
  return column.could_be_id && !column.words.empty() && without_key_words({column.words.back()}).empty();
}

std::string named_kind(const Column& column) {
  Words words = without(without(without(without_key_words(column.words), own_roles), other_roles),
                        "node vertex column");
  for (const EndWords& ends : end_words) words = without(without(words, ends.from), ends.to);
  return snake_case(words);
}

const Column* named_id(const Sample& table) {
  const Words label = words_of(label_for(table.spec.name));
  const Column* best = nullptr;
  int best_rank = 0;
  for (const Column& column : table.columns) {
    const Words rest = without_key_words(column.words);
    const bool is_bare = column.words.size() == 1 && has_any(column.words, id_words);
    const bool is_run_together = column.words.size() == 1 && column.words[0] == snake_case(label) + "id";
    const bool is_after_table = is_run_together || (is_named_like_key(column) &&
                                                    (rest == label || rest == words_of(table.spec.name)));
    // A name such as account_number counts only where the values bear it out.
    const bool is_sure = is_bare || is_run_together || has_any(column.words, id_words) || column.is_unique();
    if (!column.could_be_id || !(is_bare || is_after_table) || !is_sure) continue;
    const int rank = 1 + (column.is_unique() ? 2 : 0) + (has_any(column.words, "id") ? 1 : 0);
    if (rank > best_rank) std::tie(best, best_rank) = std::pair(&column, rank);
  }
  return best;
}

std::optional<NamedEnds> named_ends(const Sample& table) {
  for (const EndWords& ends : end_words) {
    for (const Column& from : table.columns) {
      if (!from.could_be_id || !has_any(from.words, ends.from)) continue;
      for (const Column& to : table.columns) {
        if (&to == &from || !to.could_be_id || !has_any(to.words, ends.to)) continue;
        const bool are_keys = is_named_like_key(from) && is_named_like_key(to);
        if (!are_keys && named_kind(from) != named_kind(to)) continue;
        return NamedEnds{{&from, &to}, ends.is_certain && (are_keys || named_kind(from).empty())};
      }
    }
  }
  return std::nullopt;
}

bool looks_like_edge_list(const Sample& table) {
  if (table.columns.size() < 2) return false;
  const Column& first = table.columns[0];
  const Column& second = table.columns[1];
  const Words name = words_of(table.spec.name);
  if (!first.could_be_id || !second.could_be_id || has_any(name, "vertex vertices node nodes")) return false;
  if (has_any(name, "edge edges edgelist links") || !first.is_unique()) return true;
  return second.values.size() > 1 && share_in(second.values, first.values) >= 0.5;
}

double reference_score(const Sample& table, const Column& column, bool is_end, const VertexIds& ids) {
  if (!column.could_be_id || &column == &ids.column) return 0;
  const bool is_key = is_end || is_named_like_key(column);
  const Words kind = words_of(named_kind(column));
  const Words id_kind = without_key_words(ids.column.words);
  const bool names_label = ends_with(kind, words_of(ids.label)) || kind == words_of(ids.table.spec.name) ||
                           snake_case(column.words) == ids.label + "id" ||
                           (is_key && is_named_like_key(ids.column) && ends_with(kind, id_kind));
  const bool is_role =
      kind.empty() && (has_any(column.words, own_roles) || has_any(column.words, other_roles));
  const bool is_own_table = &table == &ids.table;
  if (column.values.empty() || ids.column.values.empty()) return names_label && is_key ? 2 : is_end ? 0.1 : 0;

  // Of ids that were sampled in part, even a perfect reference finds only that part. Where both files are
  // in some order it may find none, and then the values can only be seen to look alike.
  const double found = share_in(column.values, ids.column.values);
  const double overlap = std::min(1.0, found / ids.table.coverage);
  const bool looks_alike = ids.table.coverage < 1 && share_in(column.shapes, ids.column.shapes) >= 0.5;
  bool refers = false;
  if (names_label && is_key) {
    refers = found > 0 || looks_alike;
  } else if (is_end && kind.empty()) {
    refers = overlap >= 0.2 || looks_alike;
  } else if (column.is_integer) {
    // Any small numbers are found among ids that count from 1.
    const bool is_placed = is_own_table == has_any(column.words, own_roles);
    refers = overlap >= 0.8 && (names_label || (is_role && is_placed));
  } else {
    const bool is_more_than_chance = found * static_cast<double>(column.values.size()) > 2.5 || found > 0.99;
    const bool repeats_id = is_own_table && column.cells == ids.column.cells;
    refers = overlap >= 0.6 && (is_more_than_chance || is_key || is_role) && !repeats_id;
  }
  if (!refers) return 0;
  const bool names_exactly = kind == words_of(ids.label);
  return 1 + (names_label ? 2 : 0) + (names_exactly ? 1 : 0) + overlap + name_likeness(table, ids);
}

}  // namespace edgemill::draft
