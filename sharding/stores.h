// Changing some entries of a device's array.
#pragma once

#include <span>

#include "kernels/device.h"
#include "kernels/walk/arc_kernels.h"

namespace hopwave {

// Writes values[i] to to[indexes[i]], which are distinct, and waits for that.
template <typename T>
void StoreEach(Device& device, T* to, std::span<const uint64_t> indexes,
               std::span<const T> values) {
  if (indexes.empty()) return;
  const Mirror at(device, indexes);
  const Mirror what(device, values);
  Upload(at, what);
  device.kernels<ArcKernels>().Fill(Stores<T>{to, at.data(), what.data()}, indexes.size());
  device.Wait();
}

}  // namespace hopwave
