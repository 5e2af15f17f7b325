#include "connectors/redis/catalog.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/names.h"
#include "core/small_file.h"

namespace edgemill::redis {

namespace fs = std::filesystem;

Catalog::Catalog(const fs::path& file, const fs::path& folder)
    : settings_(std::make_shared<Settings>(read_settings(file, folder))), tables_(read_tables()) {}

Catalog::Tables Catalog::read_tables() const {
  std::set<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(settings_->descriptions, error)) {
    if (fold_name(entry.path().extension().string()) == ".json" &&
        !entry.path().filename().string().starts_with('.'))
      files.insert(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw UsageError(Problem{.file = settings_->descriptions,
                             .what = "cannot list it: " + error.message(),
                             .fix = "set redis.table-description-dir to a folder"});
  }
  Tables tables;
  std::map<std::string, std::string> origins;
  for (const fs::path& file : files) {
    const auto table = std::make_shared<Table>(parse_description(read_small_file(file), file, *settings_));
    if (const auto [first, is_new] = origins.emplace(table->full_name(), file); !is_new) {
      throw UsageError(Problem{.file = file,
                               .what = fmt::format("{} is also described by {}", first->first, first->second),
                               .fix = "remove one, or change its tableName"});
    }
    tables[table->full_name()] = table;
  }
  for (const std::string& name : settings_->table_names) {
    const auto table = std::make_shared<Table>(dummy_table(name, *settings_));
    tables.emplace(table->full_name(), table);
  }
  return tables;
}

const Catalog::Tables& Catalog::tables() {
  if (settings_->reload_seconds && seconds_since(read_at_) >= *settings_->reload_seconds) {
    tables_ = read_tables();
    read_at_ = Clock::now();
  }
  return tables_;
}

std::shared_ptr<const Table> Catalog::table(const std::string& name) {
  const std::string wanted = fold_name(name);
  std::vector<std::string> names;
  std::vector<std::shared_ptr<const Table>> namesakes;
  for (const auto& [full_name, table] : tables()) {
    if (full_name == wanted || full_name == settings_->default_schema + '.' + wanted) return table;
    if (table->name == wanted) namesakes.push_back(table);
    names.push_back(table->schema == settings_->default_schema ? table->name : full_name);
  }
  if (namesakes.size() == 1) return namesakes[0];
  throw UsageError(Problem{
      .file = settings_->file,
      .what = (namesakes.empty() ? "there is no table " : "several schemas have a table ") + quote(name),
      .fix = names.empty() ? advice() : suggest(name, names, "tables")});
}

std::string Catalog::advice() const {
  return fmt::format("put descriptions in {}, or set redis.table-description-dir",
                     settings_->descriptions.string());
}

}  // namespace edgemill::redis
