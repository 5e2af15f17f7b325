// A source is one split, since its ranges mean nothing outside their snapshot. With a cursor, the position's
// `rows` is the cursor's last value, and its hash tells whether the rows that would be read again are the
// same.
#include "connectors/sql/sql_source.h"

#include <numeric>

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <xxhash.h>

#include "connectors/sql/fetcher.h"
#include "connectors/sql/sql_rows.h"
#include "core/names.h"

namespace edgemill::sql {
namespace {

void check_options(const SourceSpec& spec) {
  std::vector<Problem> problems = check_spelling(spec.spelling);
  if (spec.table.empty() == spec.query.empty()) {
    problems.push_back({.what = spec.table.empty() ? "a database needs a table or a query"
                                                   : "it has both a table and a query",
                        .fix = "give either table: NAME or query: SELECT ..."});
  }
  if (spec.cursor.empty() && !spec.lookback.empty())
    problems.push_back({.what = "lookback needs a cursor", .fix = "add cursor: COLUMN"});
  const bool is_for_files = !spec.paths.empty() || !spec.format.empty() || !spec.encoding.empty() ||
                            !spec.delimiter.empty() || spec.quote || !spec.comment.empty() ||
                            spec.skip_lines || !spec.header.empty() || !spec.has_header;
  if (is_for_files) {
    problems.push_back({.what = "path, format, encoding, delimiter, quote, comment, skip_lines and header do "
                                "not apply to a database",
                        .fix = "remove them"});
  }
  if (!problems.empty()) throw UsageError(std::move(problems));
}

// What all splits of a source share.
struct Origin {
  Origin(SourceSpec of_spec, std::shared_ptr<Session> of_session, const Reshape& reshape)
      : spec(std::move(of_spec)),
        session(std::move(of_session)),
        relation(std::make_shared<Relation>(*session, spec)) {
    const auto& table = relation->table();
    name = fmt::format("{} {}", session->address().shown,
                       table ? "table " + table->text() : "query " + spec.name);
    if (!spec.cursor.empty()) cursor.emplace(spec, *relation, *session);
    find_key();
    // Windows must take the cursor's values in order, for a load to stop between them.
    sorts_by_cursor = cursor && spec.window;
    if (cursor && (sorts_by_cursor || (key.empty() && spec.order_by.empty())))
      order.push_back(cursor->column().sql);
    for (const std::string& column : spec.order_by) {
      const bool descends = fold_name(column).ends_with(" desc");
      order.push_back(relation->column(column.substr(0, column.size() - (descends ? 5 : 0)), "order_by").sql +
                      (descends ? " DESC" : ""));
    }
    const bool is_by_key = std::ranges::equal(order, key, {}, {}, &Selected::sql);
    if (!order.empty() && !is_by_key) key.clear();
    // A sort that no resuming would use is wasted.
    if (!std::ranges::all_of(key, [](const Selected& part) { return part.column.can_resume; })) key.clear();
    for (const Selected& part : order.empty() ? key : std::vector<Selected>()) order.push_back(part.sql);
    if (!reshape) return;
    const auto reshaped = std::make_shared<Relation>(*relation);
    reshaped->set_columns(reshape(relation->columns()));
    relation = reshaped;
  }

  void find_key() {
    if (!spec.split_by.empty()) {
      const Selected& column = key.emplace_back(relation->column(spec.split_by, "split_by"));
      if (!arrow::is_integer(column.column.type->id()) && !arrow::is_decimal(column.column.type->id()))
        key.clear();
    } else if (const auto& table = relation->table(); table && !table->is_view) {
      std::vector<Key> keys;
      session->use([&](Connection& connection) { keys = connection.unique_keys(*table); });
      for (const std::string& column : keys.empty() ? Key() : keys[0])
        key.push_back(relation->column(column, "the key"));
      for (const auto& [column, sql] : key) {
        if (session->address().brand == Brand::sqlite && !column.doubt.empty())
          notes.push_back(
              fmt::format("{}: rows may share the key {}: {}", name, quote(column.name), column.doubt));
      }
    }
  }

