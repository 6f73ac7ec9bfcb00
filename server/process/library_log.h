// The complaints of gRPC and protobuf.
#pragma once

namespace hopwave::server {

// Sends them to Log(), in place of standard error. Call it once.
void CaptureLibraryLogs();

}  // namespace hopwave::server
