#include "core/hash_column.h"

#include <arrow/api.h>
#include <arrow/util/binary_view_util.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/json_text.h"

namespace edgemill {

void hash_column(const arrow::Array& column, std::vector<std::uint64_t>& hashes) {
  const auto add_all = [&](auto bytes_of) {
    const bool has_nulls = column.null_count() > 0;
    for (std::int64_t i = 0; i < column.length(); ++i) {
      const bool is_null = has_nulls && column.IsNull(i);
      const std::string_view bytes = is_null ? std::string_view() : bytes_of(i);
      hashes[i] = XXH3_64bits_withSeed(bytes.data(), bytes.size(), is_null ? ~hashes[i] : hashes[i]);
    }
  };
  if (arrow::is_binary_like(column.type_id())) {
    add_all([&](std::int64_t i) { return static_cast<const arrow::BinaryArray&>(column).GetView(i); });
  } else if (arrow::is_large_binary_like(column.type_id())) {
    add_all([&](std::int64_t i) { return static_cast<const arrow::LargeBinaryArray&>(column).GetView(i); });
  } else if (arrow::is_binary_view_like(column.type_id())) {
    const auto* views = static_cast<const arrow::BinaryViewArray&>(column).raw_values();
    const auto* buffers = column.data()->buffers.data() + 2;
    add_all([=](std::int64_t i) { return arrow::util::FromBinaryView(views[i], buffers); });
  } else if (const int width = column.type()->byte_width(); width > 0) {
    const char* values = column.data()->GetValues<char>(1, column.offset() * width);
    add_all([=](std::int64_t i) { return std::string_view(values + i * width, width); });
  } else {
    add_all([&, text = std::string()](std::int64_t i) mutable {
      text.clear();
      append_json(text, column, i);
      return std::string_view(text);
    });
  }
}

}  // namespace edgemill
