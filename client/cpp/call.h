// What every call needs from gRPC. Not part of the library's interface.
#pragma once

#include <grpcpp/channel.h>

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include <atomic>
#include "client/cpp/channel.h"
#include "client/cpp/credentials.h"
#include "client/cpp/messages.h"
#include "client/cpp/shared_replies.h"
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

  struct Link {
    explicit Link(std::shared_ptr<grpc::Channel> opened_channel)
        : channel(std::move(opened_channel)) {}

    std::shared_ptr<grpc::Channel> channel;
    Stub stub{channel};
    std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();
  };

  // A channel that has failed fails its calls until it next tries the server or its name, which can
  // be minutes away. So this gives a new one in its place.
  std::shared_ptr<Link> link() const;

  const Credentials credentials;
  mutable Sharing sharing;
  mutable std::atomic<bool> knows_columns = false;  // The server has said so.

 private:
  const ChannelOpener open_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<Link> link_;
};

// The context of one call. Destroying it cancels a call that has not finished.
class Call {
 public:
  enum Memory { kSends, kShares };

  Call(const Connection& connection, const CallOptions& options, Memory memory = kSends);

  grpc::ClientContext* context() { return &context_; }
  Stub& stub() const { return link_->stub; }

  CallSharing& sharing() { return *sharing_; }  // Of one that shares.

  // Raises the Error for any status but OK.
  void Finish(const grpc::Status& status);

 private:
  const Credentials& credentials_;
  const std::shared_ptr<Connection::Link> link_;
  std::optional<CallSharing> sharing_;
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

// An older server would pass over the fields that it does not know, and answer another question.
void RequireColumns(const Connection& connection, const CallOptions& options);

// As Call::Finish(), for a call that was made some other way.
void Check(const grpc::Status& status);

// A call of one message each way.
template <typename Request, typename Response>
Response Ask(const Connection& connection,
             grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
             const Request& request, const CallOptions& options) {
  Call call(connection, options);
  Response response;
  call.Finish((call.stub().*method)(call.context(), request, &response));
  return response;
}

// The same, for a request that is a graph's name.
template <typename Request, typename Response>
Response AskAbout(const std::string& graph, const Connection& connection,
                  grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                  const CallOptions& options) {
  Request request;
  request.set_graph(CheckedGraphName(graph));
  return Ask(connection, method, request, options);
}

// Joins a streamed reply, by the Append() for its kind of piece and result.
template <typename Result, typename Piece, typename Stream>
Result ReadAll(Call& call, Stream& stream) {
  Result result;
  for (Piece piece; stream.Read(&piece);) {
    Append(piece, result);
    if constexpr (requires { AppendShared(call.sharing(), piece, result); }) {
      AppendShared(call.sharing(), piece, result);
    }
    if constexpr (requires { piece.graph_version(); }) {
      if (piece.graph_version() != 0) result.version = piece.graph_version();
    }
  }
  call.Finish(stream.Finish());
  return result;
}

}  // namespace hopwave::client
