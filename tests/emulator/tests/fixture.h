// What the emulator's own tests share.
#pragma once

#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "tests/emulator/emulator.h"
#include "tests/emulator/tests/kernels.h"

#define EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)

namespace hopwave::emulator {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kAsan = true;
#else
inline constexpr bool kAsan = false;
#endif

#ifdef __SANITIZE_THREAD__
inline constexpr bool kTsan = true;
#else
inline constexpr bool kTsan = false;
#endif

using Words = std::vector<uint64_t>;

inline constexpr uint64_t kGarbageWord = 0xCDCDCDCDCDCDCDCD;

inline Words Iota(size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

// A stream on one device, and the memory allocated through it. Making one selects the device.
class Gpu {
 public:
  explicit Gpu(int device = 0) : device_(device) {
    EXPECT_CUDA(cudaSetDevice(device));
    EXPECT_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }

  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  ~Gpu() {
    for (uint64_t* block : blocks_) EXPECT_CUDA(cudaFree(block));
    for (uint64_t* block : pinned_blocks_) EXPECT_CUDA(cudaFreeHost(block));
    EXPECT_CUDA(cudaStreamDestroy(stream_));
  }

  cudaStream_t stream() const { return stream_; }

  uint64_t* Allocate(size_t count) {
    EXPECT_CUDA(cudaSetDevice(device_));
    EXPECT_CUDA(cudaMalloc(&blocks_.emplace_back(), count * sizeof(uint64_t)));
    return blocks_.back();
  }

  uint64_t* AllocatePinned(size_t count) {
    EXPECT_CUDA(cudaMallocHost(&pinned_blocks_.emplace_back(), count * sizeof(uint64_t)));
    return pinned_blocks_.back();
  }

  // Does not wait.
  void Copy(uint64_t* to, const uint64_t* from, size_t count) {
    EXPECT_CUDA(cudaMemcpyAsync(to, from, count * sizeof(uint64_t), cudaMemcpyDefault, stream_));
  }

  void Wait() { EXPECT_CUDA(cudaStreamSynchronize(stream_)); }

  uint64_t* Upload(const Words& words) {
    uint64_t* data = Allocate(words.size());
    Copy(data, words.data(), words.size());
    Wait();
    return data;
  }

  Words Download(const uint64_t* data, size_t count) {
    Words words(count);
    Copy(words.data(), data, count);
    Wait();
    return words;
  }

  void RunOn(TestKernel kernel, const Shape& shape, uint64_t* data, uint64_t argument) {
    EXPECT_CUDA(cudaSetDevice(device_));
    EXPECT_CUDA(Start(kernel, shape, stream_, data, argument));
    Wait();
  }

  // Returns what the kernel makes of the words.
  Words Run(TestKernel kernel, const Shape& shape, const Words& words, uint64_t argument = 0) {
    uint64_t* data = Upload(words);
    RunOn(kernel, shape, data, argument);
    return Download(data, words.size());
  }

 private:
  const int device_;
  cudaStream_t stream_ = nullptr;
  std::vector<uint64_t*> blocks_;
  std::vector<uint64_t*> pinned_blocks_;
};

class EmulatorTest : public testing::Test {
 protected:
  EmulatorTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  ~EmulatorTest() override { RestoreDefaults(); }

  Gpu gpu;
};

}  // namespace hopwave::emulator
