// The bytes of a file as they are stored.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <arrow/io/type_fwd.h>

#include "connectors/files/listing.h"
#include "core/source.h"
#include "formats/text_input.h"

struct XXH3_state_s;

namespace edgemill {

// An open file, which any number of threads may read at an offset.
using SeekableFile = std::shared_ptr<arrow::io::RandomAccessFile>;

// A pipe is read to its end the first time that this process opens it, and later opens share that copy.
SeekableFile open_file(const ListedFile& file);

// Copies the rest of the input to a temporary file that has no name, so nothing is left after a crash.
SeekableFile spool(TextInput& input);

// One pass over a file, up to the size that it had at the start, which hashes what it passes.
class HashingInput final : public TextInput {
 public:
  HashingInput(SeekableFile file, std::string name);

  const std::string& name() const override { return name_; }
  std::size_t read(std::span<char> buffer) override;

  // For formats that read the file out of order: hashes up to this share of it, from 0 to 1.
  void catch_up(double share);

  const SeekableFile& file() const { return file_; }
  std::int64_t offset() const { return offset_; }
  // Hashes whatever is left.
  Position end_position();

 private:
  SeekableFile file_;
  std::string name_;
  std::int64_t size_;
  std::int64_t offset_ = 0;
  std::shared_ptr<XXH3_state_s> hash_;
};

}  // namespace edgemill
