// Copies on a stream, to and from any memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

#include "base/thread_team.h"

namespace hopwave::gpu {

bool IsPinned(const void* address);

// The driver moves ordinary host memory through a pinned buffer on one thread, at a fraction of the
// link's speed. For large copies this does so on the whole team, filling or emptying one buffer
// while the other is on the link.
class Copier {
 public:
  Copier(cudaStream_t stream, ThreadTeam& team, size_t buffer_bytes);

  // As Device::Copy. It may wait for the stream.
  void Copy(void* to, const void* from, size_t bytes);

 private:
  struct FreePinned {
    void operator()(std::byte* block) const { cudaFreeHost(block); }
  };

  void Upload(std::byte* to, const std::byte* from, size_t bytes);
  void Download(std::byte* to, const std::byte* from, size_t bytes);
  std::byte* BufferAt(size_t offset) const;
  void CopyOnHost(std::byte* to, const std::byte* from, size_t bytes);
  void Queue(void* to, const void* from, size_t bytes);
  void Wait();

  cudaStream_t stream_;
  ThreadTeam& team_;
  size_t buffer_bytes_;
  std::unique_ptr<std::byte, FreePinned> buffers_;
};

}  // namespace hopwave::gpu
