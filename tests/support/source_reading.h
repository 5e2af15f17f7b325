// Reads whole sources into plain text that tests can compare.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <arrow/api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "connectors/files/file_source.h"
#include "core/json_text.h"
#include "core/types.h"

namespace edgemill::test {

using Lines = std::vector<std::string>;

// Columns are written as "name: type, name: type".
inline ReadRequest request_for(const std::string& columns, std::int64_t block_bytes = 1 << 20) {
  ReadRequest request{.block_bytes = block_bytes};
  const Type record = parse_type("record<" + columns + ">");
  for (const auto& field : record->fields()) request.columns.push_back({field->name(), field->type()});
  return request;
}

// Each row as its values in JSON, joined by "|", or as "!LINE" if it has a fault.
inline void append_rows(Rows& rows, Lines& lines, std::vector<Problem>* rejects) {
  for (const auto& column : rows.columns) {
    EXPECT_EQ(column->length(), rows.count);
    EXPECT_TRUE(column->Validate().ok()) << column->Validate().ToString();
  }
  auto fault = rows.faults.begin();
  for (std::int64_t row = 0; row < rows.count; ++row) {
    if (fault != rows.faults.end() && fault->row == row) {
      Problem problem = rows.locate(row, fault->request);
      problem.what = (fault++)->what;
      lines.push_back(fmt::format("!{}", problem.line));
      if (rejects != nullptr) rejects->push_back(problem);
      continue;
    }
    Lines cells;
    for (const auto& column : rows.columns) append_json(cells.emplace_back(), *column, row);
    lines.push_back(fmt::format("{}", fmt::join(cells, "|")));
  }
  EXPECT_EQ(fault, rows.faults.end());
}

// Decodes each split's blocks last to first and after its reader is gone, as the contract allows.
inline Lines read_all(Source& source, const ReadRequest& request, std::vector<Problem>* rejects = nullptr) {
  Lines lines;
  for (const auto& split : source.splits()) {
    std::vector<std::unique_ptr<Block>> blocks;
    auto reader = split->open(request);
    while (auto block = reader->next()) blocks.push_back(std::move(block));
    EXPECT_EQ(reader->bytes_read(), split->bytes());
    Position position = reader->position();
    position.rows = 1;
    EXPECT_TRUE(source.find_unread({split}, {{"earlier", position}}).at(0).is_done);
    reader.reset();
    std::vector<std::unique_ptr<Rows>> decoded(blocks.size());
    for (std::size_t i = blocks.size(); i-- > 0;) decoded[i] = std::exchange(blocks[i], nullptr)->decode();
    for (const auto& rows : decoded) append_rows(*rows, lines, rejects);
  }
  return lines;
}

inline Lines read_file(const std::filesystem::path& file, const ReadRequest& request, SourceSpec spec = {},
                       std::vector<Problem>* rejects = nullptr) {
  spec.paths = {file};
  return read_all(*open_file_source(spec, ""), request, rejects);
}

// In the form that request_for takes.
inline std::string columns_of(const SourceDescription& description) {
  Lines columns;
  for (const auto& column : description.columns)
    columns.push_back(column.name + ": " + type_name(*column.type));
  return fmt::format("{}", fmt::join(columns, ", "));
}

template <class Exception>
auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(part));
}

}  // namespace edgemill::test
