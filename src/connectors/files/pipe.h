#pragma once

#include <mutex>

#include "connectors/files/stored_file.h"
#include "core/stopwatch.h"

namespace edgemill {

// A pipe can be read only once, so what comes through it is copied to a temporary file.
class Pipe {
 public:
  // Every source in this process that names the pipe shares one.
  static Pipe& of(const ListedFile& file);

  // Copies what has arrived or, with `to_end`, waits for all of it. Then describes the copy in `file`.
  void update(ListedFile& file, bool to_end);
  SeekableFile copy() const { return spool_.open(); }

  explicit Pipe(const ListedFile& file);
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

 private:
  std::mutex mutex_;
  std::string name_;
  Spool spool_;
  int descriptor_;
  std::int64_t bytes_ = 0;
  Clock::time_point last_arrival_ = Clock::now();
  bool has_ended_ = false;
  bool has_failed_ = false;
};

}  // namespace edgemill
