// hopwave-server --check-health.
#pragma once

#include "server/process/flags.h"

namespace hopwave::server {

// Asks the server that runs with these flags. Raises kUnavailable unless it answers SERVING.
void CheckHealth(const Flags& flags);

}  // namespace hopwave::server
