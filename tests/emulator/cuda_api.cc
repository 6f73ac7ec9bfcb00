// The part of the CUDA runtime library that is modelled. Any other call fails to link.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/random.h"
#include "tests/emulator/fault.h"
#include "tests/emulator/grid.h"
#include "tests/emulator/machine.h"
#include "tests/emulator/memory.h"
#include "tests/emulator/sanitizers.h"
#include "tests/emulator/stream.h"

namespace hopwave::emulator {
namespace {

constinit thread_local cudaError_t last_error = cudaSuccess;

cudaError_t Refuse(cudaError_t error) { return last_error = error; }

bool IsDevice(int device) { return device >= 0 && device < settings.device_count; }

size_t FreeBytes(int device) {
  return settings.device_bytes - std::min(settings.device_bytes, BytesInUse(device));
}

// One side of a copy, as it was when the copy was enqueued.
class Operand {
 public:
  Operand(const void* start, size_t bytes)
      : start_(start), bytes_(bytes), device_(DeviceOf(start)), pinned_(IsPinned(start, 1)) {}

  std::optional<int> device() const { return device_; }

  // The bounds of pageable memory are left to ASan.
  bool IsValid() const {
    if (device_) return IsAllocatedOnDevice(start_, bytes_);
    return pinned_ ? IsPinned(start_, bytes_) : start_ != nullptr;
  }

  void Open() const {
    if (!IsValid()) Fault("memory was freed before a copy or a memset of it ran");
    if (device_) OpenArena(*device_);
  }

 private:
  const void* start_;
  size_t bytes_;
  std::optional<int> device_;
  bool pinned_;
};

bool IsCooperative(const cudaLaunchConfig_t& config) {
  return std::ranges::any_of(std::span(config.attrs, config.numAttrs), [](const auto& attribute) {
    return attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
  });
}

cudaError_t CheckShape(const Kernel& kernel) {
  if (kernel.blocks == 0 || kernel.blocks > INT_MAX || kernel.threads == 0 ||
      kernel.threads > kMaxBlockThreads) {
    return cudaErrorInvalidConfiguration;
  }
  if (kernel.shared_bytes > kMaxSharedBytes) return cudaErrorInvalidValue;
  if (kernel.cooperative && kernel.blocks > kMaxResidentBlocks) {
    return cudaErrorCooperativeLaunchTooLarge;
  }
  return cudaSuccess;
}

uint64_t NextSeed(int device) {
  return Mix(Mix(settings.seed) + settings.kernels_since_seeding[device]++ * kMaxDevices + device);
}

cudaError_t WaitForStream(cudaStream_t handle, bool block) {
  {
    MachineLock lock;
    const std::shared_ptr<Stream> stream = FindStream(handle);
    if (stream == nullptr) return Refuse(cudaErrorInvalidResourceHandle);
    if (block) {
      stream->Finish(lock);
    } else if (!stream->Poll(lock)) {
      return cudaErrorNotReady;
    }
    ++counters.host_waits;
  }
  ObservePeers();
  return cudaSuccess;
}

}  // namespace

cudaError_t EnqueueKernel(const cudaLaunchConfig_t& config, KernelEntry entry,
                          std::span<const std::byte> arguments) {
  const MachineLock lock;
  Kernel kernel = {.entry = entry,
                   .arguments = {arguments.begin(), arguments.end()},
                   .device = current_device,
                   .blocks = config.gridDim.x,
                   .threads = config.blockDim.x,
                   .shared_bytes = config.dynamicSmemBytes,
                   .cooperative = IsCooperative(config)};
  const std::shared_ptr<Stream> stream = FindStream(config.stream);
  if (stream == nullptr || stream->device() != current_device) {
    return Refuse(cudaErrorInvalidResourceHandle);
  }
  if (const cudaError_t error = CheckShape(kernel); error != cudaSuccess) return Refuse(error);
  if (settings.failed_launch.Strikes()) return Refuse(settings.launch_error);
  ++counters.launches;
  stream->Enqueue(
      [kernel = std::move(kernel), seed = NextSeed(current_device)] { RunKernel(kernel, seed); });
  return cudaSuccess;
}

// C linkage makes these the functions that the toolkit's header declares, whose parameter names
// they keep.
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid launch shape";
    case cudaErrorNoDevice:
      return "no device";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    case cudaErrorInvalidResourceHandle:
      return "invalid stream, or a stream of another device";
    case cudaErrorNotReady:
      return "not ready";
    case cudaErrorLaunchFailure:
      return "launch failure";
    case cudaErrorCooperativeLaunchTooLarge:
      return "too many blocks in a cooperative launch";
    default:
      return "an error that the emulator has no text for";
  }
}

