#include "proto/wire.h"

#include <google/protobuf/stubs/common.h>
#include <grpc/grpc.h>

#include <mutex>

namespace hopwave::wire {

void KeepGrpcRunning() {
  static std::once_flag once;
  std::call_once(once, grpc_init);
}

std::string ToValidUtf8(std::string_view text) {
  std::string valid(text);
  // It writes to the buffer only if there is something to replace.
  google::protobuf::internal::UTF8CoerceToStructurallyValid({text.data(), text.size()},
                                                            valid.data(), '?');
  return valid;
}

}  // namespace hopwave::wire
