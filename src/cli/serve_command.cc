#include <csignal>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"

namespace edgemill::cli {

Exit serve_command(server::ServerOptions options, const JobArguments& job) {
  // A browser that goes away must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  options.variables = read_assignments(job.variables, "--set");
  options.stop = stop_on_interrupt();
  server::serve(options, [](const std::string& url) {
    tell("The console for " + shown(std::filesystem::current_path().string()) +
         " is at the URL below. Ctrl-C stops it.");
    print(url);
  });
  return Exit::done;
}

}  // namespace edgemill::cli
