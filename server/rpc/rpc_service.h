// A gRPC service whose handlers are plain methods. It takes the place of the generated one, which
// would parse a request before anyone could say that there is no room for it.
#pragma once

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <deque>
#include <string>

#include "server/dispatcher.h"
#include "server/message_memory.h"
#include "server/replies.h"
#include "server/requests.h"

namespace hopwave::server {

// gRPC keeps a lone reply until it has been sent, which is after its handler has returned.
template <typename Response>
struct CountedReply {
  MessageMemory memory;
  Response message;
};

}  // namespace hopwave::server

template <typename Response>
class grpc::SerializationTraits<hopwave::server::CountedReply<Response>> {
 public:
  static Status Serialize(const hopwave::server::CountedReply<Response>& reply, ByteBuffer* bytes,
                          bool* owned) {
    return SerializationTraits<Response>::Serialize(reply.message, bytes, owned);
  }
};

namespace hopwave::server {

// Each Add() takes a handler whose parameters show which of the call's two sides stream.
template <typename Self>
class RpcService : public grpc::Service {
 protected:
  explicit RpcService(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  template <typename Request, typename Response>
  void Add(Method method, void (Self::*handler)(Call&, const Request&, Response&)) {
    using Reply = CountedReply<Response>;
    const auto run = [=, this](Self* self, Context* context, const Bytes* bytes, Reply* reply) {
      return WithRequest<Request>(method, context, *bytes, [&](Call& call, const Request& request) {
        (self->*handler)(call, request, reply->message);
        if (method.only_reads()) reply->memory.Cover(reply->message);
      });
    };
    Register<grpc::internal::RpcMethodHandler<Self, Bytes, Reply>>(method, Kind::NORMAL_RPC, run);
  }

  template <typename Request, typename Response>
  void Add(Method method, void (Self::*handler)(Call&, const Request&, Send<Response>)) {
    const auto run = [=, this](Self* self, Context* context, const Bytes* bytes,
                               grpc::ServerWriter<Response>* stream) {
      return WithRequest<Request>(method, context, *bytes, [&](Call& call, const Request& request) {
        (self->*handler)(call, request, call.Sender(*stream));
      });
    };
    Register<grpc::internal::ServerStreamingHandler<Self, Bytes, Response>>(
        method, Kind::SERVER_STREAMING, run);
  }

  template <typename Request, typename Response>
  void Add(Method method, void (Self::*handler)(Call&, Receive<Request>, Response&)) {
    const auto run = [=, this](Self* self, Context* context, grpc::ServerReader<Bytes>* stream,
                               Response* response) {
      return dispatcher_.Handle(method, context, [&](Call& call) {
        (self->*handler)(call, call.Receiver(*stream), *response);
      });
    };
    Register<grpc::internal::ClientStreamingHandler<Self, Bytes, Response>>(
        method, Kind::CLIENT_STREAMING, run);
  }

  template <typename Request, typename Response>
  void Add(Method method, void (Self::*handler)(Call&, Receive<Request>, Send<Response>)) {
    const auto run = [=, this](Self* self, Context* context,
                               grpc::ServerReaderWriter<Response, Bytes>* stream) {
      return dispatcher_.Handle(method, context, [&](Call& call) {
        (self->*handler)(call, call.Receiver(*stream), call.Sender(*stream));
      });
    };
    Register<grpc::internal::BidiStreamingHandler<Self, Bytes, Response>>(
        method, Kind::BIDI_STREAMING, run);
  }

 private:
  using Bytes = grpc::ByteBuffer;
  using Context = grpc::ServerContext;
  using Kind = grpc::internal::RpcMethod::RpcType;

  template <typename Handler, typename Run>
  void Register(Method method, Kind kind, Run run) {
    const std::string& path =
        paths_.emplace_back("/hopwave.v1.Hopwave/" + std::string(method.name()));
    AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), kind,
                                                   new Handler(run, static_cast<Self*>(this))));
  }

  // The bytes are this call's alone, and are freed before it waits for its turn.
  template <typename Request, typename Run>
  grpc::Status WithRequest(Method method, Context* context, const Bytes& bytes, Run run) {
    MessageMemory memory;
    Request request;
    return dispatcher_.Handle(
        method, context, [&](Call& call) { run(call, request); },
        [&] { memory.Parse(const_cast<Bytes&>(bytes), request); });
  }

  Dispatcher& dispatcher_;
  std::deque<std::string> paths_;
};

}  // namespace hopwave::server
