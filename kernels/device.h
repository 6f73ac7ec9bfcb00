// A GPU or a pool of CPU threads, as the layers above see it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/by_type.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/terms.h"
#include "kernels/kernels.h"

namespace hopwave {

enum class Placement {
  kDevice,
  kPinned,  // Host memory that any device's kernels and copies reach without making the caller
            // wait.
};

// Copies, fills and kernels are queued, and run in order. Their results, and any host memory that
// they read, belong to the device until Wait() returns. One thread uses a device, after Bind().
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual bool shares_host_memory() const = 0;
  virtual void Bind() = 0;

  // Of the memory that info() counts. Any thread may ask.
  virtual uint64_t bytes_in_use() const = 0;

  // Raises kResourceExhausted, with the numbers, unless `bytes` more would fit now.
  virtual void Require(size_t bytes) = 0;

  // Uninitialised. Raises kResourceExhausted, with the numbers, if it does not fit. Allocating and
  // freeing can deadlock against a collective that is waiting on any device of this process.
  virtual std::shared_ptr<void> Allocate(size_t bytes, Placement placement) = 0;

  // Either end may be on the host, on this device or on another of its kind.
  virtual void Copy(void* to, const void* from, size_t bytes) = 0;
  virtual void Fill(void* to, uint8_t value, size_t bytes) = 0;
  virtual void Wait() = 0;

  // A copy that may run beside the queue, and so must touch nothing that queued work does. The
  // second waits for both.
  virtual void CopyAside(void* to, const void* from, size_t bytes) { Copy(to, from, bytes); }
  virtual void WaitAside() { Wait(); }

  // Makes the caller's host memory as quick to copy as pinned memory, while the result lives. Null
  // if that is refused, or would gain nothing. It can deadlock as allocating and freeing can.
  virtual std::shared_ptr<void> Pin(std::span<std::byte> /*host*/) { return nullptr; }

  // A set of kernels, as kernels.h describes. The first call loads them, which can deadlock against
  // a waiting collective as allocating can.
  template <typename Set>
  Set& kernels() {
    return kernels_.Get<Set>([this] { return Load<Set>(); });
  }

  // One of these is null.
  virtual const cpu::Threads* cpu_threads() const { return nullptr; }
  virtual const gpu::LaunchTarget* gpu_target() const { return nullptr; }

 private:
  template <typename Set>
  std::unique_ptr<Set> Load() const {
#ifdef HOPWAVE_HAS_CUDA
    if (gpu_target() != nullptr) return Set::Load(*gpu_target());
#endif
    if constexpr (requires { Set::Load(*cpu_threads()); }) {
      return Set::Load(*cpu_threads());
    } else {
      throw Error(ErrorCode::kInternal, "these kernels need a GPU");
    }
  }

  ByType kernels_;
};

// An array that a device's kernels can reach.
template <typename T>
class DeviceArray {
 public:
  DeviceArray() = default;

  DeviceArray(Device& device, size_t size, Placement placement = Placement::kDevice)
      : block_(size > 0 ? device.Allocate(size * sizeof(T), placement) : nullptr), size_(size) {}

  // Moves `host` to the device, which costs nothing where they share memory.
  DeviceArray(Device& device, Array<T> host) : size_(host.size()) {
    if (device.shares_host_memory()) {
      const auto owner = std::make_shared<Array<T>>(std::move(host));
      block_ = std::shared_ptr<void>(owner, static_cast<void*>(owner->data()));
    } else if (size_ > 0) {
      block_ = device.Allocate(bytes(), Placement::kDevice);
      device.Copy(block_.get(), static_cast<const void*>(host.data()), bytes());
      device.Wait();
    }
  }

  DeviceArray(DeviceArray&&) noexcept = default;
  DeviceArray& operator=(DeviceArray&&) noexcept = default;

  // Null for an empty array.
  T* data() const { return size_ > 0 ? static_cast<T*>(block_.get()) : nullptr; }
  size_t size() const { return size_; }
  size_t bytes() const { return size_ * sizeof(T); }

 private:
  std::shared_ptr<void> block_;
  size_t size_ = 0;
};

// A caller's array, where a device's kernels can reach it: in place if they share memory, and
// otherwise in a copy. It is read-only if T is const. Copies are queued, as ever.
template <typename T>
class Mirror {
 public:
  Mirror() = default;

  // The device gets room for the array, and not yet its contents.
  Mirror(Device& device, std::span<T> host)
      : device_(&device),
        host_(host),
        copy_(device, device.shares_host_memory() ? 0 : host.size()) {}

  // Null for an empty array.
  T* data() const { return copy_.size() > 0 || host_.empty() ? copy_.data() : host_.data(); }

  void Upload() const {
    if (copy_.size() > 0) device_->Copy(copy_.data(), host_.data(), copy_.bytes());
  }
  void Download() const {
    if (copy_.size() > 0) device_->Copy(host_.data(), copy_.data(), copy_.bytes());
  }

 private:
  Device* device_ = nullptr;
  std::span<T> host_;
  DeviceArray<std::remove_const_t<T>> copy_;
};

template <typename... Mirrors>
void Upload(const Mirrors&... mirrors) {
  (mirrors.Upload(), ...);
}

}  // namespace hopwave
