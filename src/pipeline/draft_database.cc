#include "pipeline/draft_database.h"

#include <unistd.h>

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/names.h"
#include "core/schema.h"
#include "pipeline/draft_names.h"
#include "pipeline/draft_tables.h"
#include "pipeline/draft_yaml.h"

namespace edgemill::draft {
namespace {

using sql::Key;

// Puts the environment's values in place of each ${NAME}, and lists those names.
std::string expand(const std::string& url, std::vector<std::string>& names) {
  static const RE2 variable(R"((?s)(.*?)\$\{(\w+)\})");
  std::string text;
  std::string_view rest = url;
  for (std::string before, name; RE2::Consume(&rest, variable, &before, &name);) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr)
      throw UsageError(
          Problem{.what = fmt::format("${{{}}} has no value", name), .fix = "set it in the environment"});
    text += before + value;
    names.push_back(name);
  }
  return text.append(rest);
}

// The variable that the password came from, if it is one of those named or is named like a password.
std::optional<std::string> find_variable(const std::string& password, std::vector<std::string> names) {
  static const RE2 likely(R"((?is)(\w*(?:pass|pwd|secret)\w*)=.*)");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string name; RE2::FullMatch(*entry, likely, &name)) names.push_back(name);
  }
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return std::getenv(name.c_str()) == password; });
  return found != names.end() ? std::optional(*found) : std::nullopt;
}

std::string edge_name(const DatabaseTable& table, const TableReference& reference) {
  Words words = reference.columns.size() == 1 ? without(words_of(reference.columns[0]), "id fk") : Words();
  return table.label + '_' + (words.empty() ? reference.parent->name.name : snake_case(words));
}

class DatabaseDraft {
 public:
  DatabaseDraft(sql::Session& session, const std::vector<std::string>& patterns)
      : session_(session), tables_(read_tables(session, patterns, draft_.notes)) {
    for (const DatabaseTable& table : tables_) taken_.push_back(table.label);
  }

  JobDraft write(const std::filesystem::path& job_file, const std::string& url,
                 const std::vector<std::string>& variables) {
    write_login(job_file, url, variables);
    for (const DatabaseTable& table : tables_) table.is_link ? write_link(table) : write_vertices(table);
    draft_.yaml =
        "# Drafted by `edgemill init` from the database's tables and keys; docs/databases.md explains it.\n"
        "# Each load makes the graph equal to the database.\n";
    for (const std::string& note : draft_.notes) draft_.yaml += fmt::format("# Check: {}\n", printable(note));
    draft_.yaml += fmt::format("into: {}\n\nsources:\n{}\nvertices:\n{}",
                               scalar(job_file.stem().string() + ".graph"), sources_, vertices_);
    if (!edges_.empty()) draft_.yaml += "\nedges:\n" + edges_;
    return std::move(draft_);
  }

 private:
  void write_login(const std::filesystem::path& job_file, const std::string& url,
                   const std::vector<std::string>& variables) {
    const sql::Address& address = session_.address();
    const sql::ShareableUrl shareable = sql::without_password(url);
    const bool is_file = address.brand == sql::Brand::sqlite;
    login_ = "&database\n      url: " +
             scalar(is_file ? "sqlite:" + path_from(job_file, address.get("database")) : shareable.url);
    if (!shareable.variable.empty()) {
      const auto variable = find_variable(address.password(), variables);
      login_ +=
          fmt::format("\n      client: {{password: \"${{{}}}\"}}", variable.value_or(shareable.variable));
      if (!variable)
        draft_.notes.push_back(
            fmt::format("the job does not keep the password; set {} in the environment before you load",
                        shareable.variable));
    }
    if (address.brand == sql::Brand::mysql)
      login_ += "\n      null_values: [\"0000-00-00\"]  # zero dates, which would otherwise be rejected";
    const bool has_blob_id = std::ranges::any_of(tables_, [](const DatabaseTable& table) {
      return table.has_key && std::ranges::any_of(table.id, [&](const std::string& name) {
               return table.column(name).type->id() == arrow::Type::BINARY;
             });
    });
    if (has_blob_id) login_ += "\n      blob_format: hex  # for ids that are bytes";
  }

  void write_source(const std::string& name, std::string_view key, const std::string& value) {
    sources_ += fmt::format("  {}:\n    <<: {}\n    {}: {}\n", scalar(name),
                            std::exchange(login_, "*database"), key, scalar(value));
  }

  // The graph keeps a few names for itself.
  static std::string renaming(const DatabaseTable& table, const Key& identifying) {
    std::vector<std::string> taken = names_of(table.columns);
    std::string rule;
    for (const sql::Column& column : table.columns) {
      const bool is_reserved =
          is_reserved_property(column.name) && has_any({column.name}, "_id _from _to _key");
      if (is_reserved && std::ranges::count(identifying, column.name) == 0)
        rule += fmt::format("      record.rename('{}', '{}');\n", column.name,
                            claim_name(column.name.substr(1), taken));
    }
    return rule.empty() ? "" : "    rules: |\n" + rule;
  }

  // Asks the database for the parent's id, as further columns of the child `t`.
  struct Lookup {
    std::vector<std::string> cells;
    std::string joins;
    std::vector<std::string> taken;
  };