  // Of equal width, and each of a few blocks if the keys are evenly spread.
  std::vector<Range> cut_ranges(const std::vector<std::string>& conditions) const {
    constexpr std::int64_t range_bytes = 8 << 20;
    constexpr std::int64_t ranges_of_unknown_size = 8;
    std::vector<Range> ranges = {{conditions}};
    if (key.empty()) return ranges;
    const std::string& sql = key[0].sql;
    if (session->reads_in_parallel() && arrow::is_integer(key[0].column.type->id())) {
      std::int64_t bytes = 0;
      if (const auto& table = relation->table())
        session->use([&](Connection& connection) { bytes = connection.stored_bytes(*table); });
      const std::int64_t count = bytes > 0 ? bytes / range_bytes : ranges_of_unknown_size;
      const std::int64_t lowest = count > 1 ? find_extreme(*session, *relation, key[0], "MIN") : 0;
      const std::int64_t highest = count > 1 ? find_extreme(*session, *relation, key[0], "MAX") : 0;
      for (std::int64_t i = 1; i < count && lowest < highest; ++i) {
        const std::int64_t bound =
            std::midpoint(lowest, highest) + (highest / 2 - lowest / 2) / count * (2 * i - count);
        ranges.back().conditions.push_back(fmt::format("{} < {}", sql, bound));
        ranges.emplace_back(conditions).conditions.push_back(fmt::format("{} >= {}", sql, bound));
      }
    }
    if (spec.split_by.empty()) return ranges;
    ranges[0].conditions.push_back(sql + " IS NOT NULL");
    ranges.emplace_back(conditions, false).conditions.push_back(sql + " IS NULL");
    return ranges;
  }

  SourceSpec spec;
  std::shared_ptr<Session> session;
  std::shared_ptr<const Relation> relation;
  std::string name;
  std::vector<std::string> notes;
  std::optional<Cursor> cursor;
  bool sorts_by_cursor = false;
  std::vector<Selected> key;  // empty unless the rows are in its order
  std::vector<std::string> order;
};

// The source as one look found it.
struct Sighting {
  std::string stamp;
  std::int64_t highest = no_cursor_value;
};

class Reader final : public SplitReader {
 public:
  Reader(std::shared_ptr<Session> session, Scan scan, Decoding decoding, std::string hash)
      : session_(session),
        fetcher_(std::move(session), std::move(scan)),
        decoding_(std::make_shared<Decoding>(std::move(decoding))),
        hash_(std::move(hash)) {}

  std::unique_ptr<Block> next() override {
    auto raw = fetcher_.next();
    if (!raw) return nullptr;
    bytes_ += static_cast<std::int64_t>(raw->bytes()) - 4 * raw->count() * raw->width();
    const std::int64_t first_row = std::exchange(rows_, rows_ + raw->count());
    return make_block(decoding_, std::move(*raw), first_row);
  }

  std::int64_t bytes_read() const override { return bytes_; }
  Position position() override { return {.hash = hash_, .is_whole = true}; }

  std::vector<std::string> notes() const override {
    if (!session_->has_lost_snapshot()) return {};
    return {
        fmt::format("{}: the connection was lost and made again, so later rows are from a later moment; no "
                    "key was passed over or read twice",
                    session_->address().shown)};
  }

 private:
  std::shared_ptr<Session> session_;
  Fetcher fetcher_;
  std::shared_ptr<const Decoding> decoding_;
  std::string hash_;
  std::int64_t rows_ = 0;
  std::int64_t bytes_ = 0;
};

class SqlSplit final : public Split {
 public:
  SqlSplit(std::shared_ptr<const Origin> origin, Sighting seen, std::int64_t last)
      : origin_(std::move(origin)), seen_(std::move(seen)), last_(last) {}

