#include "connectors/files/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <cstdio>

#include <arrow/io/interfaces.h>

#include "core/arrow_status.h"

namespace edgemill {
namespace {

// libarchive recodes members' names for the thread's locale, and loses those that it cannot hold.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

}  // namespace

Archive::Archive(std::string name)
    : archive_name_(std::move(name)),
      buffer_(64 << 10, '\0'),
      handle_(archive_read_new(), archive_read_free) {
  if (!handle_) throw std::bad_alloc();
}

std::shared_ptr<Archive> Archive::zip(SeekableFile file, std::string name) {
  auto result = std::make_shared<Archive>(std::move(name));
  result->file_bytes_ = require(file->GetSize(), result->archive_name_);
  result->file_ = std::move(file);
  archive_read_support_format_zip_seekable(result->handle_.get());
  archive_read_set_seek_callback(result->handle_.get(), [](archive*, void* self, la_int64_t to, int whence) {
    return static_cast<Archive*>(self)->seek(to, whence);
  });
  result->open();
  return result;
}

std::shared_ptr<Archive> Archive::tar(ByteStream input) {
  auto result = std::make_shared<Archive>(input->name());
  result->stream_ = std::move(input);
  archive_read_support_format_tar(result->handle_.get());
  result->open();
  return result;
}

std::shared_ptr<Archive> Archive::filtered(ByteStream input) {
  auto result = std::make_shared<Archive>(input->name());
  result->member_name_ = input->name();
  result->stream_ = std::move(input);
  archive_read_support_filter_xz(result->handle_.get());
  archive_read_support_filter_lzma(result->handle_.get());
  archive_read_support_filter_compress(result->handle_.get());
  archive_read_support_format_raw(result->handle_.get());
  archive_read_support_format_empty(result->handle_.get());
  result->open();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(result->handle_.get(), &entry);
  result->check(status, result->archive_name_);
  if (archive_filter_count(result->handle_.get()) < 2)
    throw damaged_file(result->archive_name_, "it is not compressed in that way");
  result->member_ended_ = status == ARCHIVE_EOF;
  return result;
}

void Archive::open() {
  const auto read_more = [](archive*, void* data, const void** bytes) -> la_ssize_t {
    auto* self = static_cast<Archive*>(data);
    *bytes = self->buffer_.data();
    return self->fetch();
  };
  check(archive_read_open(handle_.get(), this, nullptr, read_more, nullptr), archive_name_);
}

std::int64_t Archive::fetch() noexcept {
  try {
    if (stream_) return static_cast<std::int64_t>(stream_->read(buffer_));
    const auto count = require(file_->ReadAt(offset_, std::ssize(buffer_), buffer_.data()), archive_name_);
    offset_ += count;
    return count;
  } catch (...) {
    failure_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

std::int64_t Archive::seek(std::int64_t offset, int whence) noexcept {
  const std::int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? offset_ : file_bytes_;
  if (offset < -origin || offset > file_bytes_ - origin) return ARCHIVE_FATAL;
  return offset_ = origin + offset;
}

void Archive::check(std::int64_t result, const std::string& name) {
  if (failure_) std::rethrow_exception(failure_);
  if (result >= 0) return;
  const char* cause = archive_error_string(handle_.get());
  throw damaged_file(name, cause != nullptr ? cause : "it cannot be unpacked");
}

// libarchive accepts a tar that stops between two members, and one whose compression is damaged further on.
void Archive::check_end_of_tar() {
  if (archive_filter_bytes(handle_.get(), 0) == archive_read_header_position(handle_.get())) {
    throw damaged_file(archive_name_, "the archive has no end mark");
  }
  while (stream_->read(buffer_) > 0) {
  }
}

std::optional<std::string> Archive::next_member() {
  const Utf8Locale locale;
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    // A warning is about the name or the owner, but a damaged header (ARCHIVE_RETRY) would lose a member.
    check(status == ARCHIVE_WARN ? ARCHIVE_OK : status, archive_name_);
    if (status == ARCHIVE_EOF) {
      if (stream_) check_end_of_tar();
      return std::nullopt;
    }
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    const char* stored_path = archive_entry_pathname(entry);
    std::string path =
        std::filesystem::path(stored_path != nullptr ? stored_path : "?").lexically_normal().relative_path();
    member_name_ = archive_name_ + '/' + path;
    member_is_special_ =
        archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr;
    member_ended_ = false;
    if (archive_entry_is_encrypted(entry) != 0) {
      throw DataError(Problem{.file = member_name_,
                              .what = "the archive is protected by a password",
                              .fix = "unpack it, and name the files in path"});
    }
    return path;
  }
}

double Archive::share_read() const {
  return file_ ? static_cast<double>(offset_) / static_cast<double>(file_bytes_) : 0;
}

std::size_t Archive::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size() && !member_ended_) {
    const la_ssize_t count = archive_read_data(handle_.get(), &buffer[filled], buffer.size() - filled);
    check(count, member_name_);
    member_ended_ = count == 0;
    filled += count;
  }
  return filled;
}

}  // namespace edgemill
