#include "client/cpp/shared_replies.h"

namespace hopwave::client {
namespace {

template <typename Shared, typename T>
void CopyOut(const CallSharing& from, const v1::SharedBytes& range, std::vector<T>& to) {
  if (range.size() == 0) return;
  from.Read(range, [&](std::span<const std::byte> bytes) {
    const std::span all(reinterpret_cast<const Shared*>(bytes.data()),
                        bytes.size() / sizeof(Shared));
    to.assign(all.begin(), all.end());
  });
}

void CopyOut(const CallSharing& from, const v1::Tensor& piece, Tensor& tensor) {
  CopyOut<std::byte>(from, piece.shared(), tensor.bytes);
}

void CopyOut(const CallSharing& from, const v1::VertexIds& piece, VertexIds& ids) {
  CopyOut<int64_t>(from, piece.shared_int64s(), ids.integers);
}

}  // namespace

void AppendShared(const CallSharing& from, const v1::TensorResponse& piece, TensorResult& result) {
  CopyOut(from, piece.out(), result.out);
  CopyOut(from, piece.arg(), result.arg);
}

void AppendShared(const CallSharing& from, const v1::GetFeaturesResponse& piece, Tensor& rows) {
  CopyOut(from, piece.rows(), rows);
}

void AppendShared(const CallSharing& from, const v1::AggregateResponse& piece,
                  AggregateResult& result) {
  CopyOut(from, piece.rows(), result.rows);
  CopyOut(from, piece.own_rows(), result.own_rows);
}

void AppendShared(const CallSharing& from, const v1::SampleResponse& piece, SampleAnswer& result) {
  CopyOut(from, piece.nodes(), result.nodes);
  CopyOut(from, piece.row(), result.row);
  CopyOut(from, piece.col(), result.col);
  CopyOut(from, piece.weights(), result.weights);
  CopyOut(from, piece.block(), result.block);
  CopyOut(from, piece.rows(), result.rows);
  CopyOut(from, piece.own_rows(), result.own_rows);
}

void AppendShared(const CallSharing& from, const v1::BfsResponse& piece, BfsResult& result) {
  CopyOut(from, piece.vertices(), result.vertices);
  CopyOut<int64_t>(from, piece.shared_distances(), result.distances);
  CopyOut(from, piece.parents(), result.parents);
}

void AppendShared(const CallSharing& from, const v1::ComponentsResponse& piece,
                  ComponentsResult& result) {
  CopyOut<int64_t>(from, piece.shared_labels(), result.labels);
}

}  // namespace hopwave::client
