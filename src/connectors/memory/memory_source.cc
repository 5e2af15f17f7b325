// Rows that the calling program holds. Like a file, they are known by a hash of their contents: the same rows
// again are nothing new, and after rows that were loaded only the rest are.
#include "connectors/memory/memory_source.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include <arrow/api.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <xxhash.h>

#include "core/arrow_status.h"
#include "core/hash_column.h"
#include "core/in_order.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/threads.h"
#include "formats/columnar.h"

namespace edgemill {
namespace {

ColumnarInput input_of(const SourceSpec& spec) {
  return {.format = ColumnarFormat::stream, .name = spec.name, .batches = spec.open_rows()};
}

class MemoryReader final : public SplitReader {
 public:
  MemoryReader(const SourceSpec& spec, const ReadRequest& request)
      : blocks_(read_columnar(input_of(spec), Converter(spec.spelling), request, [](double) {})) {}

  std::unique_ptr<Block> next() override {
    auto block = blocks_->next();
    has_ended_ = !block;
    return block;
  }

  std::int64_t bytes_read() const override { return 0; }
  Position position() override { return {.is_whole = has_ended_}; }

 private:
  std::unique_ptr<BlockReader> blocks_;
  bool has_ended_ = false;
};

class MemorySplit final : public Split {
 public:
  explicit MemorySplit(SourceSpec spec) : spec_(std::move(spec)) {}

  const std::string& name() const override { return spec_.name; }
  std::int64_t bytes() const override { return 0; }
  std::unique_ptr<SplitReader> open(const ReadRequest& request) const override {
    return std::make_unique<MemoryReader>(spec_, request);
  }
  std::string stamp() const override { return ""; }

 private:
  SourceSpec spec_;
};

// Equal numbers in equal bytes, since pandas changes a column's type for a null or a longer decimal.
std::shared_ptr<arrow::Array> canonical(const std::shared_ptr<arrow::Array>& column) {
  if (column->type_id() == arrow::Type::DOUBLE) {
    const auto& reals = static_cast<const arrow::DoubleArray&>(*column);
    arrow::Int64Builder bits;
    require(bits.Reserve(reals.length()));
    for (const auto real : reals) {
      const bool is_whole =
          real && std::abs(*real) < 0x1p63 && static_cast<double>(static_cast<std::int64_t>(*real)) == *real;
      !real ? bits.UnsafeAppendNull()
            : bits.UnsafeAppend(is_whole ? static_cast<std::int64_t>(*real)
                                         : std::bit_cast<std::int64_t>(*real));
    }
    return require(bits.Finish());
  }
  if (column->type_id() != arrow::Type::DECIMAL128) return column;
  arrow::StringBuilder texts;
  for (std::int64_t row = 0; row < column->length(); ++row) {
    std::string text;
    append_text(text, *column, row);
    while (text.find('.') != std::string::npos && (text.ends_with('0') || text.ends_with('.')))
      text.pop_back();
    require(column->IsNull(row) ? texts.AppendNull() : texts.Append(text));
  }
  return require(texts.Finish());
}

// The type in which a column is hashed. Text has the same hash in any layout, so it needs no copy.
Type hashed_type(const Type& stored, const Type& nearest) {
  if (arrow::is_string(stored->id()) || stored->id() == arrow::Type::STRING_VIEW) return stored;
  return arrow::is_integer(nearest->id())    ? arrow::int64()
         : arrow::is_floating(nearest->id()) ? arrow::float64()
                                             : nearest;
}

// Their numbers would be loaded with no unit.
void refuse_unitless(const arrow::Field& field) {
  const std::string extension =
      field.HasMetadata() ? field.metadata()->Get("ARROW:extension:name").ValueOr("") : "";
  if (field.type()->id() != arrow::Type::DURATION && extension != "pandas.period") return;
  throw UsageError(Problem{.what = fmt::format("column {} holds spans of time, for which a graph has no type",
                                               quote(field.name())),
                           .fix = "turn it into a number, a date or text, or drop it"});
}

// A position's name is SOURCE#ROWS#HASH, for all the rows that were given.
std::int64_t rows_named_in(const std::string& name) {
  static const RE2 ending(R"(#(\d+)#[\da-f]{16}$)");
  std::int64_t rows = 0;
  RE2::PartialMatch(name, ending, &rows);
  return rows;
}

std::vector<std::uint64_t> hash_rows(Rows& rows) {
  std::vector<std::uint64_t> hashes(rows.count);
  for (const auto& column : rows.columns) hash_column(*canonical(column), hashes);
  for (const RowFault& fault : rows.faults) {
    const std::string text = rows.locate(fault.row, -1).text;
    hashes[fault.row] = XXH3_64bits(text.data(), text.size());
  }
  return hashes;
}

class MemorySource final : public Source {
 public:
  MemorySource(const SourceSpec& spec, std::stop_token stop)
      : spec_(spec),
        description_(describe_columnar(input_of(spec))),
        split_(std::make_shared<MemorySplit>(spec)),
        stop_(std::move(stop)) {
    // Where pandas puts an index that has no name.
    for (SourceColumn& column : description_.columns)
      column.is_hidden = column.name.starts_with("__index_level_");
  }

