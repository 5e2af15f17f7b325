#pragma once

#include <stop_token>

namespace edgemill::cli {

// From now on, Ctrl-C and SIGTERM request a stop through the token. The program ends outright on a second
// signal, or when the work does not heed the request because it is blocked on a pipe. That is safe, since
// graphs and output files change only in atomic steps. Call it once.
std::stop_token stop_on_interrupt();

}  // namespace edgemill::cli
