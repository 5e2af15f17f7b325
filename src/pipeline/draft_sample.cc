#include "pipeline/draft_sample.h"

#include <algorithm>
#include <charconv>

#include <arrow/array.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <simdjson.h>

#include "core/infer.h"
#include "core/json_text.h"
#include "core/names.h"

namespace edgemill::draft {
namespace {

constexpr std::size_t most_rows = 50'000;
constexpr std::size_t most_text_bytes = 8 << 20;
constexpr std::size_t parts_sharing_the_sample = 8;

struct Texts {
  std::vector<std::vector<std::string>> columns;  // of the request
  std::size_t rows = 0;
  std::size_t faults = 0;
  Problem first_fault;
  double coverage = 1;
};

// Returns the bytes of text added.
std::size_t add_rows(Rows& rows, std::int64_t count, Texts& texts) {
  std::size_t bytes = 0;
  auto fault = rows.faults.begin();
  for (std::int64_t row = 0; row < count; ++row) {
    if (fault != rows.faults.end() && fault->row == row) {
      if (texts.faults++ == 0) {
        texts.first_fault = rows.locate(row, fault->request);
        texts.first_fault.what = fault->what;
      }
      ++fault;
      continue;
    }
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      append_text(texts.columns[i].emplace_back(), *rows.columns[i], row);
      bytes += texts.columns[i].back().size() + 1;
    }
    ++texts.rows;
  }
  return bytes;
}

Texts read_texts(Source& source, const ReadRequest& request) {
  const auto splits = source.splits();
  const std::size_t shares = std::clamp<std::size_t>(splits.size(), 1, parts_sharing_the_sample);
  const std::size_t share_of_rows = most_rows / shares;
  Texts texts{.columns = std::vector<std::vector<std::string>>(request.columns.size())};
  std::size_t all_text_bytes = 0;
  double bytes_sampled = 0;
  double bytes_stored = 0;
  for (const auto& split : splits) {
    bytes_stored += static_cast<double>(split->bytes());
    if (texts.rows + texts.faults >= most_rows || all_text_bytes >= most_text_bytes) continue;
    const auto reader = split->open(request);
    std::int64_t rows_left = share_of_rows;
    std::size_t text_bytes = 0;
    while (rows_left > 0 && text_bytes < most_text_bytes / shares) {
      const auto block = reader->next();
      if (!block) break;
      const auto rows = block->decode();
      text_bytes += add_rows(*rows, std::min(rows->count, rows_left), texts);
      rows_left -= rows->count;
    }
    all_text_bytes += text_bytes;
    // The last block may hold more rows than were taken.
    const auto taken = static_cast<double>(share_of_rows);
    const bool has_ended = rows_left > 0 && text_bytes < most_text_bytes / shares;
    bytes_sampled += has_ended ? static_cast<double>(split->bytes())
                               : static_cast<double>(reader->bytes_read()) * taken /
                                     (taken + static_cast<double>(std::max<std::int64_t>(-rows_left, 1)));
  }
  if (bytes_sampled < bytes_stored) texts.coverage = std::max(bytes_sampled, 1.0) / bytes_stored;
  return texts;
}

bool could_be_id(const arrow::DataType& type) {
  return type.id() == arrow::Type::STRING || type.id() == arrow::Type::FIXED_SIZE_BINARY ||
         arrow::is_integer(type.id());
}

// Inferred columns are read as the text that they are written in.
ReadRequest text_request(const SourceDescription& description) {
  ReadRequest request;
  for (const SourceColumn& column : description.columns) {
    if (arrow::is_nested(column.type->id()) || column.is_hidden) continue;
    if (column.inferred) {
      request.columns.push_back({column.name, arrow::utf8()});
    } else if (could_be_id(*column.type)) {
      request.columns.push_back({column.name, column.type});
    }
  }
  return request;
}

bool is_canonical_integer(const std::string& text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text;
}

std::string shape_of(std::string_view value) {
  std::string shape;
  for (const char c : value) {
    const bool is_letter =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<signed char>(c) < 0;
    const char sign = c >= '0' && c <= '9' ? '9' : is_letter ? 'a' : c;
    if (!shape.ends_with(sign)) shape += sign;
  }
  return shape;
}

// The description saw fewer rows than the sample, and a later one may need a wider type.
void widen_type(Column& column, const std::vector<std::string>& cells, const Converter& converter) {
  const auto fits = [&](const std::string& cell) { return converter.accepts(cell, *column.type); };
  const std::vector<std::string_view> views(cells.begin(), cells.end());
  const bool may_lose_zeros = arrow::is_integer(column.type->id());
  if (!may_lose_zeros && std::ranges::all_of(cells, fits)) return;
  static_cast<SourceColumn&>(column) = infer_column(column.name, views, converter);
}

void add_values(Column& column, std::vector<std::string> cells, const Converter& converter) {
  column.could_be_id = true;
  column.cells = std::move(cells);
  for (std::string& cell : column.cells) {
    if (converter.is_null_marker(cell)) cell.clear();
    if (cell.empty()) continue;
    ++column.filled;
    if (!column.values.insert(cell).second) continue;
    column.shapes.insert(shape_of(cell));
    column.is_integer = column.is_integer && is_canonical_integer(cell);
  }
}

// Names the value that keeps a column of numbers or dates from its type. Empty for any other text.
std::string describe_stray_value(const std::vector<std::string>& cells, const Converter& converter) {
  const auto is_value = [&](const std::string& cell) {
    return !cell.empty() && !converter.is_null_marker(cell);
  };
  const auto values = std::ranges::count_if(cells, is_value);
  for (const auto& [type, kind] :
       {std::pair(arrow::float64(), "numbers"), std::pair(timestamp_type(), "dates")}) {
    const auto is_stray = [&](const std::string& cell) {
      return is_value(cell) && !converter.accepts(cell, *type);
    };
    const auto strays = std::ranges::count_if(cells, is_stray);
    if (strays == 0 || 2 * strays >= values) continue;
    return fmt::format("most values are {}, but {} is not; declare the type to have such rows rejected", kind,
                       quote(*std::ranges::find_if(cells, is_stray)));
  }
  return "";
}

// Data frames write the integers of a column that has nulls as 1.0, and a float is never an id.
void note_float_key(const Column& column, const std::vector<std::string>& cells, Sample& sample) {
  if (column.type->id() != arrow::Type::DOUBLE || column.words.empty() ||
      !has_any({column.words.back()}, "id key pk fk src dst source target from to")) {
    return;
  }
  const auto whole =
      std::ranges::find_if(cells, [](const std::string& cell) { return cell.ends_with(".0"); });
  if (whole == cells.end()) return;
  sample.notes.push_back(fmt::format(
      "{} in {} is not used as an id, since {} is written as a float; if it is one, export it as integers",
      quote(column.name), sample.spec.name, quote(*whole)));
}

std::string describe_faults(const Texts& texts) {
  Problem first = texts.first_fault;
  const bool is_utf8 = simdjson::validate_utf8(std::exchange(first.text, {})) || first.line == 0;
  first.outcome = first.fix = "";
  return fmt::format("{} of the {} sampled rows cannot be read, first {}{}", texts.faults,
                     texts.rows + texts.faults, to_string(first),
                     is_utf8 ? "" : "; run init again with the file's --encoding");
}

}  // namespace

