#include "store/catalog.h"

#include <fmt/format.h>

#include "store/database.h"

namespace edgemill::store {
namespace {

constexpr std::int64_t application_id = 0x45444D4C;  // "EDML"

constexpr std::string_view table_definitions[] = {
    "CREATE TABLE versions (version INTEGER PRIMARY KEY, manifest TEXT NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT, part TEXT NOT NULL, checksum INTEGER NOT "
    "NULL)",
    "CREATE TABLE files (name TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE mappings (name TEXT PRIMARY KEY, definition TEXT NOT NULL) WITHOUT ROWID",
    ("CREATE TABLE positions (mapping TEXT, input TEXT, bytes INTEGER NOT NULL, hash TEXT NOT NULL,"
     " PRIMARY KEY (mapping, input)) WITHOUT ROWID"),
};

std::int64_t checksum_of(std::string_view text) {
  return static_cast<std::int64_t>(checksum(std::as_bytes(std::span(text))));
}

}  // namespace

Catalog::Catalog(const Folder& folder, bool create) : folder_(folder) {
  FileSystem& files = *folder.files;
  if (!files.exists(folder.catalog())) {
    if (files.exists(folder.segments()) && files.exists(folder.lock()))
      throw_damaged(folder.catalog(), "it is missing");
    if (!create) {
      throw UsageError(
          Problem{.file = folder.path.string(),
                  .what = files.exists(folder.path) ? "this is not a graph: it has no catalog.db"
                                                    : "there is no such graph",
                  .fix = "give the folder that the job's `into` names, after `edgemill load` has made it"});
    }
  }
  // A reader may have to roll back what a crashed writer began.
  const OpenMode mode = create                                ? OpenMode::create
                        : files.is_writable(folder.catalog()) ? OpenMode::update
                                                              : OpenMode::read;
  database_ = std::make_unique<Database>(files, folder.catalog(), mode);
  if (has_tables() || !create) return;
  database_->transact("BEGIN IMMEDIATE", [&] {
    for (const std::string_view definition : table_definitions) database_->run(definition);
    database_->run(fmt::format("PRAGMA application_id = {}", application_id));
    database_->run(fmt::format("PRAGMA user_version = {}", format_version));
  });
}

Catalog::~Catalog() = default;

bool Catalog::has_tables() {
  // The segments folder is made after the tables, so it must be looked for before them.
  const bool has_segments = folder_.files->exists(folder_.segments());
  if (database_->number("SELECT count(*) FROM sqlite_schema") == 0) {
    if (has_segments) throw_damaged(folder_.catalog(), "it is empty");
    return false;
  }
  if (database_->number("PRAGMA application_id") != application_id) {
    throw_damaged(folder_.catalog(), "it is not an edgemill catalog");
  }
  if (const std::int64_t format = database_->number("PRAGMA user_version"); format != format_version) {
    throw DataError(Problem{.file = folder_.path.string(),
                            .what = fmt::format("the graph is in store format {}, and this release reads {}",
                                                format, format_version),
                            .fix = "use a later release of edgemill"});
  }
  return true;
}

std::int64_t Catalog::latest_version() {
  return has_tables() ? database_->number("SELECT max(version) FROM versions") : 0;
}

std::string Catalog::read_checked(std::string_view sql, std::int64_t key) {
  std::string text;
  database_->run(sql, {key}, [&](const Database::Row& row) {
    text = row.text(0);
    if (checksum_of(text) != row.number(1)) throw_damaged(folder_.catalog(), "a record fails its checksum");
  });
  return text;
}

VersionRecord Catalog::read_version(std::optional<std::int64_t> version) {
  VersionRecord record;
  database_->transact("BEGIN", [&] {
    const std::int64_t latest = latest_version();
    if (latest == 0) {
      throw UsageError(Problem{.file = folder_.path.string(),
                               .what = "the graph has no version yet: no load into it has finished",
                               .fix = "run `edgemill load` with its job"});
    }
    const std::string manifest =
        read_checked("SELECT manifest, checksum FROM versions WHERE version = ?", version.value_or(latest));
    if (manifest.empty()) {
      throw UsageError(
          Problem{.file = folder_.path.string(),
                  .what = fmt::format("there is no version {}", version.value_or(latest)),
                  .fix = fmt::format("choose from {} to {}",
                                     database_->number("SELECT min(version) FROM versions"), latest)});
    }
    try {
      record.manifest = parse_manifest(manifest);
      for (const std::int64_t id : record.manifest.parts) {
        record.parts.push_back(parse_part(read_checked("SELECT part, checksum FROM parts WHERE id = ?", id)));
        record.parts.back().id = id;
      }
    } catch (const std::invalid_argument& error) {
      throw_damaged(folder_.catalog(), error.what());
    }
  });
  return record;
}

MappingStates Catalog::read_mappings() {
  MappingStates states;
  if (!has_tables()) return states;
  database_->transact("BEGIN", [&] {
    database_->run("SELECT name, definition FROM mappings", {},
                   [&](const Database::Row& row) { states[row.text(0)].definition = row.text(1); });
    database_->run("SELECT mapping, input, bytes, hash FROM positions", {}, [&](const Database::Row& row) {
      states[row.text(0)].inputs.push_back({row.text(1), {row.number(2), row.text(3)}});
    });
  });
  return states;
}

std::set<std::string> Catalog::read_files() {
  std::set<std::string> names;
  database_->run("SELECT name FROM files", {}, [&](const Database::Row& row) { names.insert(row.text(0)); });
  return names;
}

void Catalog::commit(CommitRecord& record) {
  database_->transact("BEGIN IMMEDIATE", [&] {
    Manifest& manifest = record.version.manifest;
    manifest.parts.clear();
    for (PartInfo& part : record.version.parts) {
      if (part.id == 0) {
        const std::string text = to_text(part);
        part.id = database_->number("INSERT INTO parts (part, checksum) VALUES (?, ?) RETURNING id",
                                    {text, checksum_of(text)});
      }
      manifest.parts.push_back(part.id);
    }
    const std::string text = to_text(manifest);
    database_->run("INSERT INTO versions VALUES (?, ?, ?)", {manifest.version, text, checksum_of(text)});
    for (const std::string& name : record.files) database_->run("INSERT INTO files VALUES (?)", {name});
    if (record.forget_mappings) {
      database_->run("DELETE FROM mappings");
      database_->run("DELETE FROM positions");
    }
    for (const auto& [name, state] : record.mappings) {
      database_->run("INSERT OR REPLACE INTO mappings VALUES (?, ?)", {name, state.definition});
      for (const auto& [input, position] : state.inputs) {
        database_->run("INSERT OR REPLACE INTO positions VALUES (?, ?, ?, ?)",
                       {name, input, position.bytes, position.hash});
      }
    }
  });
}

void Catalog::check_integrity() {
  database_->run("PRAGMA integrity_check", {}, [&](const Database::Row& row) {
    if (row.text(0) != "ok") throw_damaged(folder_.catalog(), row.text(0));
  });
}

}  // namespace edgemill::store
