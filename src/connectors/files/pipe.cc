#include "connectors/files/pipe.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <utility>

namespace edgemill {

Pipe& Pipe::of(const ListedFile& file) {
  static std::mutex mutex;
  static std::map<std::pair<dev_t, ino_t>, Pipe> pipes;
  struct stat status{};
  if ((file.path.empty() ? fstat(STDIN_FILENO, &status) : stat(file.path.c_str(), &status)) != 0) {
    throw IoError(Problem{.file = file.shown, .what = "cannot be opened: " + last_error()});
  }
  const std::scoped_lock lock(mutex);
  return pipes.try_emplace({status.st_dev, status.st_ino}, file).first->second;
}

Pipe::Pipe(const ListedFile& file) : name_(file.shown), spool_(name_), descriptor_(open_descriptor(file)) {}

Pipe::~Pipe() { close(descriptor_); }

void Pipe::update(ListedFile& file, bool to_end) {
  constexpr std::int64_t most_at_once = 64 << 20;
  const std::scoped_lock lock(mutex_);
  // Reading on after a failure would pass the rest of the pipe off as all of it.
  if (std::exchange(has_failed_, true))
    throw IoError(Problem{.file = name_, .what = "an earlier read of it failed"});
  std::string buffer;
  for (const std::int64_t limit = bytes_ + most_at_once; !has_ended_ && (to_end || bytes_ < limit);) {
    pollfd waiting{.fd = descriptor_, .events = POLLIN};
    if (poll(&waiting, 1, to_end ? -1 : 0) == 0) break;
    buffer.resize(256 << 10);
    const ssize_t count = waiting.revents != 0 ? read(descriptor_, buffer.data(), buffer.size()) : -1;
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count < 0) throw IoError(Problem{.file = name_, .what = "cannot be read: " + last_error()});
    spool_.append(std::span(buffer).first(count));
    bytes_ += count;
    has_ended_ = count == 0;
    last_arrival_ = Clock::now();
  }
  has_failed_ = false;
  file.bytes = bytes_;
  file.has_ended = has_ended_;
  file.is_settled = has_ended_ || seconds_since(last_arrival_) >= seconds_to_settle;
}

}  // namespace edgemill
