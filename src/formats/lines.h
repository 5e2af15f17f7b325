// Delimited text in which every line is a row, whatever its number of cells; docs/delimited-text.md has the
// rules.
#pragma once

#include "edgemill/job.h"
#include "formats/text_input.h"

namespace edgemill {

// Every mistake in skip_pattern.
std::vector<Problem> check_skip_pattern(const SourceSpec& spec);

// As describe_csv and read_csv.
SourceDescription describe_lines(std::unique_ptr<TextInput> input, const SourceSpec& spec);
std::unique_ptr<BlockReader> read_lines(std::unique_ptr<TextInput> input, const SourceSpec& spec,
                                        const ReadRequest& request);

// The text with each line that the pattern matches left empty, so that the others keep their numbers.
std::unique_ptr<TextInput> blank_lines(std::unique_ptr<TextInput> input, const std::string& pattern);

}  // namespace edgemill