  const std::string& name() const override { return origin_->name; }
  std::int64_t bytes() const override { return 0; }  // Only reading tells.
  std::string stamp() const override { return seen_.stamp; }

  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override {
    const Origin& origin = *origin_;
    Scan scan{.name = origin.name,
              .relation = origin.relation,
              .order = origin.order,
              .block_bytes = static_cast<std::size_t>(request.block_bytes)};
    scan.ranges = origin.cut_ranges(origin.cursor ? origin.cursor->conditions(last_, seen_.highest)
                                                  : std::vector<std::string>());
    // A query that is nested in another may lose its order.
    if (!origin.cursor && origin.order.empty()) scan.plain_query = origin.relation->plain_query();
    if (scan.plain_query) scan.columns = origin.relation->columns();
    const auto index_of = [&](const Selected& column) {
      const auto index =
          std::ranges::find_if(scan.columns,
                               [&](const Selected& other) {
                                 return other.sql == column.sql && other.column.name == column.column.name;
                               }) -
          scan.columns.begin();
      if (index == std::ssize(scan.columns)) scan.columns.push_back(column);
      return static_cast<int>(index);
    };
    Decoding decoding{origin.name, CellDecoder(origin.spec.spelling)};
    for (const Selected& part : origin.key) scan.key.push_back(index_of(part));
    for (const auto& [column, type] : request.columns) {
      decoding.sources.push_back(index_of(origin.relation->column(column, "the mapping")));
      decoding.types.push_back(type);
    }
    if (scan.columns.empty()) scan.columns.push_back(origin.relation->columns()[0]);
    if (origin.cursor) decoding.position = origin.sorts_by_cursor ? last_ : std::max(last_, seen_.highest);
    if (origin.sorts_by_cursor) {
      decoding.position_column = std::ssize(scan.columns);
      scan.columns.push_back(origin.cursor->column());
    }
    decoding.columns = scan.columns;
    return std::make_unique<Reader>(origin.session, std::move(scan), std::move(decoding),
                                    origin.cursor ? seen_.stamp : "read");
  }

 private:
  std::shared_ptr<const Origin> origin_;
  Sighting seen_;
  std::int64_t last_;
};

class SqlSource final : public Source {
 public:
  explicit SqlSource(std::shared_ptr<const Origin> origin) : origin_(std::move(origin)) {}

  SourceDescription describe(const std::vector<std::string>& /*expected*/) override {
    SourceDescription description;
    description.notes = origin_->notes;
    for (const auto& [column, sql] : origin_->relation->columns())
      description.columns.push_back(
          {column.name, column.decode ? column.decoded_type : column.type, false, column.doubt});
    return description;
  }

  std::vector<std::shared_ptr<Split>> splits() override {
    return {std::make_shared<SqlSplit>(origin_, sighting(), no_cursor_value)};
  }

  std::vector<Unread> find_unread(const std::vector<std::shared_ptr<Split>>& wanted,
                                  const Positions& known) override {
    const auto stored = known.find(origin_->name);
    const bool is_known = stored != known.end() && !stored->second.hash.empty();
    if (!origin_->cursor)
      return {
          {.split = wanted.at(0), .name = origin_->name, .has_changed = is_known && stored->second.rows > 0}};
    const Position from = is_known ? stored->second : Position{.rows = no_cursor_value};
    return {{.split = std::make_shared<SqlSplit>(origin_, sighting(), from.rows),
             .name = origin_->name,
             .from = from,
             .is_done = from.is_whole && from.hash == sighting().stamp}};
  }

  bool has_fixed_order() const override { return false; }

  void refresh() override {
    const std::int64_t turn = origin_->session->turn();
    if (std::exchange(turn_, turn) == turn) return;
    seen_.reset();
    sighting();
  }

 private:
  const Sighting& sighting() {
    if (!seen_) seen_ = origin_->cursor ? look(*origin_->cursor) : Sighting{std::to_string(turn_)};
    return *seen_;
  }

  Sighting look(const Cursor& cursor) const {
    const Relation& relation = *origin_->relation;
    const std::int64_t highest = find_extreme(*origin_->session, relation, cursor.column(), "MAX");
    std::uint64_t sum = 0;
    origin_->session->use([&](Connection& connection) {
      sum = 0;
      RawRows rows;
      connection.stream(relation.select(relation.columns(), cursor.conditions(highest, highest)), rows, [&] {
        const std::string_view row = rows.row(rows.count() - 1);
        sum += XXH3_64bits(row.data(), row.size());
        if (rows.bytes() > 1 << 16) rows = {};
      });
    });
    return {fmt::format("{} {:x}", highest, sum), highest};
  }

  std::shared_ptr<const Origin> origin_;
  std::optional<Sighting> seen_;
  std::int64_t turn_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const SourceSpec& spec, std::shared_ptr<Session> session,
                                    const Reshape& reshape) {
  check_options(spec);
  return std::make_unique<SqlSource>(std::make_shared<Origin>(spec, std::move(session), reshape));
}

}  // namespace edgemill::sql
