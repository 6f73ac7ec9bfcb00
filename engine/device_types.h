// A traversal's allowed types of edge, on a device.
#pragma once

#include <span>

#include "kernels/device.h"

namespace hopwave {

class DeviceTypes {
 public:
  static constexpr size_t kWords = CeilDiv(kMaxEdgeTypes, kWordBits);

  explicit DeviceTypes(Device& device) : device_(device), allowed_(device, kWords) {}

  // Queues a copy of Rules::types.
  TypeFilter Set(std::span<const Word> types) const {
    if (types.empty()) return {};
    device_.Copy(allowed_.data(), types.data(), types.size_bytes());
    return {allowed_.data()};
  }

 private:
  Device& device_;
  DeviceArray<Word> allowed_;
};

}  // namespace hopwave
