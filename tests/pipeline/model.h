// What a load means, written as plainly as possible: rows of text go into maps, one at a time.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "edgemill/load.h"
#include "support/graph_text.h"

namespace edgemill::test {

enum class IdKind { text, integer, pair };

// The id's cells are empty for a null, and "bad" is no integer.
struct ModelRow {
  std::string file;
  int line = 0;
  std::vector<Cells> ends;
  std::string key;
  std::map<std::string, std::string> values;  // "n" is an int32 and "s" a string
};

struct ModelMapping {
  std::string name;
  std::string label;
  std::vector<std::string> end_labels;
  std::vector<std::string> properties;
  std::optional<bool> key;  // unset: none; false: the pair alone; true: the pair and a column
  bool optional = false;
  std::optional<bool> creates_ends;

  bool is_edges() const { return end_labels.size() == 2; }
};

class Model {
 public:
  std::map<std::string, IdKind> id_kinds;
  Counts counts;
  Lines rejects;  // mapping|file|line

  void declare(const ModelMapping& mapping) {
    for (const std::string& label : mapping.end_labels) made_by_edges_.try_emplace(label, mapping.is_edges());
    Cells& names = property_names_[mapping.label];
    for (const std::string& name : mapping.properties) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }

  void load(const ModelMapping& mapping, const std::vector<ModelRow>& rows) {
    std::set<Cells> created;
    std::set<Cells> updated;
    for (const ModelRow& row : rows) {
      if (!admit(mapping, row)) continue;
      Cells identity = {mapping.label};
      for (std::size_t end = 0; end < row.ends.size(); ++end) {
        const Cells vertex = {mapping.end_labels[end], id_text(mapping.end_labels[end], row.ends[end])};
        if (mapping.is_edges() && elements_.try_emplace({vertex[0], vertex[0], vertex[1]}).second)
          ++counts.created;
        identity.insert(identity.end(), vertex.begin(), vertex.end());
      }
      if (mapping.is_edges())
        identity.push_back(!mapping.key ? std::to_string(++serial_) : *mapping.key ? row.key : "");
      const auto [element, is_new] = elements_.try_emplace(identity);
      if (is_new) created.insert(identity);
      if (!created.contains(identity)) updated.insert(identity);
      for (const std::string& name : mapping.properties) element->second[name] = row.values.at(name);
    }
    counts.created += std::ssize(created);
    counts.updated += std::ssize(updated);
  }

  // As elements_of(), sorted.
  Lines elements() const {
    Lines lines;
    for (const auto& [identity, values] : elements_) {
      Cells cells = {identity[0], identity[2]};
      if (identity.size() > 3) cells.push_back(identity[4]);
      if (property_names_.contains(identity[0])) {
        for (const std::string& name : property_names_.at(identity[0])) {
          cells.push_back(values.contains(name) ? values.at(name) : "");
        }
      }
      lines.push_back(joined(cells));
    }
    return sorted(lines);
  }

 private:
  std::string id_text(const std::string& label, const Cells& id) const {
    if (id_kinds.at(label) == IdKind::text) return id[0];
    const std::string number = std::to_string(std::stoll(id.back()));
    return id_kinds.at(label) == IdKind::integer ? number : "[\"" + id[0] + "\"," + number + "]";
  }

  enum class Fate { loaded, skipped, rejected };

  Fate fate_of(const ModelMapping& mapping, const ModelRow& row) const {
    if (std::ranges::count(mapping.properties, "n") > 0 && row.values.at("n") == "bad") return Fate::rejected;
    for (std::size_t end = 0; end < row.ends.size(); ++end) {
      if (id_kinds.at(mapping.end_labels[end]) != IdKind::text && row.ends[end].back() == "bad")
        return Fate::rejected;
    }
    for (const Cells& id : row.ends) {
      if (std::ranges::count(id, "") > 0) return mapping.optional ? Fate::skipped : Fate::rejected;
    }
    if (mapping.key == true && row.key.empty()) return Fate::rejected;
    for (std::size_t end = 0; mapping.is_edges() && end < 2; ++end) {
      const std::string& label = mapping.end_labels[end];
      if (!mapping.creates_ends.value_or(made_by_edges_.at(label)) &&
          !elements_.contains({label, label, id_text(label, row.ends[end])})) {
        return Fate::rejected;
      }
    }
    return Fate::loaded;
  }

  bool admit(const ModelMapping& mapping, const ModelRow& row) {
    const Fate fate = fate_of(mapping, row);
    ++counts.read;
    ++(fate == Fate::loaded ? counts.loaded : fate == Fate::skipped ? counts.skipped : counts.rejected);
    if (fate == Fate::rejected) rejects.push_back(joined({mapping.name, row.file, std::to_string(row.line)}));
    return fate == Fate::loaded;
  }

  // By the label, then each end's label and id, then an edge's key.
  std::map<Cells, std::map<std::string, std::string>> elements_;
  std::map<std::string, Cells> property_names_;
  std::map<std::string, bool> made_by_edges_;
  int serial_ = 0;
};

}  // namespace edgemill::test