  SourceDescription describe(const std::vector<std::string>& /*expected*/) override { return description_; }
  std::vector<std::shared_ptr<Split>> splits() override { return {split_}; }
  void refresh() override {}

  std::vector<Unread> find_unread(const std::vector<std::shared_ptr<Split>>& /*wanted*/,
                                  const Positions& known) override {
    bool is_hashed = !name_.empty();
    for (const auto& [name, position] : known)
      is_hashed = !prefix_names_.try_emplace(rows_named_in(name)).second && is_hashed;
    if (!is_hashed) hash_all();
    Unread unread{split_, name_};
    if (const auto same = known.find(name_); same != known.end()) unread.from = same->second;
    for (const auto& [name, position] : known) {
      if (position.rows > unread.from.rows && prefix_names_.at(rows_named_in(name)) == name)
        unread.from = position;
    }
    unread.skip = unread.from.rows;
    unread.is_done = unread.from.is_whole && known.contains(name_) && known.at(name_).rows == rows_;
    return {unread};
  }

 private:
  void hash_all() {
    using Hashes = std::vector<std::uint64_t>;
    ReadRequest request;
    const auto stored = spec_.open_rows()->schema();
    for (int i = 0; i < stored->num_fields(); ++i) {
      const SourceColumn& column = description_.columns[i];
      if (!column.is_hidden)
        request.columns.push_back({column.name, hashed_type(stored->field(i)->type(), column.type)});
    }
    std::ranges::sort(request.columns, {}, &ColumnRequest::name);
    std::uint64_t total = 0;
    for (const ColumnRequest& column : request.columns)
      total = XXH3_64bits_withSeed(column.name.data(), column.name.size(), total);
    // With no spelling, so that mending it does not make the rows new.
    MemoryReader reader({.name = spec_.name, .open_rows = spec_.open_rows}, request);
    const auto name = [&] { return fmt::format("{}#{}#{:016x}", split_->name(), rows_, total); };
    auto prefix = prefix_names_.upper_bound(rows_ = 0);
    const auto cut = [&] {
      throw_if_stopped(stop_);
      return reader.next();
    };
    const auto hash = [](const std::unique_ptr<Block>& block) { return hash_rows(*block->decode()); };
    const auto add = [&](const Hashes& hashes) {
      for (const std::uint64_t row : hashes) {
        total = total * 0x9E3779B97F4A7C15 + row;
        if (++rows_; prefix != prefix_names_.end() && prefix->first == rows_) (prefix++)->second = name();
      }
    };
    work_in_order(2 * thread_count(), cut, hash, add);
    name_ = name();
  }

  SourceSpec spec_;
  SourceDescription description_;
  std::shared_ptr<Split> split_;
  std::stop_token stop_;
  std::string name_;  // of the position of all the rows
  std::int64_t rows_ = 0;
  std::map<std::int64_t, std::string> prefix_names_;  // what it would be for that many
};

}  // namespace

std::unique_ptr<Source> open_memory_source(const SourceSpec& spec, const SourceOptions& options) {
  if (std::vector<Problem> problems = check_spelling(spec.spelling); !problems.empty())
    throw UsageError(std::move(problems));
  const auto schema = spec.open_rows()->schema();
  for (const auto& field : schema->fields()) refuse_unitless(*field);
  return std::make_unique<MemorySource>(spec, options.stop);
}

}  // namespace edgemill
