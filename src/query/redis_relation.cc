#include <algorithm>
#include <utility>

#include <arrow/type.h>
#include <fmt/format.h>
#include <xxhash.h>

#include "connectors/redis/cells.h"
#include "connectors/redis/page_columns.h"
#include "connectors/redis/page_stream.h"
#include "core/names.h"
#include "query/relations.h"

namespace edgemill::query {
namespace {

using redis::Field;
using redis::Format;
using redis::Origin;

// What every key has before the column's value, where the column is all the rest of the key.
std::optional<std::string> lead_of(const redis::Table& table, const Field& field) {
  if (field.origin == Origin::key_text) return "";
  const bool is_tail = field.origin == Origin::key_field && table.key.format == Format::raw &&
                       !field.mistake && !field.end && field.start <= table.prefix.size();
  return is_tail ? std::optional(table.prefix.substr(0, field.start)) : std::nullopt;
}

Batch decode(redis::Page& page, const redis::Table& table, const Read& read,
             const Surroundings& surroundings) {
  std::vector<RowFault> faults;
  Batch batch{redis::decode_page(page, table, read.columns, faults)};
  batch.ids.reserve(page.rows());
  for (std::size_t row = 0; row < page.rows(); ++row) {
    const std::string_view key = page.cell(row, 0);
    batch.ids.push_back(static_cast<std::int64_t>(XXH3_64bits(key.data(), key.size())));
  }
  for (RowFault& fault : faults) {
    surroundings.on_misfit(table.full_name(), {.file = redis::place_of(table, page.cell(fault.row, 0)),
                                               .column_name = table.fields[read.columns[fault.request]].name,
                                               .what = std::move(fault.what)});
  }
  return batch;
}

class KeyFinder final : public Finder {
 public:
  KeyFinder(std::shared_ptr<const redis::Settings> settings, const redis::Table& table, Read read, int column,
            const Surroundings& surroundings)
      : settings_(std::move(settings)),
        table_(table),
        read_(std::move(read)),
        field_(table.fields[column]),
        surroundings_(surroundings) {}

  // A value that fills a VARCHAR(n) may be the start of any number of keys.
  bool can_find(std::string_view key) const override {
    return field_.most_characters > 0 && redis::cut_text(key, field_.most_characters - 1) == key;
  }

  Batches find(std::span<const std::string>& keys) override {
    constexpr std::size_t most_keys = 4096;
    const std::string lead = lead_of(table_, field_).value();
    redis::Keys whole;
    for (; !keys.empty() && whole.size() < most_keys; keys = keys.subspan(1))
      whole.push_back(lead + keys.front());
    if (!values_)
      values_.emplace(redis::Servers(settings_, surroundings_.stop), redis::Wanted(table_, read_.columns));
    redis::keep_members(values_->servers(), table_, whole);
    redis::Page page;
    values_->fetch(whole, page);
    return [batch = std::optional(decode(page, table_, read_, surroundings_))]() mutable {
      return std::exchange(batch, std::nullopt);
    };
  }

 private:
  std::shared_ptr<const redis::Settings> settings_;
  const redis::Table& table_;
  Read read_;
  const Field& field_;
  const Surroundings& surroundings_;
  std::optional<redis::ValueReader> values_;
};

class RedisRelation final : public Relation {
 public:
  RedisRelation(std::shared_ptr<redis::Catalog> catalog, std::shared_ptr<const redis::Table> table)
      : catalog_(std::move(catalog)), table_(std::move(table)) {
    name = table_->full_name();
    for (const Field& field : table_->fields) {
      const bool is_key = lead_of(*table_, field).has_value();
      columns.push_back(
          {field.name, field.type, field.sql_type, field.comment, field.is_hidden, is_key, is_key});
    }
  }

  void check(const Read& read) const override { table_->check(read.columns); }

  Batches scan(const Read& read, const Surroundings& surroundings) override {
    const auto pages =
        std::make_shared<redis::PageStream>(catalog_->settings(), scan_for(read), surroundings.stop);
    return [this, pages, read, &surroundings]() -> std::optional<Batch> {
      auto page = pages->next();
      if (!page) return std::nullopt;
      return decode(*page, *table_, read, surroundings);
    };
  }

  std::unique_ptr<Finder> finder(const Read& read, int column, const Surroundings& surroundings) override {
    return std::make_unique<KeyFinder>(catalog_->settings(), *table_, read, column, surroundings);
  }

  std::string explain(const Read& read, std::optional<int> key) const override {
    const redis::Scan scan = scan_for(read);
    const bool has_set = table_->key.format == Format::zset;
    std::string fetch = !scan.wanted.is_hash       ? "MGET"
                        : scan.wanted.is_whole     ? "HGETALL"
                        : scan.wanted.is_nothing() ? "HLEN"
                                                   : "HMGET";
    if (key) return (has_set ? "ZSCORE and " : "") + fetch;
    if (has_set) return fmt::format("ZRANGE {} and {}", printable(table_->sorted_set), fetch);
    const auto pattern = redis::key_pattern(*table_, scan.start);
    if (!pattern) return "nothing, since none of its keys starts that way";
    return fmt::format("SCAN MATCH {}{}", printable(*pattern),
                       scan.wanted.is_nothing() ? ", keys only" : " and " + fetch);
  }

  std::shared_ptr<Relation> reloaded() override {
    auto table = catalog_->table(name);
    return table == table_ ? nullptr : std::make_shared<RedisRelation>(catalog_, std::move(table));
  }

 private:
  redis::Scan scan_for(const Read& read) const {
    redis::Scan scan{table_,
                     read.pushes_down ? redis::Wanted(*table_, read.columns) : redis::Wanted(*table_),
                     {},
                     read.limit};
    if (read.prefix)
      scan.start = {lead_of(*table_, table_->fields[read.prefix->column]).value() + read.prefix->text,
                    read.prefix->ignores_case};
    return scan;
  }

  std::shared_ptr<redis::Catalog> catalog_;
  std::shared_ptr<const redis::Table> table_;
};

}  // namespace

std::shared_ptr<Relation> redis_relation(const std::shared_ptr<redis::Catalog>& catalog,
                                         const std::string& name) {
  return std::make_shared<RedisRelation>(catalog, catalog->table(name));
}

}  // namespace edgemill::query
