// The surest vertex tables are settled first, since what the other tables are depends on whether their
// columns refer to those.
#include "pipeline/draft_graph.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/names.h"
#include "pipeline/draft_keys.h"

namespace edgemill::draft {
namespace {

using Columns = std::vector<const Column*>;

void name_columns(Sample& table) {
  const Words names = looks_like_edge_list(table) ? Words{"src", "dst"} : Words{"id"};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    if (i < names.size()) column.words = {column.name = names[i]};
    table.spec.header.push_back(column.name);
  }
  table.notes.push_back(
      fmt::format("{} seems to have no header row, so its columns are named in header: [...]",
                  printable(table.spec.paths.front())));
}

Columns columns_where(const Sample& table, const auto& test) {
  Columns columns;
  for (const Column& column : table.columns) {
    if (test(column)) columns.push_back(&column);
  }
  return columns;
}

Columns other_columns(const Sample& table, const Columns& used) {
  return columns_where(table, [&](const Column& column) { return std::ranges::count(used, &column) == 0; });
}

// A key by name, or else the first column, if no value repeats.
const Column* unique_id(const Sample& table) {
  for (const Column* column : columns_where(table, &is_named_like_key)) {
    if (column->is_unique() && (column == table.columns.data() || !table.columns[0].is_unique()))
      return column;
  }
  return table.columns[0].is_unique() ? table.columns.data() : nullptr;
}

// For a table with no evident id: any unique column, a unique pair, or else the first column.
Columns last_resort_id(const Sample& table) {
  const Columns candidates = columns_where(table, [](const Column& column) { return column.could_be_id; });
  if (const auto unique = std::ranges::find_if(candidates, &Column::is_unique); unique != candidates.end())
    return {*unique};
  if (candidates.size() < 2) return {candidates.empty() ? table.columns.data() : candidates[0]};
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (std::size_t row = 0; row < table.rows; ++row)
    pairs.emplace(candidates[0]->cells[row], candidates[1]->cells[row]);
  return pairs.size() == table.rows ? Columns{candidates[0], candidates[1]} : Columns{candidates[0]};
}

class GraphDrafter {
 public:
  DraftGraph draft(const std::vector<Sample>& samples) {
    std::vector<const Sample*> open;
    for (const Sample& table : samples) {
      const Column* id = named_id(table);
      if (id != nullptr && !named_ends(table)) {
        add_vertices(table, {id}, "by its name");
      } else {
        open.push_back(&table);
      }
    }
    // Of two tables that share their values, the one with more of them defines the vertices.
    std::ranges::stable_sort(open, std::greater(), [](const Sample* table) {
      return std::pair(!named_ends(*table), table->columns[0].values.size());
    });
    std::erase_if(open, [&](const Sample* table) { return add_if_vertices(*table); });
    std::erase_if(open, [&](const Sample* table) { return add_unless_edges(*table); });
    std::ranges::sort(open);
    for (const Sample* table : open) add_edges(*table, *find_ends(*table));
    for (DraftMapping& vertices : graph_.vertices) add_foreign_keys(vertices);
    std::ranges::sort(graph_.vertices, {}, &DraftMapping::sample);
    return std::move(graph_);
  }

 private:
  struct Target {
    std::string label;
    std::string rival;  // another label that fits as well
  };

  std::optional<Target> find_target(const Sample& table, const Column& column, bool is_end) const {
    constexpr double tie = 0.05;
    std::vector<std::pair<double, std::string>> scores;
    for (const DraftMapping& vertices : graph_.vertices) {
      const Columns& id = vertices.references[0].id;
      if (id.size() > 1) continue;
      const double score = reference_score(table, column, is_end, {*vertices.sample, *id[0], vertices.label});
      if (score > 0) scores.emplace_back(score, vertices.label);
    }
    if (scores.empty()) return std::nullopt;
    std::ranges::stable_sort(scores, std::greater(), [](const auto& score) { return score.first; });
    const bool is_tied = scores.size() > 1 && scores[0].first - scores[1].first < tie;
    return Target{scores[0].second, is_tied ? scores[1].second : ""};
  }

  bool refers(const Sample& table, const ColumnPair& ends) const {
    return find_target(table, *ends.first, true) && find_target(table, *ends.second, true);
  }

  std::optional<ColumnPair> find_ends(const Sample& table) const {
    const bool has_id = named_id(table) != nullptr;
    if (const auto ends = named_ends(table)) {
      const bool is_bare = named_kind(*ends->columns.first).empty();
      const bool leads = ends->columns.first == table.columns.data();
      const bool is_range =
          !ends->is_certain && ends->columns.first->is_integer && !is_named_like_key(*ends->columns.first);
      if (ends->is_certain || (leads && !has_id)) return ends->columns;
      if (!(is_range && is_bare && has_id) && refers(table, ends->columns)) return ends->columns;
    }
    if (has_id) return std::nullopt;
    Columns keys =
        columns_where(table, [&](const Column& column) { return find_target(table, column, false); });
    // A table that starts with a key of its own is vertices, whatever else it refers to.
    const Column& first = table.columns[0];
    if (first.is_unique() && (keys.empty() || keys[0] != &first)) return std::nullopt;
    if (keys.size() < 2) {
      keys = columns_where(table, [&](const Column& column) {
        return std::ranges::count(keys, &column) > 0 || (column.could_be_id && has_any(column.words, "id"));
      });
    }
    if (keys.size() >= 2) return ColumnPair(keys[0], keys[1]);
    const bool is_pairs = table.columns.size() == 2 && !first.is_unique() && looks_like_edge_list(table);
    return is_pairs ? std::optional(ColumnPair(&first, &table.columns[1])) : std::nullopt;
  }

