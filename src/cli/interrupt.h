#pragma once

#include <stop_token>
#include <thread>

namespace edgemill::cli {

// From now on, Ctrl-C and SIGTERM request a stop through the token. The program ends outright on a second
// signal, or when the work does not heed the request because it is blocked on a pipe. That is safe, since
// graphs and output files change only in atomic steps. Call it once.
std::stop_token stop_on_interrupt();

// For a prompt: while it lives, Ctrl-C requests a stop and ends a blocked read, and the program goes on.
class Interruptible {
 public:
  Interruptible();
  ~Interruptible();

  std::stop_token token() const { return source_.get_token(); }
  static bool was_interrupted();

 private:
  std::stop_source source_;
  std::thread watcher_;
};

}  // namespace edgemill::cli
