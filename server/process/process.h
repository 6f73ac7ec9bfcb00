// The server as a process.
#pragma once

#include "server/process/flags.h"

namespace hopwave::server {

// Returns the exit status, or ends the process with it. No other thread may have been started.
int Main(int argc, const char* const* argv);

// Asks the server that runs with these flags. Raises kUnavailable unless it answers SERVING.
void CheckHealth(const Flags& flags);

}  // namespace hopwave::server
