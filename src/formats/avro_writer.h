#pragma once

#include <arrow/io/type_fwd.h>

#include "formats/avro_container.h"
#include "formats/avro_encoder.h"

namespace edgemill::avro {

// The bytes of a container file. Any number of threads may share one.
class ContainerWriter {
 public:
  // An empty codec is deflate. Throws UsageError for an unknown one, or columns that the schema cannot take.
  ContainerWriter(arrow::FieldVector columns, const std::optional<Schema>& schema, const std::string& codec);

  std::string header() const;
  // Blocks of the rows for which `is_wanted` holds. A row that does not fit is left out, and shown to
  // `on_misfit`.
  std::string blocks(const arrow::ArrayVector& columns, const std::function<bool(std::int64_t)>& is_wanted,
                     const std::function<void(std::int64_t, const Misfit&)>& on_misfit) const;

 private:
  Encoder encoder(const arrow::ArrayVector& columns) const;

  arrow::FieldVector columns_;
  Schema schema_;
  Header header_;
};

}  // namespace edgemill::avro
