#include "connectors/redis/redis_source.h"

#include <algorithm>
#include <utility>

#include <arrow/array.h>

#include "connectors/redis/page_columns.h"
#include "connectors/redis/page_stream.h"
#include "core/cast.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/schema.h"
#include "core/stopwatch.h"
#include "core/whole_source.h"
#include "formats/json_values.h"
#include "formats/records.h"

namespace edgemill::redis {
namespace {

struct Selection {
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<const Table> table;
  std::string name;
  Caster caster;
  std::stop_token stop;
  std::optional<Keys> only;
};

// What all blocks of one read share.
struct Reading {
  std::shared_ptr<const Selection> selection;
  std::vector<int> fields;
  std::vector<Type> types;
};

class PageRows final : public Rows {
 public:
  PageRows(Page page, std::shared_ptr<const Reading> reading)
      : page_(std::move(page)), reading_(std::move(reading)) {
    count = static_cast<std::int64_t>(page_.rows());
    columns = decode_page(page_, table(), reading_->fields, faults);
    for (int i = 0; i < std::ssize(columns); ++i)
      columns[i] = reading_->selection->caster.cast(columns[i], reading_->types[i], i, faults);
    keep_first_faults(faults);
  }

  // The text is the value, or a hash as a JSON object.
  Problem locate(std::int64_t row, int request) override {
    Problem problem{.file = place_of(table(), page_.cell(row, 0))};
    if (request >= 0) problem.column_name = table().fields[reading_->fields[request]].name;
    if (table().value.format != Format::hash) {
      problem.text = page_.cell(row, 1);
      return problem;
    }
    for (std::size_t i = 1; i < page_.cells(row); ++i) {
      problem.text += i == 1 ? '{' : i % 2 == 1 ? ',' : ':';
      append_json_string(problem.text, page_.cell(row, i));
    }
    problem.text += '}';
    return problem;
  }

  // Every load reads all keys again, so no reject is ever decoded from its text.
  std::string layout() const override { return json_layout; }

 private:
  const Table& table() const { return *reading_->selection->table; }

  Page page_;
  std::shared_ptr<const Reading> reading_;
};

class PageBlock final : public Block {
 public:
  PageBlock(Page page, std::shared_ptr<const Reading> reading)
      : page_(std::move(page)), reading_(std::move(reading)) {}
  std::unique_ptr<Rows> decode() override { return std::make_unique<PageRows>(std::move(page_), reading_); }

 private:
  Page page_;
  std::shared_ptr<const Reading> reading_;
};

class PageReader final : public SplitReader {
 public:
  explicit PageReader(Reading reading) : reading_(std::make_shared<Reading>(std::move(reading))) {}

  std::unique_ptr<Block> next() override {
    std::optional<Page> page = has_ended_ ? std::nullopt : next_page();
    has_ended_ = has_ended_ || !page;
    return page ? std::make_unique<PageBlock>(std::move(*page), reading_) : nullptr;
  }

  std::int64_t bytes_read() const override { return 0; }
  Position position() override { return {.is_whole = has_ended_}; }

 private:
  // Whole values, since a reject keeps its text.
  std::optional<Page> next_page() {
    const Selection& selection = *reading_->selection;
    const Wanted wanted(*selection.table);
    if (selection.only) {
      Page page;
      ValueReader(Servers(selection.settings, selection.stop), wanted).fetch(*selection.only, page);
      has_ended_ = true;
      return page;
    }
    if (!pages_) pages_.emplace(selection.settings, Scan{selection.table, wanted}, selection.stop);
    return pages_->next();
  }

  std::shared_ptr<const Reading> reading_;
  std::optional<PageStream> pages_;
  bool has_ended_ = false;
};

// A position within a scan means nothing later, so the ranges are inside one split.
class TableSplit final : public Split {
 public:
  TableSplit(std::shared_ptr<const Selection> selection, std::int64_t turn)
      : selection_(std::move(selection)), turn_(turn) {}

  const std::string& name() const override { return selection_->name; }
  std::int64_t bytes() const override { return 0; }
  std::string stamp() const override { return std::to_string(turn_); }

  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override {
    const std::vector<std::string> names = names_of(selection_->table->fields);
    Reading reading{selection_};
    for (const ColumnRequest& column : request.columns) {
      reading.fields.push_back(static_cast<int>(find_name(names, column.name).value()));
      reading.types.push_back(column.type);
    }
    selection_->table->check(reading.fields);
    return std::make_unique<PageReader>(std::move(reading));
  }

 private:
  std::shared_ptr<const Selection> selection_;
  std::int64_t turn_;
};

class TableSource final : public WholeSource {
 public:
  explicit TableSource(Selection selection) : selection_(std::make_shared<Selection>(std::move(selection))) {}

  SourceDescription describe(const std::vector<std::string>& expected) override {
    const Table& table = *selection_->table;
    SourceDescription description;
    std::vector<int> named;
    for (const Field& field : table.fields) {
      description.columns.push_back({.name = field.name,
                                     .type = field.type,
                                     .is_hidden = field.is_hidden || field.origin < Origin::key_field});
      if (find_name(expected, field.name)) named.push_back(static_cast<int>(&field - table.fields.data()));
    }
    table.check(named);
    return description;
  }

  std::vector<std::shared_ptr<Split>> splits() override {
    return {std::make_shared<TableSplit>(selection_, turn_)};
  }

  // Following reads the table at most once a second.
  void refresh() override {
    if (seconds_since(turned_at_) < 1) return;
    turned_at_ = Clock::now();
    ++turn_;
  }

 private:
  std::shared_ptr<const Selection> selection_;
  std::int64_t turn_ = 0;
  Clock::time_point turned_at_ = Clock::now();
};

}  // namespace

void check_source(const SourceSpec& spec) {
  std::vector<Problem> problems = check_spelling(spec.spelling);
  if (spec.table.empty()) problems.push_back({.what = "a catalog needs a table", .fix = "add table: NAME"});
  if (!spec.paths.empty() || !spec.url.empty() || !spec.query.empty() || !spec.label.empty() ||
      !spec.client.empty() || !spec.format.empty() || !spec.header.empty() || !spec.cursor.empty() ||
      !spec.order_by.empty()) {
    problems.push_back(
        {.what = "path, url, query, label, client, format, header, cursor and order_by do not apply to Redis",
         .fix = "remove them; the catalog and the table's description say how it is read"});
  }
  if (!problems.empty()) throw UsageError(std::move(problems));
}

std::unique_ptr<Source> open_source(std::shared_ptr<const Settings> settings,
                                    std::shared_ptr<const Table> table, const Spelling& spelling,
                                    std::stop_token stop, std::optional<Keys> only) {
  std::string name = table->full_name();
  return std::make_unique<TableSource>(Selection{std::move(settings), std::move(table), std::move(name),
                                                 Caster(Converter(spelling), convert_json), std::move(stop),
                                                 std::move(only)});
}

}  // namespace edgemill::redis
