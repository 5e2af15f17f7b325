// Delimited text: CSV, TSV and the like; docs/delimited-text.md has the rules.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/source.h"
#include "edgemill/job.h"
#include "formats/text_input.h"

namespace edgemill {

// Every mistake in delimiter, quote, comment, skip_lines and header, with `what` and `fix` but no location.
// The functions below throw these, and those of check_spelling(), as a UsageError.
std::vector<Problem> check_csv_options(const SourceSpec& spec);

// Samples the start of one file; `expected` is as for Source::describe. A file with no header and no rows
// has no columns. `spec.format` "tsv" only makes a tab the likeliest delimiter.
SourceDescription describe_csv(TextInput& input, const SourceSpec& spec,
                               const std::vector<std::string>& expected);

// Finds this file's own header, and throws DataError if it lacks a requested column. An empty file has no
// rows and lacks nothing.
std::unique_ptr<BlockReader> read_csv(std::unique_ptr<TextInput> input, const SourceSpec& spec,
                                      const ReadRequest& request);

}  // namespace edgemill
