// Decoding whole records of delimited text into typed columns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/convert.h"
#include "core/source.h"
#include "formats/csv_layout.h"
#include "formats/csv_window.h"

namespace edgemill {

// What all the blocks of a file share.
struct CsvPlan {
  std::string file;
  CsvLayout layout;
  Converter converter;
  std::vector<ColumnRequest> requests;
  std::vector<std::int32_t> columns;  // of the layout, one for each request
};

std::unique_ptr<Block> make_csv_block(std::shared_ptr<const CsvPlan> plan, CsvChunk chunk);

}  // namespace edgemill
