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

std::string last_error();
int open_descriptor(const ListedFile& file);
// For a pipe, its copy so far.
SeekableFile open_file(const ListedFile& file);

// A temporary file that has no name, so nothing is left after a crash.
class Spool {
 public:
  // `name` is what it is a copy of.
  explicit Spool(std::string name);

  void append(std::span<const char> bytes);
  // Its GetSize() is what had been appended by then, but it reads later bytes too.
  SeekableFile open() const;

 private:
  IoError failure() const;

  std::string name_;
  std::string folder_;
  std::shared_ptr<arrow::io::FileOutputStream> writer_;
};

// A copy of the rest of the input, which was unpacked from a file of `stored_bytes`. Throws DataError if it
// is out of all proportion to that, before it fills the disk.
SeekableFile spool(TextInput& input, std::int64_t stored_bytes);

// As Position::hash.
class RunningHash {
 public:
  RunningHash();
  void add(std::span<const char> bytes);
  std::string text() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

// One pass over the start of a file, which hashes what it passes.
class HashingInput final : public TextInput {
 public:
  HashingInput(SeekableFile file, std::string name, std::int64_t size);

  const std::string& name() const override { return name_; }
  std::size_t read(std::span<char> buffer) override;

  void hash_up_to(std::int64_t offset);
  // For formats that read the file out of order: hashes up to this share of it, from 0 to 1.
  void catch_up(double share);
  // Reads on up to that size, unless the file is shorter or the last bytes read are no longer there.
  bool extend(std::int64_t size);

  const SeekableFile& file() const { return file_; }
  std::int64_t size() const { return size_; }
  std::int64_t offset() const { return offset_; }
  // The bytes so far, and their hash.
  Position position() const;

 private:
  SeekableFile file_;
  std::string name_;
  std::int64_t size_;
  std::int64_t offset_ = 0;
  std::string tail_;
  RunningHash hash_;
};

}  // namespace edgemill
