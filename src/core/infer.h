// What a sample of text says about a column's type and a source's spelling.
#pragma once

#include <string>
#include <vector>

#include "core/convert.h"
#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill {

// The narrowest of bool, int64, float64, date, timestamp, uuid and string that holds every value of the
// sample and loses nothing, such as a leading zero. Nulls are ignored; a sample with no value is string.
SourceColumn infer_column(std::string name, TextCells sample, const Converter& converter);

// `declared`, plus the options that the samples call for beyond doubt: date_format, timestamp_format,
// decimal_mark, thousands_mark and null_values. There is one sample for each column of a source, without its
// nulls. Pass every column that can be read as text, since no option is proposed that would spoil another
// column. An option that is already declared stays as it is.
Spelling propose_spelling(const std::vector<std::vector<std::string>>& samples, const Spelling& declared);

}  // namespace edgemill
