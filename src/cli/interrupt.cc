#include "cli/interrupt.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>
#include <thread>

#include "cli/commands.h"

namespace edgemill::cli {
namespace {

constexpr std::chrono::seconds time_to_stop(2);

// A signal handler may post to a semaphore, but may not request a stop.
sem_t interrupted;
std::atomic_flag was_signalled;

[[noreturn]] void exit_at_once() {
  constexpr std::string_view message = "\nerror: interrupted\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(Exit::failed));
}

void on_signal(int /*number*/) {
  if (was_signalled.test_and_set()) exit_at_once();
  sem_post(&interrupted);
}

}  // namespace

std::stop_token stop_on_interrupt() {
  sem_init(&interrupted, 0, 0);
  std::stop_source source;
  std::thread([source]() mutable {
    while (sem_wait(&interrupted) != 0) continue;
    source.request_stop();
    std::this_thread::sleep_for(time_to_stop);
    exit_at_once();
  }).detach();

  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return source.get_token();
}

Interruptible::Interruptible() {
  sem_init(&interrupted, 0, 0);
  was_signalled.clear();
  watcher_ = std::thread([this] {
    while (sem_wait(&interrupted) != 0) continue;
    if (was_interrupted()) source_.request_stop();
  });
  struct sigaction action = {};
  action.sa_handler = on_signal;
  sigaction(SIGINT, &action, nullptr);
}

Interruptible::~Interruptible() {
  std::signal(SIGINT, SIG_IGN);
  sem_post(&interrupted);
  watcher_.join();
}

bool Interruptible::was_interrupted() { return was_signalled.test(); }

}  // namespace edgemill::cli
