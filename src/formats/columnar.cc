#include "formats/columnar.h"

#include <algorithm>
#include <array>
#include <utility>

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/cast.h"
#include "core/json_text.h"
#include "core/names.h"
#include "formats/columnar_file.h"
#include "formats/json_values.h"
#include "formats/records.h"

namespace edgemill {
namespace {

// Runs a step of reading. The libraries report damage in several ways, none of which names the file.
template <class Step>
auto guarded(const ColumnarInput& input, Step step) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    if (std::string_view(error.what()).find("[errno ") != std::string_view::npos) {
      throw IoError(Problem{.file = input.name, .what = error.what()});
    }
    if (std::string_view(error.what()).find(unpacking_refusal) != std::string_view::npos) {
      throw DataError(Problem{.file = input.name,
                              .what = std::string(unpacking_refusal),
                              .fix = "write the file with fewer rows in each batch, row group or stripe"});
    }
    if (input.format == ColumnarFormat::stream)
      throw DataError(Problem{.file = input.name, .what = error.what()});
    const char* format = input.format == ColumnarFormat::parquet ? "a Parquet"
                         : input.format == ColumnarFormat::orc   ? "an ORC"
                         : input.format == ColumnarFormat::avro  ? "an Avro"
                                                                 : "an Arrow";
    const auto* ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && !ours->problems()[0].fix.empty() && ours->problems()[0].file.empty())
      throw DataError(
          Problem{.file = input.name, .what = ours->problems()[0].what, .fix = ours->problems()[0].fix});
    throw DataError(Problem{.file = input.name,
                            .what = fmt::format("cannot be read as {} file: {}", format, error.what()),
                            .fix =
                                "if it is damaged or cut short, copy it again; if it is in another format, "
                                "declare that with format"});
  }
}

std::unique_ptr<ColumnarFile> open_columnar(const ColumnarInput& input) {
  auto file = guarded(input, [&] {
    if (input.format == ColumnarFormat::stream) return open_stream(input.batches);
    if (input.format == ColumnarFormat::parquet) return open_parquet(input.file);
    if (input.format == ColumnarFormat::avro) return open_avro(input.file, input.reader_schema);
    return input.format == ColumnarFormat::orc ? open_orc(input.file) : open_ipc(input.file);
  });
  const auto schema = guarded(input, [&] { return file->schema(); });
  if (std::cmp_greater(schema->num_fields(), max_columns)) {
    throw DataError(Problem{.file = input.name,
                            .what = fmt::format("there are more than {} columns", max_columns),
                            .fix = "write the file with only the columns that the job needs"});
  }
  return file;
}

// Whether lists, maps and records lie more than `levels` deep in it.
bool is_deeper_than(const arrow::DataType& type, int levels) {
  if (type.id() == arrow::Type::MAP)
    return levels == 0 || is_deeper_than(*static_cast<const arrow::MapType&>(type).item_type(), levels - 1);
  return std::ranges::any_of(type.fields(), [&](const auto& field) {
    return levels == 0 || is_deeper_than(*field->type(), levels - 1);
  });
}

// What all blocks of a file share.
struct ColumnarPlan {
  ColumnarInput input;
  Caster caster;
  std::vector<std::string> names;  // of all columns of the file
  std::vector<int> selected;       // ascending
  std::vector<int> columns;        // of each request
  std::vector<Type> types;
};

class ColumnarRows final : public Rows {
 public:
  ColumnarRows(std::shared_ptr<const ColumnarPlan> plan, std::int64_t first_row, const ColumnarSlice& slice)
      : plan_(std::move(plan)), first_row_(first_row), stored_(slice.decode()) {
    count = slice.rows;
    for (int column = 0; column < std::ssize(plan_->names); ++column) {
      if (!std::ranges::binary_search(plan_->selected, column)) unrequested.push_back(plan_->names[column]);
    }
    for (int request = 0; request < std::ssize(plan_->columns); ++request) {
      const auto place = std::ranges::lower_bound(plan_->selected, plan_->columns[request]);
      columns.push_back(plan_->caster.cast(stored_[place - plan_->selected.begin()], plan_->types[request],
                                           request, faults));
    }
    keep_first_faults(faults);
  }

  std::string layout() const override { return columnar_layout; }

  // The text is a JSON object of the columns that were read.
  Problem locate(std::int64_t row, int request) override {
    Problem problem{.file = plan_->input.name, .line = first_row_ + row + 1};
    if (request >= 0) {
      problem.column = plan_->columns[request] + 1;
      problem.column_name = plan_->names[plan_->columns[request]];
    }
    for (std::size_t i = 0; i < stored_.size(); ++i) {
      if (i == shown_.size()) shown_.push_back(plan_->caster.show(stored_[i]));
      problem.text += i == 0 ? '{' : ',';
      append_json_string(problem.text, plan_->names[plan_->selected[i]]);
      problem.text += ':';
      append_json(problem.text, *shown_[i], row);
    }
    problem.text += '}';
    return problem;
  }

