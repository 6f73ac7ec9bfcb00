// hopwave-server as a process: its start, its signals, and its end.
#pragma once

namespace hopwave::server {

// Returns the exit status, or ends the process with it. No other thread may have been started.
int Main(int argc, const char* const* argv);

}  // namespace hopwave::server
