#include "proto/wire.h"

#include <grpc/grpc.h>
#include <utf8.h>

#include <iterator>
#include <mutex>

namespace hopwave::wire {

void KeepGrpcRunning() {
  static std::once_flag once;
  std::call_once(once, grpc_init);
}

std::string ToValidUtf8(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid), '?');
  return valid;
}

}  // namespace hopwave::wire
