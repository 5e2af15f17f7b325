// Chooses the front end by the program's name, and turns errors into messages and exit statuses.
#include <algorithm>
#include <csignal>
#include <exception>
#include <new>

#include <tbb/global_control.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "core/failure.h"

namespace edgemill::cli {
namespace {

Exit run_program(int count, char** words) {
  // Passing a limit on file size is then a failed write, which is reported like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    if (std::filesystem::path(words[0]).stem() == "hugegraph-loader")
      return loader_command({words + 1, words + count});
    if (count > 1 && words[1] == std::string_view("hugegraph-loader"))
      return loader_command({words + 2, words + count});
    // Nutch's long flags have one dash.
    std::vector<const char*> respelt(words, words + count);
    for (const char* flag : {"--crawlId", "--overwrite"})
      std::ranges::replace_if(respelt, [&](std::string_view word) { return word == flag + 1; }, flag);
    return run_command_line(count, respelt.data());
  } catch (const std::exception&) {
    const Failure failure = Failure::caught();
    for (const Problem& problem : failure.problems) tell("error: " + to_string(problem));
    return failure.kind == Failure::Kind::usage ? Exit::wrong_usage : Exit::failed;
  }
}

}  // namespace
}  // namespace edgemill::cli

int main(int count, char** words) {
  tbb::task_scheduler_handle pool{tbb::attach{}};
  const auto status = edgemill::cli::run_program(count, words);
  // A thread that has used OpenSSL calls it again as it ends, so the pool must be gone before exit frees
  // OpenSSL's locks.
  tbb::finalize(pool, std::nothrow);
  return static_cast<int>(status);
}
