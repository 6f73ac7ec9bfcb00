// What every call needs from gRPC. Not part of the library's interface.
#pragma once

#include <grpcpp/channel.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "client/cpp/types.h"
#include "hopwave/v1/hopwave.grpc.pb.h"

namespace hopwave::client {

struct Connection {
  // Raises kInvalidArgument for a URL. It connects when first used.
  explicit Connection(const std::string& address);

  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<v1::Hopwave::Stub> stub;
};

// The context of one call. Destroying it cancels a call that has not finished.
class Call {
 public:
  explicit Call(const CallOptions& options);

  grpc::ClientContext* context() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

// Raises the Error for any status but OK.
void Check(const grpc::Status& status);

// Joins a streamed reply, by the Append() for its kind of piece and result.
template <typename Result, typename Piece, typename Stream>
Result ReadAll(Stream& stream) {
  Result result;
  for (Piece piece; stream.Read(&piece);) {
    Append(piece, result);
    if constexpr (requires { piece.graph_version(); }) {
      if (piece.graph_version() != 0) result.version = piece.graph_version();
    }
  }
  Check(stream.Finish());
  return result;
}

}  // namespace hopwave::client
