// Ids as keys: byte strings that are equal exactly when the ids are. A string id is its bytes and an int64
// its 8 little-endian bytes. A composite id joins its parts, with a 4-byte length before each string.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "core/schema.h"

namespace edgemill {

Type arrow_type(IdPartType type);

// The keys of a batch of ids, from one utf8 or int64 array for each part.
class IdKeys {
 public:
  explicit IdKeys(const arrow::ArrayVector& parts);

  std::string_view operator[](std::size_t i) const {
    if (offsets_ == nullptr) return {bytes_ + i * sizeof(std::int64_t), sizeof(std::int64_t)};
    return {bytes_ + offsets_[i], static_cast<std::size_t>(offsets_[i + 1] - offsets_[i])};
  }

 private:
  std::shared_ptr<arrow::Array> owner_;
  const char* bytes_ = nullptr;
  const std::int32_t* offsets_ = nullptr;
};

// Whether stored bytes are safe to read as a key.
bool is_key_of(const IdType& type, std::string_view key);
// The id as people write it: itself, or a JSON array if it is composite.
std::string id_text(const IdType& type, std::string_view key);
// The inverse of id_text, or nothing if the text is no id of that type.
std::optional<std::string> parse_id(const IdType& type, std::string_view text);

// Builds an id column, as edgemill/graph.h describes it, for ids of the given types.
class IdColumnBuilder {
 public:
  explicit IdColumnBuilder(const std::vector<IdType>& types);
  ~IdColumnBuilder();

  const Type& type() const { return type_; }
  void append(const IdType& type, std::string_view key);
  void append_null();
  // Also makes it ready for the next batch.
  std::shared_ptr<arrow::Array> finish();

 private:
  struct Builders;
  Type type_;
  std::unique_ptr<Builders> builders_;
};

}  // namespace edgemill
