#include "server/calls/bulk.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <array>
#include <utility>

#include "hopwave/v1/tensor.pb.h"

namespace hopwave::server {
namespace {

using google::protobuf::internal::WireFormatLite;

constexpr size_t kMostHeaderBytes = 20;

constexpr uint32_t DelimitedTag(int field) {
  return WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
}

}  // namespace

std::optional<Bulk> Bulk::In(const grpc::ByteBuffer& message) {
  Bulk bulk{};
  if (!message.Dump(&bulk.slices).ok() || bulk.slices.empty()) return std::nullopt;
  const grpc::Slice& first = bulk.slices.front();
  google::protobuf::io::CodedInputStream header(
      first.begin(), static_cast<int>(std::min(first.size(), kMostHeaderBytes)));
  const auto holds_the_rest = [&] {
    uint32_t length = 0;
    return header.ReadVarint32(&length) && length == message.Length() - header.CurrentPosition();
  };
  const uint32_t tag = header.ReadTag();
  bulk.field = WireFormatLite::GetTagFieldNumber(tag);
  if (tag != DelimitedTag(bulk.field) || !holds_the_rest() ||
      header.ReadTag() != DelimitedTag(v1::Tensor::kDataFieldNumber) || !holds_the_rest()) {
    return std::nullopt;
  }
  bulk.header_bytes = header.CurrentPosition();
  return bulk;
}

grpc::ByteBuffer Bulk::Message(int field, std::span<const std::byte> data) {
  using Output = google::protobuf::io::CodedOutputStream;
  const auto size = static_cast<uint32_t>(data.size());
  const uint32_t tag = DelimitedTag(v1::Tensor::kDataFieldNumber);
  const auto framed =
      static_cast<uint32_t>(Output::VarintSize32(tag) + Output::VarintSize32(size) + size);
  std::array<uint8_t, kMostHeaderBytes> header{};
  uint8_t* end = header.data();
  for (const uint32_t number : {DelimitedTag(field), framed, tag, size}) {
    end = Output::WriteVarint32ToArray(number, end);
  }
  const std::array slices = {grpc::Slice(header.data(), end - header.data()),
                             grpc::Slice(data.data(), data.size())};
  return {slices.data(), slices.size()};
}

void Bulk::ForEachPiece(absl::FunctionRef<void(std::span<const std::byte>)> take) const {
  for (size_t skipped = header_bytes; const grpc::Slice& slice : slices) {
    take(std::as_bytes(std::span(slice.begin(), slice.size())).subspan(std::exchange(skipped, 0)));
  }
}

}  // namespace hopwave::server