  Key look_up_id(const TableReference& reference, Lookup& lookup) {
    const sql::Dialect& dialect = session_.dialect();
    const DatabaseTable& parent = *reference.parent;
    const std::string alias = lookup.joins.empty() ? "p" : "p2";
    std::vector<std::string> matches;
    matches.reserve(reference.columns.size());
    for (std::size_t i = 0; i < reference.columns.size(); ++i)
      matches.push_back(fmt::format("{}.{} = t.{}", alias, dialect.quote(reference.parent_columns[i]),
                                    dialect.quote(reference.columns[i])));
    lookup.joins += fmt::format(" LEFT JOIN {} {} ON {}", nested(parent), alias, fmt::join(matches, " AND "));
    Key id;
    for (const std::string& part : parent.id) {
      id.push_back(
          claim_name(fold_name(parent.name.name + '_' + part).substr(0, longest_alias), lookup.taken));
      lookup.cells.push_back(
          fmt::format("{}.{} AS {}", alias, dialect.quote(part), dialect.quote(id.back())));
    }
    return id;
  }

  static Lookup start_lookup(const DatabaseTable& table) {
    Lookup lookup{.taken = table.id};
    for (const sql::Column& column : table.columns) lookup.taken.push_back(fold_name(column.name));
    return lookup;
  }

  static std::string nested(const DatabaseTable& table) {
    return table.has_key ? table.relation : '(' + table.relation + ')';
  }

  void write_edges(const std::string& label, const std::string& source,
                   const std::pair<const DatabaseTable*, Key>& from,
                   const std::pair<const DatabaseTable*, Key>& to) {
    edges_ += fmt::format(
        "  - label: {}\n    source: {}\n    from: {{label: {}, id: {}}}\n    to: {{label: {}, id: {}}}\n    "
        "mode: mirror\n",
        scalar(label), scalar(source), scalar(from.first->label), one_or_list(from.second),
        scalar(to.first->label), one_or_list(to.second));
    draft_.mappings.push_back(fmt::format("edges {}: {} -> {}", label, from.first->label, to.first->label));
  }

  void write_reference(const DatabaseTable& table, const TableReference& reference) {
    const std::string label = claim_name(edge_name(table, reference), taken_);
    if (reference.spells_id) {
      write_edges(label, table.label, {&table, table.id}, {reference.parent, reference.columns});
      edges_ += "    optional: true\n";
    } else {
      const sql::Dialect& dialect = session_.dialect();
      Lookup lookup = start_lookup(table);
      const auto own = [&](const std::string& name) { return "t." + dialect.quote(name); };
      std::vector<std::string> present;
      for (const std::string& name : reference.columns) present.push_back(own(name) + " IS NOT NULL");
      for (const std::string& name : table.id) lookup.cells.push_back(own(name));
      const Key parent_id = look_up_id(reference, lookup);
      write_source(label, "query",
                   fmt::format("SELECT {} FROM {} t{} WHERE {}", fmt::join(lookup.cells, ", "), nested(table),
                               lookup.joins, fmt::join(present, " AND ")));
      write_edges(label, label, {&table, table.id}, {reference.parent, parent_id});
    }
    edges_ += "    key: []\n    properties: {}\n";
  }

  void write_rows(const DatabaseTable& table, Lookup lookup) {
    if (lookup.cells.empty() && !table.has_heirs)
      return write_source(table.label, "table", table.name.text());
    lookup.cells.insert(lookup.cells.begin(), table.cells);
    write_source(
        table.label, "query",
        fmt::format("SELECT {} FROM {} t{}", fmt::join(lookup.cells, ", "), table.own_rows, lookup.joins));
  }

  void write_vertices(const DatabaseTable& table) {
    const std::string& label = table.label;
    table.has_key ? write_rows(table, {}) : write_source(label, "query", table.relation);
    if (!table.has_key)
      vertices_ += "  # It has no key, so its rows are told apart by a column that the query adds.\n";
    vertices_ += fmt::format("  - label: {0}\n    source: {0}\n    id: {1}\n    mode: mirror\n{2}",
                             scalar(label), one_or_list(table.id), renaming(table, table.id));
    draft_.mappings.push_back(fmt::format("vertices {}, with id {}", label, fmt::join(table.id, " and ")));
    for (const TableReference& reference : table.references) write_reference(table, reference);
  }

  void write_link(const DatabaseTable& table) {
    const std::string& label = table.label;
    Lookup lookup = start_lookup(table);
    std::vector<std::pair<const DatabaseTable*, Key>> ends;
    Key key = table.id;
    Key identifying;
    for (const TableReference& reference : table.references) {
      ends.emplace_back(reference.parent,
                        reference.spells_id ? reference.columns : look_up_id(reference, lookup));
      for (const std::string& name : reference.columns) std::erase(key, name);
      std::ranges::copy(ends.back().second, std::back_inserter(identifying));
    }
    write_rows(table, lookup);
    write_edges(label, label, ends[0], ends[1]);
    if (table.has_key) edges_ += fmt::format("    key: {}\n", list(key));
    edges_ += renaming(table, identifying);
  }

  static constexpr std::size_t longest_alias = 56;  // PostgreSQL cuts names at 63 bytes

  sql::Session& session_;
  JobDraft draft_;
  std::vector<DatabaseTable> tables_;
  std::vector<std::string> taken_;  // by labels, and so by sources
  std::string login_;
  std::string sources_;
  std::string vertices_;
  std::string edges_;
};

}  // namespace

JobDraft draft_database(const std::string& url, const std::filesystem::path& job_file,
                        const std::vector<std::string>& tables) {
  std::vector<std::string> variables;
  const std::string expanded = expand(url, variables);
  sql::Session session(sql::parse_address(expanded, {}, "."), false, {});
  return DatabaseDraft(session, tables).write(job_file, expanded, variables);
}

}  // namespace edgemill::draft
