// Takes the compression and archives off a stored file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/files/archive.h"
#include "connectors/files/file_names.h"
#include "connectors/files/stored_file.h"

namespace edgemill {

// Bytes in one format: a whole file, or a member of an archive.
struct DataFile {
  FileFormat format;
  ByteStream bytes;
  SeekableFile stored;            // set if the bytes are the stored file's own
  std::int64_t stored_bytes = 0;  // of the file that they are in

  SeekableFile seekable() const { return stored ? stored : spool(*bytes, stored_bytes); }
};

// Throws UsageError unless it is empty or a value of a source's `compression`.
void check_compression(const std::string& name);

class Unpacker {
 public:
  // With `as_listed`, it reads no more than the file had when it was listed.
  Unpacker(const ListedFile& file, std::optional<FileFormat> declared_format, std::string compression = "",
           bool as_listed = false);

  // Ends the use of the one before. Throws DataError for damage, and for content that cannot be read.
  std::optional<DataFile> next();

  // Has hashed what was read in order.
  HashingInput& stored() const { return *stored_; }
  // Hashes as far as an outermost zip has been read.
  void catch_up() const;
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct OpenArchive {
    std::shared_ptr<Archive> archive;
    int layers;
  };

  std::optional<DataFile> unwrap(ByteStream bytes, int layers, bool is_unpacked = false);
  FileFormat choose_format(const PeekedInput& input) const;
  bool wants_member(const Archive& archive, const std::string& path);

  std::optional<FileFormat> declared_format_;
  std::string compression_;
  std::shared_ptr<HashingInput> stored_;
  std::vector<OpenArchive> archives_;  // from the outermost
  bool started_ = false;
  bool found_data_ = false;
  std::vector<std::string> notes_;
};

}  // namespace edgemill
