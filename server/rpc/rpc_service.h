// A gRPC service whose handlers are plain functions. It takes the place of the generated one, which
// would parse a request before anyone could say that there is no room for it.
#pragma once

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <deque>
#include <memory>
#include <string>

#include "server/calls/dispatcher.h"
#include "server/calls/message_memory.h"
#include "server/rpc/served.h"

namespace hopwave::server {

// gRPC keeps a lone reply until it has been sent, which is after its handler has returned.
struct CountedReply {
  template <typename Response>
  Response& Make() {
    return static_cast<Response&>(*(message = std::make_unique<Response>()));
  }

  MessageMemory memory;
  std::unique_ptr<google::protobuf::Message> message;
};

}  // namespace hopwave::server

template <>
class grpc::SerializationTraits<hopwave::server::CountedReply> {
 public:
  static Status Serialize(const hopwave::server::CountedReply& reply, ByteBuffer* bytes,
                          bool* owned) {
    return SerializationTraits<google::protobuf::Message>::Serialize(*reply.message, bytes, owned);
  }
};

namespace hopwave::server {

// gRPC sees only bytes, so its templates are made once for each of the four kinds.
class RpcService final : public grpc::Service {
 public:
  RpcService(Dispatcher& dispatcher, std::unique_ptr<Served> served)
      : dispatcher_(dispatcher), served_(std::move(served)) {}

  template <typename Request, typename Response>
  void Add(Method method, Unary<Request, Response>* handler) {
    const auto run = [=, this](Self* /*self*/, Context* context, const Bytes* bytes, Reply* reply) {
      return WithRequest<Request>(method, context, *bytes, [&](Call& call, const Request& request) {
        handler(*served_, call, request, reply->Make<Response>());
        if (method.only_reads()) reply->memory.Cover(*reply->message);
      });
    };
    Register<grpc::internal::RpcMethodHandler<Self, Bytes, Reply>>(method, Kind::NORMAL_RPC, run);
  }

  template <typename Request, typename Response>
  void Add(Method method, Download<Request, Response>* handler) {
    const auto run = [=, this](Self* /*self*/, Context* context, const Bytes* bytes,
                               grpc::ServerWriter<Bytes>* stream) {
      return WithRequest<Request>(method, context, *bytes, [&](Call& call, const Request& request) {
        handler(*served_, call, request, call.Sender(*stream));
        call.FinishReplies();
      });
    };
    Register<grpc::internal::ServerStreamingHandler<Self, Bytes, Bytes>>(
        method, Kind::SERVER_STREAMING, run);
  }

  template <typename Request, typename Response>
  void Add(Method method, Upload<Request, Response>* handler) {
    const auto run = [=, this](Self* /*self*/, Context* context, grpc::ServerReader<Bytes>* stream,
                               Reply* reply) {
      return dispatcher_.Handle(method, context, [&](Call& call) {
        handler(*served_, call, call.Receiver(*stream), reply->Make<Response>());
      });
    };
    Register<grpc::internal::ClientStreamingHandler<Self, Bytes, Reply>>(
        method, Kind::CLIENT_STREAMING, run);
  }

  template <typename Request, typename Response>
  void Add(Method method, Exchange<Request, Response>* handler) {
    const auto run = [=, this](Self* /*self*/, Context* context,
                               grpc::ServerReaderWriter<Bytes, Bytes>* stream) {
      return dispatcher_.Handle(method, context, [&](Call& call) {
        handler(*served_, call, call.Receiver(*stream), call.Sender(*stream));
        call.FinishReplies();
      });
    };
    Register<grpc::internal::BidiStreamingHandler<Self, Bytes, Bytes>>(method, Kind::BIDI_STREAMING,
                                                                       run);
  }

 private:
  using Self = RpcService;
  using Reply = CountedReply;
  using Bytes = grpc::ByteBuffer;
  using Context = grpc::ServerContext;
  using Kind = grpc::internal::RpcMethod::RpcType;

  template <typename Handler, typename Run>
  void Register(Method method, Kind kind, Run run) {
    const std::string& path =
        paths_.emplace_back("/hopwave.v1.Hopwave/" + std::string(method.name()));
    AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), kind, new Handler(run, this)));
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
  std::unique_ptr<Served> served_;
  std::deque<std::string> paths_;
};

}  // namespace hopwave::server