cudaError_t cudaGetDeviceCount(int* count) {
  const MachineLock lock;
  if (settings.device_count == 0) return Refuse(cudaErrorNoDevice);
  *count = settings.device_count;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  const MachineLock lock;
  if (!IsDevice(device)) return Refuse(cudaErrorInvalidDevice);
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  const MachineLock lock;
  if (!IsDevice(device)) return Refuse(cudaErrorInvalidDevice);
  *prop = {};
  std::ranges::copy(std::string_view("Emulated GPU"), prop->name);
  prop->totalGlobalMem = settings.device_bytes;
  prop->multiProcessorCount = kMultiprocessors;
  prop->major = 9;
  prop->minor = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccessPeer, int device, int peerDevice) {
  const MachineLock lock;
  if (!IsDevice(device) || !IsDevice(peerDevice)) return Refuse(cudaErrorInvalidDevice);
  *canAccessPeer = settings.peer_access && device != peerDevice ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned /*flags*/) {
  const MachineLock lock;
  if (!IsDevice(peerDevice) || peerDevice == current_device) return Refuse(cudaErrorInvalidDevice);
  if (!settings.peer_access) return Refuse(cudaErrorPeerAccessUnsupported);
  const bool already = std::exchange(enabled_peers[current_device][peerDevice], true);
  return already ? Refuse(cudaErrorPeerAccessAlreadyEnabled) : cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* /*func*/) {
  *attr = {};
  attr->maxThreadsPerBlock = kMaxBlockThreads;
  attr->maxDynamicSharedSizeBytes = kMaxSharedBytes;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks,
                                                                   const void* /*func*/,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned /*flags*/) {
  if (blockSize <= 0) return Refuse(cudaErrorInvalidValue);
  const bool fits =
      std::cmp_less_equal(blockSize, kMaxBlockThreads) && dynamicSMemSize <= kMaxSharedBytes;
  *numBlocks = fits ? kBlocksPerMultiprocessor : 0;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const MachineLock lock;
  *free = FreeBytes(current_device);
  *total = settings.device_bytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  const MachineLock lock;
  *devPtr = nullptr;
  if (!IsDevice(current_device)) return Refuse(cudaErrorNoDevice);
  if (size == 0) return cudaSuccess;
  if (settings.failed_allocation.Strikes()) return Refuse(cudaErrorMemoryAllocation);
  if (size <= FreeBytes(current_device)) *devPtr = AllocateOnDevice(current_device, size);
  if (*devPtr == nullptr) return Refuse(cudaErrorMemoryAllocation);
  ++counters.device_allocations;
  counters.live_device_bytes += size;
  return cudaSuccess;
}

// Freeing waits for the device, so it hangs on a collective that cannot finish, as the real one
// does.
cudaError_t cudaFree(void* devPtr) {
  if (devPtr == nullptr) return cudaSuccess;
  MachineLock lock;
  if (const std::optional<int> device = DeviceOf(devPtr)) FinishDevice(lock, *device);
  const std::optional<size_t> bytes = FreeOnDevice(devPtr);
  if (!bytes) Fault("cudaFree of a pointer that is not a live block of device memory");
  counters.live_device_bytes -= *bytes;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  const MachineLock lock;
  *ptr = nullptr;
  if (size == 0) return cudaSuccess;
  if (!settings.failed_allocation.Strikes()) *ptr = AllocatePinned(size);
  if (*ptr == nullptr) return Refuse(cudaErrorMemoryAllocation);
  ++counters.pinned_allocations;
  counters.live_pinned_bytes += size;
  return cudaSuccess;
}

