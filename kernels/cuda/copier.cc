#include "kernels/cuda/copier.h"

#include <algorithm>
#include <cstring>

#include "kernels/cuda/status.h"

namespace hopwave::gpu {
namespace {

constexpr size_t kBytesPerTask = size_t{128} << 10;

cudaMemoryType TypeOf(const void* address) {
  cudaPointerAttributes attributes{};
  CheckCuda(cudaPointerGetAttributes(&attributes, address), "look up an address");
  return attributes.type;
}

}  // namespace

bool IsPinned(const void* address) { return TypeOf(address) == cudaMemoryTypeHost; }

Copier::Copier(cudaStream_t stream, ThreadTeam& team, size_t buffer_bytes)
    : stream_(stream), team_(team), buffer_bytes_(buffer_bytes) {
  void* block = nullptr;
  CheckCuda(cudaMallocHost(&block, 2 * buffer_bytes), "pin host memory");
  buffers_.reset(static_cast<std::byte*>(block));
}

void Copier::Copy(void* to, const void* from, size_t bytes) {
  if (bytes >= buffer_bytes_ / 2) {
    const cudaMemoryType to_type = TypeOf(to);
    const cudaMemoryType from_type = TypeOf(from);
    if (to_type == cudaMemoryTypeDevice && from_type == cudaMemoryTypeUnregistered) {
      return Upload(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
    }
    if (to_type == cudaMemoryTypeUnregistered && from_type == cudaMemoryTypeDevice) {
      return Download(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
    }
  }
  Queue(to, from, bytes);
}

void Copier::Upload(std::byte* to, const std::byte* from, size_t bytes) {
  for (size_t at = 0; at < bytes; at += buffer_bytes_) {
    const size_t piece = std::min(buffer_bytes_, bytes - at);
    CopyOnHost(BufferAt(at), from + at, piece);
    Wait();
    Queue(to + at, BufferAt(at), piece);
  }
  Wait();
}

void Copier::Download(std::byte* to, const std::byte* from, size_t bytes) {
  const auto piece_at = [&](size_t at) { return std::min(buffer_bytes_, bytes - at); };
  Queue(BufferAt(0), from, piece_at(0));
  for (size_t at = 0; at < bytes; at += buffer_bytes_) {
    Wait();
    const size_t next = at + buffer_bytes_;
    if (next < bytes) Queue(BufferAt(next), from + next, piece_at(next));
    CopyOnHost(to + at, BufferAt(at), piece_at(at));
  }
}

std::byte* Copier::BufferAt(size_t offset) const {
  return buffers_.get() + offset % (2 * buffer_bytes_);
}

void Copier::CopyOnHost(std::byte* to, const std::byte* from, size_t bytes) {
  team_.ForEachRange(bytes, kBytesPerTask, [=](int /*member*/, IndexRange range) {
    std::memcpy(to + range.begin, from + range.begin, range.size());
  });
}

void Copier::Queue(void* to, const void* from, size_t bytes) {
  CheckCuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copy memory");
}

void Copier::Wait() { CheckCuda(cudaStreamSynchronize(stream_), "copy memory"); }

}  // namespace hopwave::gpu
