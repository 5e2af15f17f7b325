// Zip, tar and xz, through libarchive.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "connectors/files/byte_streams.h"
#include "connectors/files/stored_file.h"

struct archive;

namespace edgemill {

// Reads as the member that next_member() last named. Damage throws DataError.
class Archive final : public TextInput {
 public:
  // The list of a zip's members is at its end, so it needs a file and not a stream.
  static std::shared_ptr<Archive> zip(SeekableFile file, std::string name);
  static std::shared_ptr<Archive> tar(ByteStream input);
  // For xz, lzma and Unix compress. Ready to read: it has one member, with the name of the input.
  static std::shared_ptr<Archive> filtered(ByteStream input);

  explicit Archive(std::string name);

  // The path, inside the archive, of the next member that is not a folder.
  std::optional<std::string> next_member();
  const std::string& archive_name() const { return archive_name_; }
  // Whether the member is a link or a device, and so has no bytes of its own.
  bool member_is_special() const { return member_is_special_; }
  // How far into its file a zip has been read, from 0 to 1.
  double share_read() const;

  const std::string& name() const override { return member_name_; }
  std::size_t read(std::span<char> buffer) override;

 private:
  void open();
  std::int64_t fetch() noexcept;
  std::int64_t seek(std::int64_t offset, int whence) noexcept;
  void check(std::int64_t result, const std::string& name);
  void check_end_of_tar();

  std::string archive_name_;
  std::string member_name_;
  bool member_is_special_ = false;
  bool member_ended_ = false;
  ByteStream stream_;
  SeekableFile file_;
  std::int64_t file_bytes_ = 0;
  std::int64_t offset_ = 0;
  std::string buffer_;
  std::exception_ptr failure_;  // an exception must not pass through libarchive
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace edgemill
