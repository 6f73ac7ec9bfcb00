#include "server/rpc/tensor_stream.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "server/rpc/requests.h"

namespace hopwave::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

template <typename Part>
const Part& PartOf(const Message& message, const std::string& field) {
  return static_cast<const Part&>(message.GetReflection()->GetMessage(
      message, message.GetDescriptor()->FindFieldByName(field)));
}

DType DecodeDType(const std::string& field, v1::DType dtype) {
  if (dtype == v1::DTYPE_UNSPECIFIED) {
    Fail(ErrorCode::kInvalidArgument,
         "the first message must describe {}, with its dtype and shape", field);
  }
  return DecodeEnum<DType>(dtype, field + "'s dtype");
}

uint64_t RowBytes(const TensorView& view) {
  return ElementsPerRow(view.shape) * BytesOf(view.dtype);
}

TensorView Described(const v1::Tensor& tensor, const std::string& field) {
  return TensorView::Described(field, DecodeDType(field, tensor.dtype()),
                               {tensor.shape().begin(), tensor.shape().end()},
                               {tensor.strides().begin(), tensor.strides().end()});
}

}  // namespace

TensorView WholeTensor(const v1::Tensor& tensor, const std::string& field) {
  TensorView view = Described(tensor, field);
  if (tensor.data().size() != view.extent_bytes()) {
    Fail(ErrorCode::kInvalidArgument, "{} of shape {} needs {} bytes of data, and has {}", field,
         hopwave::Describe(view.shape), view.extent_bytes(), tensor.data().size());
  }
  view.data = reinterpret_cast<const std::byte*>(tensor.data().data());
  return view;
}

TensorStream::TensorStream(Call& call, CallMemory& memory, const Message& message,
                           std::function<bool()> read)
    : call_(call), memory_(memory), message_(message), read_(std::move(read)) {
  if (!read_()) Fail(ErrorCode::kInvalidArgument, "the stream is empty; send a request");
  call.OfferBulkTo([this](const Bulk& bulk) { return TakeBulk(bulk); });
}

TensorStream::~TensorStream() {
  call_.OfferBulkTo(nullptr);
  memory_.EndReading();
}

TensorView TensorStream::Description(const std::string& field) const {
  return Described(PartOf<v1::Tensor>(message_, field), field);
}

TensorStream::Inlet& TensorStream::Open(const std::string& field, uint64_t most_bytes,
                                        bool in_place) {
  const auto& tensor = PartOf<v1::Tensor>(message_, field);
  Inlet& inlet = tensors_[field];
  inlet.view = Description(field);
  inlet.strided = !tensor.strides().empty();
  if (in_place && tensor.has_shared()) {
    inlet.in_place = memory_.Read(tensor.shared(), BytesOf(inlet.view.dtype), field);
    inlet.view.data = inlet.in_place->data();
    return inlet;
  }
  try {
    inlet.bytes = memory_.NewInput(std::min(most_bytes, inlet.view.extent_bytes()));
  } catch (const Error& error) {
    Fail(error.code(), "{} of shape {} and strides {}: {}", field,
         hopwave::Describe(inlet.view.shape), hopwave::Describe(inlet.view.strides), error.what());
  }
  inlet.view.data = inlet.bytes.data();
  return inlet;
}

TensorView TensorStream::ExpectTensor(const std::string& field) {
  return Open(field, UINT64_MAX, /*in_place=*/false).view;
}

TensorView TensorStream::ExpectValues(const std::string& field) {
  return Open(field, UINT64_MAX, /*in_place=*/true).view;
}

void TensorStream::ExpectRows(const std::string& field, size_t most, TakeRows take) {
  const TensorView view = Description(field);
  Open(field, view.row_major() ? most * RowBytes(view) : UINT64_MAX, /*in_place=*/false).take =
      std::move(take);
}

const Array<Vertex>& TensorStream::ExpectVertices(const std::string& field, const Graph& graph) {
  return ExpectVertices(
      field, [&graph](const IdColumn& ids, Array<Vertex>& all) { graph.Find(ids, all); });
}

const Array<Vertex>& TensorStream::ExpectVertices(const std::string& field, FindVertices find) {
  vertices_field_ = field;
  find_ = std::move(find);
  return vertices_;
}

