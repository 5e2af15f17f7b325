#include "formats/csv.h"

#include <algorithm>
#include <set>
#include <utility>

#include <arrow/array.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/infer.h"
#include "core/names.h"
#include "formats/csv_block.h"

namespace edgemill {
namespace {

constexpr std::size_t described_bytes = 1 << 20;

CsvPlan start_plan(CsvWindow& window, const SourceSpec& spec, const std::vector<std::string>& expected) {
  std::vector<Problem> problems = check_csv_options(spec);
  std::ranges::move(check_spelling(spec.spelling), std::back_inserter(problems));
  if (!problems.empty()) throw UsageError(std::move(problems));
  CsvPlan plan{window.name(), read_layout(window, spec, expected), Converter(spec.spelling)};
  // No header was found, so only empty rows or an unclosed quote can follow.
  while (plan.layout.names.empty() && window.take_records(plan.layout.dialect, described_bytes)) {
  }
  return plan;
}

// Why none of the wanted names is there, if the layout suggests a cause.
std::string layout_fix(const CsvLayout& layout) {
  if (layout.names_are_made_up) {
    return "the file seems to have no header row; name its columns with header: [...] in the source";
  }
  const std::string other = other_delimiter(layout.header_text, layout.dialect, 0);
  if (layout.names.size() > 1 || other.empty()) return "";
  return fmt::format("the header is a single cell; if it should be several, set {} in the source", other);
}

Problem missing_column(const CsvPlan& plan, const std::string& name) {
  const CsvLayout& layout = plan.layout;
  const std::string cause = layout_fix(layout);
  return {.file = plan.file,
          .line = layout.header_line,
          .what = fmt::format("there is no column {}", quote(name)),
          .text = layout.header_text,
          .fix = cause.empty() ? suggest(name, layout.names, "columns") : cause};
}

// Whether the last line looks like a spreadsheet's sum. Nothing, if there are only empty lines.
std::optional<bool> ends_with_total(std::string_view text, const CsvDialect& dialect) {
  const std::size_t end = text.find_last_not_of("\r\n" + dialect.delimiter);
  if (end == std::string_view::npos) return std::nullopt;
  text.remove_prefix(text.find_last_of("\r\n", end) + 1);
  constexpr std::size_t longest_label = 32;
  text = text.substr(0, longest_label);
  std::string label(text.substr(0, text.find(dialect.delimiter)));
  std::erase_if(label, [&](char c) { return c == dialect.quote || c == ':'; });
  label = fold_name(label);
  return label == "total" || label == "totals" || label == "grand total" || label == "sum";
}

class CsvReader : public BlockReader {
 public:
  CsvReader(std::unique_ptr<TextInput> input, const SourceSpec& spec, const ReadRequest& request)
      : input_(std::move(input)),
        window_(*input_),
        block_bytes_(std::max<std::int64_t>(request.block_bytes, 1)) {
    std::vector<std::string> names;
    names.reserve(request.columns.size());
    for (const ColumnRequest& column : request.columns) names.push_back(column.name);
    CsvPlan plan = start_plan(window_, spec, names);
    plan.requests = request.columns;
    std::vector<Problem> problems;
    std::set<std::string> missing;
    for (const std::string& name : names) {
      if (const auto column = find_name(plan.layout.names, name)) {
        plan.columns.push_back(static_cast<std::int32_t>(*column));
      } else if (!plan.layout.names.empty() && missing.insert(name).second) {
        problems.push_back(missing_column(plan, name));
      }
    }
    if (!problems.empty()) throw DataError(std::move(problems));
    notes_ = plan.layout.notes;
    plan_ = std::make_shared<const CsvPlan>(std::move(plan));
  }

  std::unique_ptr<Block> next() override {
    std::optional<CsvChunk> chunk = window_.take_records(plan_->layout.dialect, block_bytes_);
    if (!chunk) {
      if (std::exchange(after_total_, false)) {
        notes_.push_back(printable(plan_->file) + ": the last row looks like a total, but is read as data");
      }
      return nullptr;
    }
    after_total_ = ends_with_total(chunk->text, plan_->layout.dialect).value_or(after_total_);
    return make_csv_block(plan_, std::move(*chunk));
  }

  bool holds_text() const override { return window_.holds_text(); }
  std::vector<std::string> notes() const override { return notes_; }

