#include "remote/ledger.h"

namespace edgemill::remote {

using Row = store::Database::Row;

Ledger::Ledger(const std::filesystem::path& state)
    : database_(local_file_system(), state / "ledger.db", OpenMode::create) {
  database_.run("PRAGMA cache_size = -65536");
  transact([&] {
    database_.run("CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value)");
    database_.run(
        "CREATE TABLE IF NOT EXISTS inputs (mapping TEXT, input TEXT, generation INTEGER, version INTEGER, "
        "PRIMARY KEY (mapping, input))");
    database_.run(
        "CREATE TABLE IF NOT EXISTS elements (identity TEXT, mapping TEXT, label TEXT, turn INTEGER, copies "
        "INTEGER, PRIMARY KEY (identity, mapping)) WITHOUT ROWID");
    database_.run("CREATE TABLE IF NOT EXISTS undo (version INTEGER, saved TEXT)");
  });
}

std::string Ledger::exchange_server(const std::string& name) {
  std::string last;
  database_.run("SELECT value FROM settings WHERE name = 'server'", {},
                [&](const Row& row) { last = row.text(0); });
  if (last != name) database_.run("REPLACE INTO settings VALUES ('server', ?)", {name});
  return last;
}

std::string Ledger::first_job(const std::string& file) {
  database_.run("INSERT OR IGNORE INTO settings VALUES ('job', ?)", {file});
  std::string first;
  database_.run("SELECT value FROM settings WHERE name = 'job'", {},
                [&](const Row& row) { first = row.text(0); });
  return first;
}

std::int64_t Ledger::generation(const std::string& mapping, const std::string& input, bool is_start,
                                std::int64_t version) {
  if (!is_start)
    return database_.number("SELECT generation FROM inputs WHERE mapping = ? AND input = ?",
                            {mapping, input});
  return database_.number(
      "INSERT INTO inputs VALUES (?1, ?2, 0, ?3) ON CONFLICT DO UPDATE SET generation = generation + "
      "(version < ?3), version = ?3 RETURNING generation",
      {mapping, input, version});
}

std::int64_t Ledger::begin_turn() {
  return database_.number(
      "INSERT INTO settings VALUES ('turn', 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value");
}

std::int64_t Ledger::meet(const std::string& mapping, const std::string& label, const std::string& identity,
                          std::int64_t turn) {
  return database_.number(
      "INSERT INTO elements VALUES (?1, ?2, ?3, ?4, 1) ON CONFLICT DO UPDATE SET copies = iif(turn = ?4, "
      "copies + 1, 1), turn = ?4 RETURNING copies",
      {identity, mapping, label, turn});
}

void Ledger::spare(const std::string& mapping, const std::string& prefix, std::int64_t turn) {
  database_.run(
      "UPDATE elements SET turn = ?4, copies = 0 WHERE identity >= ?1 AND identity < ?2 AND mapping = ?3 AND "
      "turn < ?4",
      {prefix, prefix + '\x7F', mapping, turn});
}

std::vector<std::string> Ledger::find_gone(const std::string& mapping, std::int64_t turn, bool is_first) {
  if (is_first) {
    database_.run(
        "DELETE FROM elements AS own WHERE mapping = ?1 AND turn < ?2 AND EXISTS "
        "(SELECT 1 FROM elements WHERE identity = own.identity AND mapping <> ?1 AND label = own.label)",
        {mapping, turn});
  }
  std::vector<std::string> gone;
  database_.run("SELECT identity FROM elements WHERE mapping = ? AND turn < ? LIMIT 200000", {mapping, turn},
                [&](const Row& row) { gone.push_back(row.text(0)); });
  return gone;
}

void Ledger::forget(const std::string& mapping, const std::vector<std::string>& identities) {
  transact([&] {
    for (const std::string& identity : identities)
      database_.run("DELETE FROM elements WHERE identity = ? AND mapping = ?", {identity, mapping});
  });
}

void Ledger::save_undo(std::int64_t version, const std::string& saved) {
  const std::scoped_lock lock(mutex_);
  database_.run("INSERT INTO undo VALUES (?, ?)", {version, saved});
}

bool Ledger::has_undo(std::int64_t version) {
  return database_.number("SELECT count(*) FROM undo WHERE version = ?", {version}) > 0;
}

void Ledger::reopen_inputs(std::int64_t version) {
  database_.run("UPDATE inputs SET version = ? WHERE version >= ?", {std::int64_t{INT64_MAX}, version});
}

void Ledger::take_undo(std::int64_t version, const std::function<void(const std::string&)>& each) {
  while (const std::int64_t last =
             database_.number("SELECT coalesce(max(rowid), 0) FROM undo WHERE version = ?", {version})) {
    database_.run("SELECT saved FROM undo WHERE rowid = ?", {last},
                  [&](const Row& row) { each(row.text(0)); });
    database_.run("DELETE FROM undo WHERE rowid = ?", {last});
  }
  database_.run("DELETE FROM undo WHERE true");
}

}  // namespace edgemill::remote