void TensorStream::Await(const std::string& field) {
  const Inlet& inlet = tensors_.at(field);
  while ((!begun_ || inlet.received < inlet.view.extent_bytes()) && Advance()) {
  }
  CheckWhole(field, inlet);
}

void TensorStream::Finish() {
  while (Advance()) {
  }
  for (const auto& [field, inlet] : tensors_) CheckWhole(field, inlet);
}

// Takes the next message, if there is one.
bool TensorStream::Advance() {
  const bool first = !std::exchange(begun_, true);
  ended_ = ended_ || (!first && !read_());
  if (!ended_) Take(first);
  return !ended_;
}

void TensorStream::CheckWhole(const std::string& field, const Inlet& inlet) {
  if (inlet.received == inlet.view.extent_bytes()) return;
  Fail(ErrorCode::kInvalidArgument,
       "{} of shape {} and strides {} reaches over {} bytes of data, but only {} came", field,
       hopwave::Describe(inlet.view.shape), hopwave::Describe(inlet.view.strides),
       inlet.view.extent_bytes(), inlet.received);
}

void TensorStream::Take(bool first) {
  std::vector<const FieldDescriptor*> fields;
  message_.GetReflection()->ListFields(message_, &fields);
  for (const FieldDescriptor* descriptor : fields) {
    const std::string field(descriptor->name());
    if (const auto inlet = tensors_.find(field); inlet != tensors_.end()) {
      const auto& piece = PartOf<v1::Tensor>(message_, field);
      if (!first && (piece.dtype() != 0 || !piece.shape().empty() || !piece.strides().empty() ||
                     piece.has_shared())) {
        Fail(ErrorCode::kInvalidArgument,
             "only the first message may describe {}; later ones add only its data", field);
      }
      if (piece.has_shared()) TakeShared(field, inlet->second, piece.shared());
      Append(field, inlet->second, std::as_bytes(std::span(piece.data())));
    } else if (field == vertices_field_) {
      IdDecoder decoder;
      find_(decoder.Decode(PartOf<v1::VertexIds>(message_, field), field), vertices_);
    } else if (!first) {
      Fail(ErrorCode::kInvalidArgument,
           "{} must start in the first message; later ones only continue what it has", field);
    }
  }
}

void TensorStream::TakeShared(const std::string& field, Inlet& inlet,
                              const v1::SharedBytes& range) {
  if (inlet.in_place) {
    inlet.received = std::min(inlet.view.extent_bytes(), range.size());
    Append(field, inlet, inlet.in_place->subspan(inlet.received));  // It refuses too much.
  } else {
    memory_.ReadOnce(range, BytesOf(inlet.view.dtype), field, [&](auto piece) {
      call_.checkpoint()();
      Append(field, inlet, piece);
    });
  }
  CheckWhole(field, inlet);
}

bool TensorStream::TakeBulk(const Bulk& bulk) {
  const FieldDescriptor* const descriptor = message_.GetDescriptor()->FindFieldByNumber(bulk.field);
  const auto inlet =
      descriptor != nullptr ? tensors_.find(std::string(descriptor->name())) : tensors_.end();
  if (inlet == tensors_.end()) return false;
  bulk.ForEachPiece([&](auto piece) { Append(inlet->first, inlet->second, piece); });
  return true;
}

void TensorStream::Append(const std::string& field, Inlet& inlet, std::span<const std::byte> data) {
  const uint64_t extent = inlet.view.extent_bytes();
  if (data.size() > extent - inlet.received && !inlet.strided) {
    Fail(ErrorCode::kInvalidArgument,
         "{} is {} of shape {}, and so has {} bytes of data, but more came", field,
         NameOf(inlet.view.dtype), hopwave::Describe(inlet.view.shape), extent);
  }
  auto rest = data.first(std::min(data.size(), extent - inlet.received));
  while (!rest.empty()) {
    const size_t at = inlet.received % inlet.bytes.size();
    const size_t taken = std::min(rest.size(), inlet.bytes.size() - at);
    std::copy_n(rest.data(), taken, &inlet.bytes[at]);
    rest = rest.subspan(taken);
    inlet.received += taken;
    if (inlet.take && (at + taken == inlet.bytes.size() || inlet.received == extent)) {
      TensorView rows = inlet.view;
      if (inlet.bytes.size() < extent)
        rows.shape.front() = static_cast<int64_t>((at + taken) / RowBytes(rows));
      inlet.take(rows);
    }
  }
}

}  // namespace hopwave::server
