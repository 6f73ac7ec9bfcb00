// The calls of tensor.proto and features.proto.
#include <unistd.h>

#include "client/cpp/call.h"
#include "client/cpp/chunked_request.h"
#include "client/cpp/client.h"
#include "client/cpp/messages.h"
#include "client/cpp/tensor_messages.h"
#include "client/cpp/traversal_messages.h"

namespace hopwave::client {
namespace {

template <typename Request, typename Reply>
using StreamingMethod =
    std::unique_ptr<grpc::ClientReaderWriter<Request, Reply>> (Stub::*)(grpc::ClientContext*);

template <typename Result, typename Request, typename Reply>
Result Exchange(const Connection& connection, StreamingMethod<Request, Reply> method,
                ChunkedRequest<Request>& request, const CallOptions& options) {
  Call call(connection, options, Call::kShares);
  // The headers wait for the first message, so that a small call leaves in one write.
  call.context()->set_initial_metadata_corked(true);
  const auto stream = (call.stub().*method)(call.context());
  request.WriteTo(call, *stream);
  auto result = ReadAll<Result, Reply>(call, *stream);
  CheckWhole(result);
  return result;
}

template <typename Request>
void NameFeatures(const std::string& graph, const std::string& features, Request& request) {
  request.set_graph(CheckedGraphName(graph));
  request.set_features(CheckedText(features, "the feature matrix's name"));
}

Versioned<FeatureInfo> Put(const Connection& connection, const std::string& graph,
                           const std::string& features, const TensorView& rows,
                           ChunkedRequest<v1::PutFeaturesRequest> request,
                           const CallOptions& options) {
  NameFeatures(graph, features, *request);
  request.Add(&v1::PutFeaturesRequest::mutable_rows, rows);

  const auto response = request.Ask(connection, &Stub::PutFeatures, options);
  return {wire::Read<FeatureInfo>(response.features()), response.graph_version()};
}

// So far, the request must have nothing that release 0.1.0 knows of.
template <typename Query, typename Request>
void AddChoices(const Connection& connection, const Query& query, Request& request,
                const CallOptions& options) {
  if (v1::Filter filter = ToMessage(query.filter); filter.ByteSizeLong() > 0)
    *request.mutable_filter() = std::move(filter);
  if (v1::Guests guests = ToMessage(query.guests); guests.ByteSizeLong() > 0)
    *request.mutable_guests() = std::move(guests);
  if (request.ByteSizeLong() > 0) RequireColumns(connection, options);
}

size_t PhysicalMemory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

}  // namespace

bool Client::SharesMemory() const { return connection_->sharing.line() != nullptr; }

Buffer Client::Empty(DType dtype, Shape shape) const {
  if (!BytesIn(dtype, shape)) Refuse("no tensor has that shape");
  const size_t size = *BytesIn(dtype, shape);
  Buffer buffer{dtype, std::move(shape)};
  if (size >= wire::kLeastSharedBytes && size <= PhysicalMemory() && SharesMemory()) {
    if (const auto region = OwnRegion::CreateForUser(size)) {
      buffer.bytes = region->mapped->bytes().first(size);
      // The server is told as soon as it is freed.
      const auto free = [held = region, weak = std::weak_ptr(connection_)](void*) mutable {
        held.reset();
        if (const auto connection = weak.lock()) connection->sharing.CatchUp();
      };
      buffer.owner = std::shared_ptr<void>(buffer.bytes.data(), free);
      return buffer;
    }
  }
  const std::shared_ptr<std::byte[]> block(new std::byte[size]);
  buffer.bytes = {block.get(), size};
  buffer.owner = block;
  return buffer;
}

TensorResult Client::ScatterAdd(const TensorView& src, const TensorView& index,
                                std::optional<int64_t> dim_size,
                                const CallOptions& call_options) const {
  using Request = v1::ScatterAddRequest;
  ChunkedRequest<Request> request;
  if (dim_size) request->set_dim_size(*dim_size);
  request.Add(&Request::mutable_index, index);
  request.Add(&Request::mutable_src, src);
  return Exchange<TensorResult>(*connection_, &Stub::ScatterAdd, request, call_options);
}

TensorResult Client::Scatter(const TensorView& src, const TensorView& index,
                             const ScatterOptions& options, const CallOptions& call_options) const {
  using Request = v1::ScatterRequest;
  ChunkedRequest<Request> request;
  request->set_dim(options.dim);
  if (options.dim_size) request->set_dim_size(*options.dim_size);
  request->set_reduce(wire::Encode<v1::Reduce>(options.reduce));
  request->set_return_arg(options.return_arg);
  request.Add(&Request::mutable_index, index);
  if (options.weight) request.Add(&Request::mutable_weight, *options.weight);
  request.Add(&Request::mutable_src, src);
  return Exchange<TensorResult>(*connection_, &Stub::Scatter, request, call_options);
}

TensorResult Client::ScatterReduce(const TensorView& input, int64_t dim, const TensorView& index,
                                   const TensorView& src, const ScatterReduceOptions& options,
                                   const CallOptions& call_options) const {
  using Request = v1::ScatterReduceRequest;
  ChunkedRequest<Request> request;
  request->set_dim(dim);
  request->set_reduce(wire::Encode<v1::Reduce>(options.reduce));
  request->set_include_self(options.include_self);
  request.Add(&Request::mutable_index, index);
  request.Add(&Request::mutable_input, input);
  request.Add(&Request::mutable_src, src);
  return Exchange<TensorResult>(*connection_, &Stub::ScatterReduce, request, call_options);
}

TensorResult Client::Gather(const TensorView& input, int64_t dim, const TensorView& index,
                            const CallOptions& call_options) const {
  using Request = v1::GatherRequest;
  ChunkedRequest<Request> request;
  request->set_dim(dim);
  request.Add(&Request::mutable_index, index);
  request.Add(&Request::mutable_input, input);
  return Exchange<TensorResult>(*connection_, &Stub::Gather, request, call_options);
}

Versioned<FeatureInfo> Client::PutFeatures(const std::string& graph, const std::string& features,
                                           const TensorView& rows,
                                           const CallOptions& call_options) const {
  return Put(*connection_, graph, features, rows, {}, call_options);
}

Versioned<FeatureInfo> Client::PutTemporaryFeatures(const std::string& graph,
                                                    const std::string& features,
                                                    const TensorView& rows,
                                                    const CallOptions& call_options) const {
  ChunkedRequest<v1::PutFeaturesRequest> request;
  request->set_temporary(true);
  return Put(*connection_, graph, features, rows, std::move(request), call_options);
}

Versioned<FeatureInfo> Client::UpdateFeatures(const std::string& graph, const std::string& features,
                                              const VertexIds& vertices, const TensorView& rows,
                                              const CallOptions& call_options) const {
  ChunkedRequest<v1::PutFeaturesRequest> request;
  request.Add(&v1::PutFeaturesRequest::mutable_vertices, vertices);
  return Put(*connection_, graph, features, rows, std::move(request), call_options);
}

Versioned<Tensor> Client::GetFeatures(const std::string& graph, const std::string& features,
                                      const std::optional<VertexIds>& vertices,
                                      const CallOptions& call_options) const {
  using Request = v1::GetFeaturesRequest;
  ChunkedRequest<Request> request;
  NameFeatures(graph, features, *request);
  if (vertices) request.Add(&Request::mutable_vertices, *vertices);
  return Exchange<Versioned<Tensor>>(*connection_, &Stub::GetFeatures, request, call_options);
}

uint64_t Client::DropFeatures(const std::string& graph, const std::string& features,
                              const CallOptions& call_options) const {
  v1::DropFeaturesRequest request;
  NameFeatures(graph, features, request);
  return Ask(*connection_, &Stub::DropFeatures, request, call_options).graph_version();
}

AggregateResult Client::Aggregate(const std::string& graph, const AggregateQuery& query,
                                  const CallOptions& call_options) const {
  using Request = v1::AggregateRequest;
  ChunkedRequest<Request> request;
  AddChoices(*connection_, query, *request, call_options);
  request->set_graph(CheckedGraphName(graph));
  *request->mutable_aggregation() = ToMessage(query.aggregation);
  request->set_store_as(CheckedText(query.store_as, "the feature matrix's name"));
  if (query.vertices) request.Add(&Request::mutable_vertices, *query.vertices);
  return Exchange<AggregateResult>(*connection_, &Stub::Aggregate, request, call_options);
}

SampleResult Client::Sample(const std::string& graph, const SampleQuery& query,
                            const CallOptions& call_options) const {
  using Request = v1::SampleRequest;
  ChunkedRequest<Request> request;
  *request = OptionsOf(query);
  AddChoices(*connection_, query, *request, call_options);
  request->set_graph(CheckedGraphName(graph));
  request->mutable_fanouts()->Assign(query.fanouts.begin(), query.fanouts.end());
  request->set_seed(query.seed);
  if (query.aggregation) *request->mutable_aggregation() = ToMessage(*query.aggregation);
  request.Add(&Request::mutable_seeds, query.seeds);
  return Exchange<SampleAnswer>(*connection_, &Stub::Sample, request, call_options).Finish();
}

}  // namespace hopwave::client
