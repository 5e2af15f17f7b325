// Seeded jobs and their input, as files for edgemill and as values for the model.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipeline/model.h"
#include "support/dice.h"
#include "support/scratch_folder.h"

namespace edgemill::test {

class RandomJob {
 public:
  std::map<std::string, IdKind> id_kinds;
  std::vector<ModelMapping> mappings;

  explicit RandomJob(Dice& dice) : dice_(dice), ids_(dice.pick({6, 40, 700})) {
    const int labels = dice.between(1, 3);
    for (int n = 0; n < labels; ++n)
      id_kinds[vertex_label(n)] = dice.pick({IdKind::text, IdKind::integer, IdKind::pair});
    for (int n = dice.below(4); n > 0; --n) {
      const std::string label = vertex_label(dice.below(labels));
      add_mapping(label, {label});
    }
    const std::array keys = {pick_key(), pick_key()};
    for (int n = dice.between(1, 3); n > 0; --n) {
      const int label = dice.below(keys.size());
      ModelMapping& mapping = add_mapping(
          fmt::format("e{}", label), {vertex_label(dice.below(labels)), vertex_label(dice.below(labels))});
      mapping.key = keys[label];
      if (dice.percent(50)) mapping.creates_ends = dice.percent(50);
    }
  }

  // Each mapping reads the folder of its own name.
  std::string yaml() const {
    std::string sources;
    std::array<std::string, 2> lists;
    for (const ModelMapping& mapping : mappings) {
      sources += fmt::format("  {0}: {0}\n", mapping.name);
      lists[mapping.is_edges() ? 1 : 0] += fmt::format("{{{}}},\n  ", yaml_of(mapping));
    }
    return fmt::format("into: g\nmax_rejects: 100%\nsources:\n{}vertices: [{}]\nedges: [{}]\n", sources,
                       lists[0], lists[1]);
  }

  ModelRow make_row(const ModelMapping& mapping) {
    ModelRow row;
    for (const std::string& label : mapping.end_labels) row.ends.push_back(make_id(id_kinds.at(label)));
    row.key = dice_.percent(2) ? "" : std::to_string(dice_.below(3));
    row.values["n"] = dice_.percent(3)    ? "bad"
                      : dice_.percent(10) ? ""
                                          : std::to_string(dice_.between(-50, 50));
    row.values["s"] = dice_.pick<const char*>({"", "plain", "a,b", "say \"hi\"", "two\nlines", "杭州"});
    return row;
  }

  std::vector<ModelRow> make_rows(const ModelMapping& mapping) {
    std::vector<ModelRow> rows(dice_.between(1, dice_.pick({8, 60, 900})));
    for (ModelRow& row : rows) row = make_row(mapping);
    return rows;
  }

  // Writes the rows as CSV or JSON Lines, by the name's end, and gives each its place.
  static void write(const ScratchFolder& folder, const std::string& name, std::vector<ModelRow>& rows) {
    const bool is_csv = name.ends_with(".csv");
    std::string text = is_csv ? "a,a2,b,b2,k,n,s\n" : "";
    int line = is_csv ? 2 : 1;
    for (ModelRow& row : rows) {
      row.file = std::filesystem::path(name).filename();
      row.line = line;
      const std::string record = is_csv ? as_csv(row) : as_json(row);
      line += static_cast<int>(std::ranges::count(record, '\n'));
      text += record;
    }
    folder.write(name, text);
  }

 private:
  static std::string vertex_label(int number) { return fmt::format("v{}", number); }

  std::optional<bool> pick_key() { return dice_.pick<std::optional<bool>>({std::nullopt, false, true}); }

  ModelMapping& add_mapping(const std::string& label, std::vector<std::string> end_labels) {
    return mappings.emplace_back(ModelMapping{
        .name = fmt::format("m{}", mappings.size()),
        .label = label,
        .end_labels = std::move(end_labels),
        .properties = dice_.pick<Cells>({{}, {"n"}, {"s"}, {"n", "s"}, {"s", "n"}}),
        .optional = dice_.percent(40),
    });
  }

  Cells make_id(IdKind kind) {
    const int n = dice_.skewed(ids_);
    const std::string number = dice_.percent(2)   ? ""
                               : dice_.percent(1) ? "bad"
                               : dice_.percent(10)
                                   ? fmt::format("00{}", n)
                                   : std::to_string(n % 5 == 4 ? (std::int64_t{1} << 60) + n : n);
    if (kind != IdKind::pair) return {number};
    return {dice_.pick<const char*>({"x", "xy"}), number};
  }

  std::string yaml_of_end(const std::string& label, char column) const {
    const IdKind kind = id_kinds.at(label);
    return kind == IdKind::pair
               ? fmt::format("label: {0}, id: [{1}, {1}2], id_type: [string, int64]", label, column)
               : fmt::format("label: {}, id: {}, id_type: {}", label, column,
                             kind == IdKind::text ? "string" : "int64");
  }

  std::string yaml_of(const ModelMapping& mapping) const {
    Cells properties;
    for (const std::string& name : mapping.properties)
      properties.push_back(name == "n" ? "n: int32" : "s: string");
    std::string text = fmt::format("name: {0}, source: {0}, optional: {1}, properties: {{{2}}}, ",
                                   mapping.name, mapping.optional, fmt::join(properties, ", "));
    if (!mapping.is_edges()) return text + yaml_of_end(mapping.label, 'a');
    text += fmt::format("label: {}, from: {{{}}}, to: {{{}}}", mapping.label,
                        yaml_of_end(mapping.end_labels[0], 'a'), yaml_of_end(mapping.end_labels[1], 'b'));
    if (mapping.key) text += *mapping.key ? ", key: [k]" : ", key: []";
    if (mapping.creates_ends)
      text += *mapping.creates_ends ? ", missing_vertex: create" : ", missing_vertex: reject";
    return text;
  }

  // Unused id cells hold 0, so that no row is empty.
  static Cells cells_of(const ModelRow& row) {
    Cells cells;
    for (const Cells& id : row.ends) {
      cells.insert(cells.end(), id.begin(), id.end());
      if (id.size() == 1) cells.emplace_back("0");
    }
    cells.resize(4, "0");
    cells.insert(cells.end(), {row.key, row.values.at("n"), row.values.at("s")});
    return cells;
  }

  static std::string as_csv(const ModelRow& row) {
    Cells cells = cells_of(row);
    if (std::string& text = cells.back(); text.find_first_of(",\"\n") != std::string::npos) {
      std::string quoted = "\"";
      for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
      text = quoted + '"';
    }
    return fmt::format("{}\n", fmt::join(cells, ","));
  }

  static std::string as_json(const ModelRow& row) {
    static const Cells names = {"a", "a2", "b", "b2", "k", "n", "s"};
    const Cells cells = cells_of(row);
    std::string text = "{";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      text += fmt::format("{}\"{}\":", i == 0 ? "" : ",", names[i]);
      cells[i].empty() ? void(text += "null") : append_json_string(text, cells[i]);
    }
    return text + "}\n";
  }

  Dice& dice_;
  int ids_;
};

}  // namespace edgemill::test
