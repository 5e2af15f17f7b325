// Strict conversion of text to the scalar types; docs/values.md lists the spellings.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "core/source.h"
#include "core/types.h"
#include "edgemill/job.h"

namespace edgemill {

// Why a text is not a value of a type.
struct ValueFault {
  std::string what;  // such as: cannot read "n/a" as float64
  std::string fix;
};

// Texts to convert. One whose data() is null is a null.
using TextCells = std::span<const std::string_view>;

// Every mistake in the options, with `what` and `fix` but no location.
std::vector<Problem> check_spelling(const Spelling& spelling);

// A Spelling, prepared. It is cheap to copy, and any number of threads may share one.
//
// Any text is a string, or a blob with no blob_format, as it stands: the caller has checked its UTF-8, and
// has asked is_null_marker() if the format calls for that. For every other type, blanks around the text are
// ignored, and an empty text or a null marker is null.
class Converter {
 public:
  // Throws UsageError with the problems of check_spelling().
  explicit Converter(const Spelling& spelling);

  const Spelling& spelling() const;
  bool is_null_marker(std::string_view text) const;

  // An array of a scalar `type` with a slot for every cell. A cell that cannot be read is null, and adds a
  // fault for `request` to the end of `faults`.
  std::shared_ptr<arrow::Array> convert(TextCells cells, const Type& type, int request,
                                        std::vector<RowFault>& faults) const;

  // Appends exactly one slot to a builder of a scalar type: the value, or a null if there is a fault.
  std::optional<ValueFault> append(std::string_view text, arrow::ArrayBuilder& builder) const;

  // Whether append() would give no fault.
  bool accepts(std::string_view text, const arrow::DataType& type) const;

 private:
  struct Prepared;
  std::shared_ptr<const Prepared> prepared_;
};

// Orders faults by row and keeps the one added first for each, as Rows::faults wants them.
void keep_first_faults(std::vector<RowFault>& faults);

}  // namespace edgemill