  bool add_if_vertices(const Sample& table) {
    const Column* id = unique_id(table);
    if (named_id(table) != nullptr || id == nullptr || find_ends(table)) return false;
    add_vertices(table, {id}, "since no sampled value repeats");
    return true;
  }

  bool add_unless_edges(const Sample& table) {
    if (find_ends(table)) return false;
    if (const Column* id = named_id(table)) {
      add_vertices(table, {id}, "by its name");
    } else {
      add_vertices(table, last_resort_id(table), "for want of a better one")
          .doubts.push_back(
              fmt::format("{} has no evident id or endpoints; check the id chosen for it", table.spec.name));
    }
    return true;
  }

  DraftMapping& add_vertices(const Sample& table, const Columns& id, std::string_view why) {
    const std::string label = claim_name(label_for(table.spec.name), labels_);
    DraftMapping mapping{.sample = &table,
                         .label = label,
                         .references = {{label, id}},
                         .properties = other_columns(table, id),
                         .reason = fmt::format("One vertex for each id. The id was chosen {}.", why)};
    if (id.size() == 1 && id[0]->values.size() < id[0]->filled) {
      mapping.doubts.push_back(
          fmt::format("{} repeats in {}; the last row with an id wins", quote(id[0]->name), table.spec.name));
    }
    return graph_.vertices.emplace_back(std::move(mapping));
  }

  static void doubt_rival(DraftMapping& mapping, const Column& column, const Target& target) {
    if (target.rival.empty()) return;
    mapping.doubts.push_back(fmt::format("{} in {} is taken to refer to {}, but fits {} as well",
                                         quote(column.name), mapping.sample->spec.name, target.label,
                                         target.rival));
  }

  // The label of vertices that no table lists.
  std::string implied_label(const Column& column) const {
    const std::string kind = named_kind(column);
    std::vector<std::string> listed;
    listed.reserve(graph_.vertices.size());
    for (const DraftMapping& vertices : graph_.vertices) listed.push_back(vertices.label);
    return claim_name(kind.empty() ? "node" : kind, listed);
  }

  void add_edges(const Sample& table, const ColumnPair& ends) {
    DraftMapping mapping{
        .sample = &table,
        .label = claim_name(label_for(table.spec.name), labels_),
        .properties = other_columns(table, {ends.first, ends.second}),
        .reason = "One edge for each row. To keep only the last of repeated edges, add key: [COLUMN]."};
    const std::optional<Target> from = find_target(table, *ends.first, true);
    const std::optional<Target> to = find_target(table, *ends.second, true);
    // Ends that are named alike, as src and dst are, share what is known about either.
    const bool are_alike =
        named_kind(*ends.first) == named_kind(*ends.second) && ends.first->shapes == ends.second->shapes;
    const auto add_end = [&](const Column& column, const std::optional<Target>& own,
                             const std::optional<Target>& other) {
      const std::optional<Target> target = own || !are_alike ? own : other;
      mapping.references.push_back({target ? target->label : implied_label(column), {&column}});
      if (target) return doubt_rival(mapping, column, *target);
      if (graph_.vertices.empty()) return;
      mapping.doubts.push_back(
          fmt::format("{} in {} matches no id in the other files, so its values become {} vertices",
                      quote(column.name), table.spec.name, mapping.references.back().label));
    };
    add_end(*ends.first, from, to);
    add_end(*ends.second, to, from);
    graph_.edges.push_back(std::move(mapping));
  }

  void add_foreign_keys(DraftMapping& vertices) {
    const Sample& table = *vertices.sample;
    for (const Column& column : table.columns) {
      const auto target = find_target(table, column, false);
      const bool is_own_id = std::ranges::count(vertices.references[0].id, &column) > 0;
      // Two tables that are both keyed by a plain id have nothing to do with each other for that.
      if (!target || (is_own_id && (named_kind(column).empty() || &column == named_id(table)))) continue;
      const std::string role = snake_case(without(column.words, "id fk"));
      DraftMapping mapping{
          .sample = &table,
          .label = claim_name(vertices.label + '_' + (role.empty() ? target->label : role), labels_),
          .references = {vertices.references[0], {target->label, {&column}}},
          .is_foreign_key = true,
          .reason = fmt::format("{} refers to {}. A row where it is null gives no edge.", quote(column.name),
                                target->label)};
      doubt_rival(mapping, column, *target);
      std::erase(vertices.properties, &column);
      graph_.edges.push_back(std::move(mapping));
    }
  }

  DraftGraph graph_;
  std::vector<std::string> labels_;
};

}  // namespace

DraftGraph draft_graph(std::vector<Sample>& samples) {
  for (Sample& table : samples) {
    if (table.has_no_header) name_columns(table);
  }
  return GraphDrafter().draft(samples);
}

}  // namespace edgemill::draft