Sample sample_source(FoundSource source,
                     const std::function<std::unique_ptr<Source>(const SourceSpec&)>& open) {
  Sample sample{std::move(source)};
  const auto plain = open(sample.spec);
  const SourceDescription first_look = plain->describe({});
  const ReadRequest request = text_request(first_look);
  Texts texts = read_texts(*plain, request);
  sample.rows = texts.rows;
  sample.coverage = texts.coverage;

  const bool is_text = std::ranges::any_of(first_look.columns, &SourceColumn::inferred);
  if (is_text) sample.spec.spelling = propose_spelling(texts.columns, {});
  // JSON numbers have one spelling, and their points are no evidence about the strings.
  if (first_look.open_ended) sample.spec.spelling.decimal_mark = sample.spec.spelling.thousands_mark = "";
  const Converter converter(sample.spec.spelling);
  const SourceDescription description = is_text ? open(sample.spec)->describe({}) : first_look;
  if (!sample.has_no_header)
    sample.notes.insert(sample.notes.end(), description.notes.begin(), description.notes.end());
  if (texts.faults > 0) sample.notes.push_back(describe_faults(texts));

  for (const SourceColumn& described : description.columns) {
    if (described.name.empty() || described.is_hidden) continue;
    Column& column = sample.columns.emplace_back(Column{described, words_of(described.name)});
    const auto requested = std::ranges::find(request.columns, column.name, &ColumnRequest::name);
    if (requested == request.columns.end()) continue;
    std::vector<std::string>& cells = texts.columns[requested - request.columns.begin()];
    if (column.inferred && !description.open_ended) widen_type(column, cells, converter);
    if (column.inferred && column.type->id() == arrow::Type::STRING && column.ambiguity.empty()) {
      column.ambiguity = describe_stray_value(cells, converter);
    }
    note_float_key(column, cells, sample);
    if (could_be_id(*column.type)) add_values(column, std::move(cells), converter);
  }
  return sample;
}

}  // namespace edgemill::draft
