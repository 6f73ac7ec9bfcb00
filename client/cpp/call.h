// What every call needs from gRPC. Not part of the library's interface.
#pragma once

#include <grpcpp/channel.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "client/cpp/credentials.h"
#include "client/cpp/types.h"
#include "hopwave/v1/hopwave.grpc.pb.h"

namespace hopwave::client {

using Stub = v1::Hopwave::Stub;

// A method that takes a stream, and replies with one message.
template <typename Request, typename Response>
using UploadMethod = std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*)(grpc::ClientContext*,
                                                                            Response*);

struct Connection {
  // Raises as Client's constructor does. It connects when first used.
  explicit Connection(const std::string& address, Credentials given = {});

  Credentials credentials;
  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<Stub> stub;
};

// The context of one call. Destroying it cancels a call that has not finished.
class Call {
 public:
  Call(const Connection& connection, const CallOptions& options);

  grpc::ClientContext* context() { return &context_; }

  // Raises the Error for any status but OK.
  void Finish(const grpc::Status& status) const;

 private:
  const Credentials& credentials_;
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

// As Call::Finish(), for a call that was made some other way.
void Check(const grpc::Status& status);

// A call of one message each way.
template <typename Request, typename Response>
Response Ask(const Connection& connection,
             grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
             const Request& request, const CallOptions& options) {
  Call call(connection, options);
  Response response;
  call.Finish((*connection.stub.*method)(call.context(), request, &response));
  return response;
}

// Joins a streamed reply, by the Append() for its kind of piece and result.
template <typename Result, typename Piece, typename Stream>
Result ReadAll(const Call& call, Stream& stream) {
  Result result;
  for (Piece piece; stream.Read(&piece);) {
    Append(piece, result);
    if constexpr (requires { piece.graph_version(); }) {
      if (piece.graph_version() != 0) result.version = piece.graph_version();
    }
  }
  call.Finish(stream.Finish());
  return result;
}

}  // namespace hopwave::client