 private:
  std::shared_ptr<const ColumnarPlan> plan_;
  std::int64_t first_row_;
  arrow::ArrayVector stored_;
  arrow::ArrayVector shown_;
};

class ColumnarBlock final : public Block {
 public:
  ColumnarBlock(std::shared_ptr<const ColumnarPlan> plan, std::int64_t first_row, ColumnarSlice slice)
      : plan_(std::move(plan)), first_row_(first_row), slice_(std::move(slice)) {}

  std::unique_ptr<Rows> decode() override {
    return guarded(plan_->input, [&] {
      return std::make_unique<ColumnarRows>(plan_, first_row_, std::exchange(slice_, {}));
    });
  }

 private:
  std::shared_ptr<const ColumnarPlan> plan_;
  std::int64_t first_row_;
  ColumnarSlice slice_;
};

class ColumnarReader final : public BlockReader {
 public:
  ColumnarReader(std::unique_ptr<ColumnarFile> file, ColumnarPlan plan, ShareRead progress)
      : file_(std::move(file)),
        plan_(std::make_shared<ColumnarPlan>(std::move(plan))),
        progress_(std::move(progress)) {}

  std::unique_ptr<Block> next() override {
    if (plan_->selected.empty()) return nullptr;
    auto slice = guarded(plan_->input, [&] { return file_->next(); });
    if (!slice) return nullptr;
    progress_(std::min(slice->share_read, 1.0));
    const std::int64_t first_row = std::exchange(next_row_, next_row_ + slice->rows);
    return std::make_unique<ColumnarBlock>(plan_, first_row, std::move(*slice));
  }

 private:
  std::unique_ptr<ColumnarFile> file_;
  std::shared_ptr<const ColumnarPlan> plan_;
  ShareRead progress_;
  std::int64_t next_row_ = 0;
};

int find_column(const ColumnarPlan& plan, const std::string& name) {
  const auto column = find_name(plan.names, name);
  if (!column) {
    throw DataError(Problem{.file = plan.input.name,
                            .what = fmt::format("this file has no column {}", quote(name)),
                            .fix = suggest(name, plan.names, "columns")});
  }
  if (std::ranges::count(plan.names, plan.names[*column]) > 1) {
    throw DataError(Problem{.file = plan.input.name,
                            .what = fmt::format("this file has several columns named {}", quote(name)),
                            .fix = "write it again with a different name for each"});
  }
  return static_cast<int>(*column);
}

}  // namespace

SourceDescription describe_columnar(const ColumnarInput& input) {
  SourceDescription description;
  const auto schema = open_columnar(input)->schema();
  for (const auto& field : schema->fields()) {
    const auto note = [&](const std::string& text) {
      description.notes.push_back(
          fmt::format("{}: {} {}", printable(input.name), quote(field->name()), text));
    };
    Type type = nearest_type(*field->type());
    if (is_deeper_than(*type, max_json_nesting)) {
      type = arrow::utf8();
      note(fmt::format("nests more than {} deep, so it is read as a string of JSON", max_json_nesting));
    } else if (field->type()->id() == arrow::Type::DURATION) {
      constexpr std::array units = {"seconds", "milliseconds", "microseconds", "nanoseconds"};
      note(fmt::format("is a duration, and is read as a number of {}",
                       units.at(static_cast<const arrow::DurationType&>(*field->type()).unit())));
    }
    description.columns.push_back({.name = field->name(), .type = type});
  }
  return description;
}

std::unique_ptr<BlockReader> read_columnar(const ColumnarInput& input, const Converter& converter,
                                           const ReadRequest& request, ShareRead progress) {
  auto file = open_columnar(input);
  ColumnarPlan plan{input, Caster(converter, convert_json), file->schema()->field_names()};
  // Some writers leave a file with no columns for a part that has no rows.
  if (!plan.names.empty()) {
    for (const ColumnRequest& column : request.columns) {
      plan.columns.push_back(find_column(plan, column.name));
      plan.types.push_back(column.type);
    }
    plan.selected = plan.columns.empty() ? std::vector{0} : plan.columns;
    std::ranges::sort(plan.selected);
    plan.selected.erase(std::ranges::unique(plan.selected).begin(), plan.selected.end());
    guarded(input, [&] { file->select(plan.selected, request.block_bytes); });
  }
  return std::make_unique<ColumnarReader>(std::move(file), std::move(plan), std::move(progress));
}

}  // namespace edgemill
