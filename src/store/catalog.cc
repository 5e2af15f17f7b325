#include "store/catalog.h"

#include <fmt/format.h>

#include "store/database.h"

namespace edgemill::store {
namespace {

constexpr std::int64_t application_id = 0x45444D4C;  // "EDML"

constexpr std::string_view table_definitions[] = {
    "CREATE TABLE versions (version INTEGER PRIMARY KEY, manifest TEXT NOT NULL, checksum INTEGER NOT NULL)",
    ("CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT, part TEXT NOT NULL,"
     " checksum INTEGER NOT NULL)"),
    "CREATE TABLE files (name TEXT PRIMARY KEY) WITHOUT ROWID",
    ("CREATE TABLE mappings (name TEXT PRIMARY KEY, definition TEXT NOT NULL, job TEXT NOT NULL,"
     " label TEXT NOT NULL, is_edges INTEGER NOT NULL, checksum INTEGER NOT NULL) WITHOUT ROWID"),
    ("CREATE TABLE positions (mapping TEXT, input TEXT, bytes INTEGER NOT NULL, hash TEXT NOT NULL,"
     " rows INTEGER NOT NULL, is_whole INTEGER NOT NULL, rows_hash INTEGER NOT NULL, head TEXT NOT NULL,"
     " checksum INTEGER NOT NULL, PRIMARY KEY (mapping, input)) WITHOUT ROWID"),
};

std::int64_t checksum_of(std::string_view text) {
  return static_cast<std::int64_t>(checksum(std::as_bytes(std::span(text))));
}

std::int64_t checksum_of(std::string_view mapping, const MappingState& state) {
  return checksum_of(
      fmt::format("{}\n{}\n{}\n{}\n{:d}", mapping, state.definition, state.job, state.label, state.is_edges));
}

std::int64_t checksum_of(std::string_view mapping, std::string_view input, const Position& position) {
  return checksum_of(fmt::format("{}\n{}\n{}\n{}\n{}\n{:d}\n{}\n{}", mapping, input, position.bytes,
                                 position.hash, position.rows, position.is_whole, position.rows_hash,
                                 position.head));
}

void check_record(const Folder& folder, std::int64_t found, std::int64_t stored) {
  if (found != stored) throw_damaged(folder.catalog(), "a record fails its checksum");
}

// From a row of a text and its checksum.
template <class Parse>
auto parse_record(const Folder& folder, const Database::Row& row, Parse parse) {
  const std::string text = row.text(0);
  check_record(folder, checksum_of(text), row.number(1));
  try {
    return parse(text);
  } catch (const std::invalid_argument& error) {
    throw_damaged(folder.catalog(), error.what());
  }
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

std::vector<std::int64_t> Catalog::versions() {
  std::vector<std::int64_t> versions;
  database_->run("SELECT version FROM versions ORDER BY version", {},
                 [&](const Database::Row& row) { versions.push_back(row.number(0)); });
  return versions;
}

void Catalog::for_each_manifest(const std::function<void(const Manifest&)>& each, std::int64_t last) {
  if (!has_tables()) return;
  database_->run("SELECT manifest, checksum FROM versions WHERE version <= ? ORDER BY version", {last},
                 [&](const Database::Row& row) { each(parse_record(folder_, row, parse_manifest)); });
}

std::optional<std::int64_t> Catalog::first_version_since(const std::string& time) {
  const std::int64_t version = database_->number(
      "SELECT version FROM versions WHERE manifest ->> 'committed_at' >= ? ORDER BY version LIMIT 1", {time});
  return version > 0 ? std::optional(version) : std::nullopt;
}

Manifest Catalog::read_manifest(std::optional<std::int64_t> version) {
  const std::int64_t latest = latest_version();
  if (latest == 0) {
    throw UsageError(Problem{.file = folder_.path.string(),
                             .what = "the graph has no version yet: no load into it has finished",
                             .fix = "run `edgemill load` with its job"});
  }
  const std::int64_t wanted = version.value_or(latest);
  std::optional<Manifest> manifest;
  database_->run("SELECT manifest, checksum FROM versions WHERE version = ?", {wanted},
                 [&](const Database::Row& row) { manifest = parse_record(folder_, row, parse_manifest); });
  if (manifest && manifest->version != wanted)
    throw_damaged(folder_.catalog(), "a version has the wrong number");
  if (manifest) return std::move(*manifest);
  throw UsageError(
      Problem{.file = folder_.path.string(),
              .what = wanted > 0 && wanted < latest ? fmt::format("version {} has expired", wanted)
                                                    : fmt::format("there is no version {}", wanted),
              .fix = fmt::format("choose from {} to {}",
                                 database_->number("SELECT min(version) FROM versions"), latest)});
}

PartInfo Catalog::read_part(std::int64_t id) {
  std::optional<PartInfo> part;
  database_->run("SELECT part, checksum FROM parts WHERE id = ?", {id},
                 [&](const Database::Row& row) { part = parse_record(folder_, row, parse_part); });
  if (!part) throw_damaged(folder_.catalog(), fmt::format("part {} is missing", id));
  return std::move(*part);
}

std::shared_ptr<const Snapshot> Catalog::read_snapshot(std::optional<std::int64_t> version,
                                                       const std::function<bool(const PartInfo&)>& pins) {
  Manifest manifest;
  std::vector<std::shared_ptr<const Part>> parts;
  // Files are removed only after a commit that drops them, which cannot happen during this transaction.
  database_->transact("BEGIN", [&] {
    manifest = read_manifest(version);
    for (const std::int64_t id : manifest.parts) {
      const Part& part = *parts.emplace_back(std::make_shared<Part>(folder_, read_part(id)));
      part.catalog_id = id;
      if (!pins || pins(part.info())) part.pin();
    }
  });
  return std::make_shared<Snapshot>(folder_, std::move(manifest), std::move(parts));
}

MappingStates Catalog::read_mappings() {
  MappingStates states;
  if (!has_tables()) return states;
  database_->transact("BEGIN", [&] {
    database_->run("SELECT name, definition, job, label, is_edges, checksum FROM mappings", {},
                   [&](const Database::Row& row) {
                     const MappingState& state =
                         states[row.text(0)] = {row.text(1), row.text(2), row.text(3), row.number(4) != 0};
                     check_record(folder_, checksum_of(row.text(0), state), row.number(5));
                   });
    database_->run(
        "SELECT mapping, input, bytes, hash, rows, is_whole, rows_hash, head, checksum FROM positions", {},
        [&](const Database::Row& row) {
          const Position position{row.number(2),
                                  row.text(3),
                                  row.number(4),
                                  row.number(5) != 0,
                                  static_cast<std::uint64_t>(row.number(6)),
                                  row.text(7)};
          check_record(folder_, checksum_of(row.text(0), row.text(1), position), row.number(8));
          states[row.text(0)].inputs[row.text(1)] = position;
        });
  });
  return states;
}

std::set<std::string> Catalog::read_files() {
  std::set<std::string> names;
  database_->run("SELECT name FROM files", {}, [&](const Database::Row& row) { names.insert(row.text(0)); });
  return names;
}

void Catalog::commit(const Snapshot& snapshot, const CommitRecord& record) {
  Manifest manifest = snapshot.manifest();
  manifest.parts.clear();
  database_->transact("BEGIN IMMEDIATE", [&] {
    for (const auto& part : snapshot.parts()) {
      std::int64_t& id = manifest.parts.emplace_back(part->catalog_id);
      if (id != 0) continue;
      const std::string text = to_text(part->info());
      id = database_->number("INSERT INTO parts (part, checksum) VALUES (?, ?) RETURNING id",
                             {text, checksum_of(text)});
    }
    const std::string text = to_text(manifest);
    database_->run("INSERT OR REPLACE INTO versions VALUES (?, ?, ?)",
                   {manifest.version, text, checksum_of(text)});
    for (const std::string& name : record.files) database_->run("INSERT INTO files VALUES (?)", {name});
    write_mappings(record);
  });
  for (std::size_t i = 0; i < manifest.parts.size(); ++i) snapshot.parts()[i]->catalog_id = manifest.parts[i];
}

void Catalog::write_mappings(const CommitRecord& record) {
  for (const std::string& name : record.forgotten_mappings) {
    database_->run("DELETE FROM mappings WHERE name = ?", {name});
    database_->run("DELETE FROM positions WHERE mapping = ?", {name});
  }
  for (const auto& [name, state] : record.mappings) {
    database_->run("INSERT OR REPLACE INTO mappings VALUES (?, ?, ?, ?, ?, ?)",
                   {name, state.definition, state.job, state.label, std::int64_t{state.is_edges},
                    checksum_of(name, state)});
    for (const auto& [input, position] : state.inputs) {
      database_->run(
          "INSERT OR REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {name, input, position.bytes, position.hash, position.rows, std::int64_t{position.is_whole},
           static_cast<std::int64_t>(position.rows_hash), position.head, checksum_of(name, input, position)});
    }
  }
}

// A part is in an unbroken run of versions, and ids rise. So one that is older than some part of a version,
// and is not in that version, is in no later one either.
Catalog::Expired Catalog::expire(std::int64_t oldest_kept, std::int64_t last_swept) {
  Expired expired;
  database_->transact("BEGIN IMMEDIATE", [&] {
    database_->run("DELETE FROM versions WHERE version < ?", {oldest_kept});
    expired.versions = database_->number("SELECT changes()");
    std::set<std::int64_t> kept;
    for_each_manifest(
        [&](const Manifest& manifest) { kept.insert(manifest.parts.begin(), manifest.parts.end()); },
        last_swept);
    const bool is_whole = last_swept >= latest_version();
    if (is_whole) expired.files = read_files();
    std::vector<std::int64_t> unused;
    database_->run("SELECT part, checksum, id FROM parts WHERE id < ?",
                   {is_whole       ? INT64_MAX
                    : kept.empty() ? 0
                                   : *kept.rbegin()},
                   [&](const Database::Row& row) {
                     if (kept.contains(row.number(2))) return;
                     unused.push_back(row.number(2));
                     for (const auto& [role, segment] : parse_record(folder_, row, parse_part).segments)
                       expired.files.insert(segment.file);
                   });
    for (const std::int64_t id : unused) database_->run("DELETE FROM parts WHERE id = ?", {id});
    for (const std::int64_t id : kept) {
      for (const auto& [role, segment] : read_part(id).segments) expired.files.erase(segment.file);
    }
    for (const std::string& name : expired.files) database_->run("DELETE FROM files WHERE name = ?", {name});
  });
  return expired;
}

void Catalog::check_integrity() {
  database_->run("PRAGMA integrity_check", {}, [&](const Database::Row& row) {
    if (row.text(0) != "ok") throw_damaged(folder_.catalog(), row.text(0));
  });
}

}  // namespace edgemill::store
