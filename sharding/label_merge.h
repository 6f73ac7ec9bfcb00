// The merge of traversals in which a vertex holds a number that only falls: its label. Every rank
// has a label for every vertex, lowers those that it can, and then all take the minimum.
#pragma once

#include <cstdint>

#include "sharding/rank.h"

namespace hopwave {

// One rank's labels, and its end of their merges. With one rank, nothing is merged.
class LabelMerge {
 public:
  // `count` is even. The labels start uninitialised.
  LabelMerge(Rank& rank, size_t count)
      : rank_(rank), labels_(*rank.device, count), own_(*rank.device, rank.count > 1 ? count : 0) {}

  uint32_t* labels() const { return labels_.data(); }

  // As they were before the last Merge(). One that differs has fallen through another rank's work.
  const uint32_t* before_merge() const { return own_.data(); }

  void Merge() {
    if (rank_.count == 1) return;
    rank_.device->Copy(own_.data(), labels_.data(), labels_.bytes());
    rank_.communicator->AllReduceMin(labels_.data(), labels_.size());
  }

 private:
  Rank& rank_;
  DeviceArray<uint32_t> labels_;
  DeviceArray<uint32_t> own_;
};

}  // namespace hopwave