// The typed overload of cudaMallocHost calls this.
cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned /*flags*/) {
  return cudaMallocHost(pHost, size);
}

cudaError_t cudaFreeHost(void* ptr) {
  if (ptr == nullptr) return cudaSuccess;
  MachineLock lock;
  FinishDevice(lock, current_device);
  const std::optional<size_t> bytes = FreePinned(ptr);
  if (!bytes) Fault("cudaFreeHost of a pointer that is not a live block of pinned memory");
  counters.live_pinned_bytes -= *bytes;
  return cudaSuccess;
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned flags) {
  const MachineLock lock;
  if (flags != cudaHostRegisterPortable) Fault("only cudaHostRegisterPortable is modelled");
  if (settings.failed_allocation.Strikes()) return Refuse(cudaErrorMemoryAllocation);
  if (!Register(ptr, size)) return Refuse(cudaErrorHostMemoryAlreadyRegistered);
  counters.live_pinned_bytes += size;
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* ptr) {
  MachineLock lock;
  FinishDevice(lock, current_device);
  const std::optional<size_t> bytes = Unregister(ptr);
  if (!bytes) Fault("cudaHostUnregister of a pointer that was not registered");
  counters.live_pinned_bytes -= *bytes;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  const MachineLock lock;
  *attributes = {.type = DeviceOf(ptr)      ? cudaMemoryTypeDevice
                         : IsPinned(ptr, 1) ? cudaMemoryTypeHost
                                            : cudaMemoryTypeUnregistered};
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned /*flags*/) {
  const MachineLock lock;
  if (!IsDevice(current_device)) return Refuse(cudaErrorNoDevice);
  *pStream = CreateStream(current_device);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const MachineLock lock;
  return DestroyStream(stream) ? cudaSuccess : Refuse(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return WaitForStream(stream, true); }

cudaError_t cudaStreamQuery(cudaStream_t stream) { return WaitForStream(stream, false); }

// CUDA says only that a copy to or from pageable memory might be synchronous, so it is as late as a
// pinned one here. Only a copy from host to host is promised to be done on return.
cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  MachineLock lock;
  if (kind != cudaMemcpyDefault) Fault("only cudaMemcpyDefault is modelled");
  const std::shared_ptr<Stream> queue = FindStream(stream);
  if (queue == nullptr) return Refuse(cudaErrorInvalidResourceHandle);
  if (count == 0) return cudaSuccess;
  const Operand to(dst, count);
  const Operand from(src, count);
  if (!to.IsValid() || !from.IsValid()) return Refuse(cudaErrorInvalidValue);
  if (Overlap(dst, count, src, count)) Fault("the two sides of a copy overlap");

  const auto copy = [=] {
    to.Open();
    from.Open();
    std::memcpy(dst, src, count);
  };
  if (to.device()) {
    queue->Enqueue(copy);
  } else if (from.device()) {
    queue->Enqueue(copy, {static_cast<std::byte*>(dst), count});
  } else {
    queue->Finish(lock);
    copy();
  }
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  const MachineLock lock;
  const std::shared_ptr<Stream> queue = FindStream(stream);
  if (queue == nullptr) return Refuse(cudaErrorInvalidResourceHandle);
  if (count == 0) return cudaSuccess;
  const Operand target(devPtr, count);
  if (target.device() != queue->device() || !target.IsValid()) return Refuse(cudaErrorInvalidValue);
  queue->Enqueue([=] {
    target.Open();
    std::memset(devPtr, value, count);
  });
  return cudaSuccess;
}

}  // extern "C"

}  // namespace hopwave::emulator
