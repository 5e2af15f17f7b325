// Layers between a file's stored bytes and its text. Each is a TextInput, though only the last holds text.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <arrow/util/type_fwd.h>

#include "formats/text_input.h"

namespace edgemill {

using ByteStream = std::shared_ptr<TextInput>;

// Shows the first bytes of a stream without using them up.
class PeekedInput final : public TextInput {
 public:
  explicit PeekedInput(ByteStream input);

  const std::string& name() const override { return input_->name(); }
  std::size_t read(std::span<char> buffer) override;

  // The first 512 bytes, or all that there are, less those read or skipped.
  std::string_view head() const { return std::string_view(head_).substr(used_); }
  void skip(std::size_t count) { used_ += count; }

 private:
  ByteStream input_;
  std::string head_;
  std::size_t used_ = 0;
};

// Reads any number of concatenated streams. Throws DataError if one is cut short or fails its checksum.
ByteStream decompress(ByteStream input, arrow::Compression::type codec);

// For a compressed stream or an archive that cannot be read to its end.
DataError damaged_file(const std::string& name, std::string_view cause);

bool is_utf8(const std::string& encoding);

// Throws UsageError unless the name is empty or an encoding.
void check_encoding(const std::string& encoding);

// UTF-8 with no byte order mark.
std::unique_ptr<TextInput> decode_text(ByteStream input, const std::string& encoding);

}  // namespace edgemill