 private:
  std::unique_ptr<TextInput> input_;
  CsvWindow window_;
  std::size_t block_bytes_;
  std::shared_ptr<const CsvPlan> plan_;
  std::vector<std::string> notes_;
  bool after_total_ = false;
};

// Where a semicolon separates cells, the comma is often the decimal mark, and then 1.234 is over a thousand.
void doubt_decimal_point(SourceColumn& column, TextCells sample, const Spelling& spelling) {
  if (column.type->id() != arrow::Type::DOUBLE || !spelling.decimal_mark.empty() ||
      !spelling.thousands_mark.empty())
    return;
  const Converter grouped({.null_values = spelling.null_values, .decimal_mark = ",", .thousands_mark = "."});
  if (infer_column(column.name, sample, grouped).type->id() != arrow::Type::INT64) return;
  column.type = arrow::utf8();
  column.ambiguity =
      R"(its point may mark decimals or thousands; declare decimal_mark: ".", or decimal_mark: "," )"
      R"(with thousands_mark: ".")";
}

// What an exporting program did to a column that would otherwise load unseen as other values. Empty if
// nothing.
std::string export_artefact(const SourceColumn& column, TextCells sample, bool has_nulls) {
  const auto is_whole = [](std::string_view cell) { return cell.ends_with(".0"); };
  if (has_nulls && column.type->id() == arrow::Type::DOUBLE && std::ranges::all_of(sample, is_whole)) {
    return fmt::format(
        "has gaps and numbers such as {}, which is how pandas writes integers with gaps; "
        "if they are ids or integers, export the column as Int64",
        quote(sample.front()));
  }
  static const RE2 shortened(R"(\d([.,]\d+)?[eE]\+\d\d)");
  const auto is_shortened = [](std::string_view cell) { return RE2::FullMatch(cell, shortened); };
  const auto is_integer = [&](std::string_view cell) {
    return cell.find_first_not_of("0123456789") == std::string_view::npos || is_shortened(cell);
  };
  if (std::ranges::all_of(sample, is_integer) && std::ranges::any_of(sample, is_shortened)) {
    return fmt::format(
        "holds {}, which is how spreadsheets and R shorten a long integer; if it is an id, export the column "
        "as text",
        quote(*std::ranges::find_if(sample, is_shortened)));
  }
  if (std::ranges::count(sample, "\\N") == 0) return "";
  return R"(holds \N, which databases write for null; if it means that, add null_values: ['\N'] to the source)";
}

}  // namespace

std::vector<Problem> check_csv_options(const SourceSpec& spec) {
  std::vector<Problem> problems;
  const auto refuse = [&](std::string_view option, const std::string& value, std::string fix) {
    problems.push_back({.what = fmt::format("{} cannot be {}", option, quote(value)), .fix = std::move(fix)});
  };
  const std::string quote_mark = spec.quote.value_or("\"");
  const std::string reserved = std::string("\r\n\0", 3) + quote_mark.substr(0, 1);
  if (quote_mark.size() > 1 || (quote_mark.size() == 1 && static_cast<signed char>(quote_mark[0]) <= ' ') ||
      (quote_mark == "," && spec.delimiter.empty())) {
    refuse("quote", quote_mark, R"(use one ASCII character other than the delimiter, or "" for none)");
  }
  if (spec.delimiter == "\\t" || fold_name(spec.delimiter) == "tab") {
    refuse("delimiter", spec.delimiter, R"(for a tab, write "\t" in double quotes)");
  } else if (spec.delimiter.find_first_of(reserved) != std::string::npos) {
    refuse("delimiter", spec.delimiter, "use a text with no line break, NUL or quote in it");
  }
  if (spec.comment.find_first_of(reserved) != std::string::npos ||
      spec.comment.starts_with(spec.delimiter.empty() ? "," : spec.delimiter)) {
    refuse("comment", spec.comment,
           R"(use a mark such as "#", with no delimiter, line break or quote in it)");
  }
  if (spec.skip_lines.value_or(0) < 0)
    refuse("skip_lines", std::to_string(*spec.skip_lines), "use 0 or more");
  std::set<std::string> seen;
  for (const std::string& name : spec.header) {
    if (name.empty() || !seen.insert(name).second) {
      problems.push_back({.what = name.empty() ? "header has an empty name"
                                               : fmt::format("header has {} twice", quote(name)),
                          .fix = "give each column a name of its own"});
    }
  }
  return problems;
}

SourceDescription describe_csv(TextInput& input, const SourceSpec& spec,
                               const std::vector<std::string>& expected) {
  CsvWindow window(input);
  const auto plan = std::make_shared<CsvPlan>(start_plan(window, spec, expected));
  const CsvLayout& layout = plan->layout;
  const auto is_there = [&](const std::string& name) { return find_name(layout.names, name).has_value(); };
  if (!expected.empty() && std::ranges::none_of(expected, is_there) && !layout_fix(layout).empty()) {
    throw DataError(missing_column(*plan, expected.front()));
  }
  for (const std::string& name : layout.names) {
    plan->columns.push_back(static_cast<std::int32_t>(plan->requests.size()));
    plan->requests.push_back({name, arrow::utf8()});
  }
  const auto chunk = window.take_records(layout.dialect, described_bytes);
  const std::unique_ptr<Rows> rows = make_csv_block(plan, chunk.value_or(CsvChunk{.text = ""}))->decode();

  SourceDescription description{.notes = layout.notes};
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    const auto& texts = static_cast<const arrow::StringArray&>(*rows->columns[i]);
    std::vector<std::string_view> sample;
    for (std::int64_t row = 0; row < rows->count; ++row) {
      if (texts.IsValid(row)) sample.push_back(texts.GetView(row));
    }
    SourceColumn& column =
        description.columns.emplace_back(infer_column(layout.names[i], sample, plan->converter));
    if (layout.dialect.delimiter.starts_with(';')) doubt_decimal_point(column, sample, spec.spelling);
    const bool has_gaps = texts.null_count() > std::ssize(rows->faults);
    if (const std::string artefact = export_artefact(column, sample, has_gaps);
        !artefact.empty() && find_name(expected, column.name)) {
      description.notes.push_back(
          fmt::format("{}: {} {}", printable(plan->file), quote(column.name), artefact));
    }
  }
  return description;
}

std::unique_ptr<BlockReader> read_csv(std::unique_ptr<TextInput> input, const SourceSpec& spec,
                                      const ReadRequest& request) {
  return std::make_unique<CsvReader>(std::move(input), spec, request);
}

}  // namespace edgemill
