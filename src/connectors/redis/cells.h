#pragma once

#include <arrow/type_fwd.h>

#include "connectors/redis/description.h"

namespace edgemill::redis {

// One column being built. A call that returns false has added nothing, as the value does not fit the type.
class Cells {
 public:
  // The field must outlive it.
  Cells(const Field& field, std::size_t rows);
  Cells(Cells&&) noexcept;
  ~Cells();

  const Field& field() const { return field_; }
  bool takes_text() const { return takes_text_; }

  bool add_null();
  bool add_boolean(bool value);
  bool add_integer(std::int64_t value);
  bool add_real(double value);
  // The bytes stay as they are, UTF-8 or not.
  bool add_text(std::string_view text);
  // A value of any type, spelt as Java reads it.
  bool add_spelt(std::string_view text);

  std::shared_ptr<arrow::Array> finish();

 private:
  template <class Builder, class Value>
  bool add(Value value);
  bool add_time(std::string_view text);

  const Field& field_;
  arrow::Type::type id_;
  bool takes_text_;
  std::unique_ptr<arrow::ArrayBuilder> builder_;
};

// The first `count` code points.
std::string_view cut_text(std::string_view text, std::size_t count);

}  // namespace edgemill::redis
