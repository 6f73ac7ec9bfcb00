// A rank, and what it holds from one job to the next.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>

#include "base/by_type.h"
#include "engine/runtime/tuning.h"
#include "sharding/rank.h"

namespace hopwave {

// Names the T that each rank holds. Held makes one.
template <typename T>
struct Handle {
  uint64_t number;
};

// For the rank's thread only.
class RankWorker {
 public:
  RankWorker(Rank& rank, const Tuning& tuning) : rank_(rank), tuning_(tuning) {}

  Rank& rank() const { return rank_; }
  Device& device() const { return *rank_.device; }
  const Tuning& tuning() const { return tuning_; }

  // Whether it is rank 0, which writes what a job gives back only once.
  bool leads() const { return rank_.index == 0; }

  // Returns the object, which it first makes from `arguments` if it has none.
  template <typename T, typename... Arguments>
  T& Make(Handle<T> handle, Arguments&&... arguments) {
    if (!objects_.contains(handle.number)) {
      objects_.emplace(handle.number, std::make_shared<T>(std::forward<Arguments>(arguments)...));
    }
    return (*this)[handle];
  }

  template <typename T>
  T& operator[](Handle<T> handle) const {
    return *static_cast<T*>(objects_.at(handle.number).get());
  }

  void Drop(uint64_t number) { objects_.erase(number); }

  // The rank's one T, which is made from its Rank and lasts while anything holds it.
  template <typename T>
  std::shared_ptr<T> Share() {
    using Weak = std::weak_ptr<T>;
    Weak& known = shared_.Get<Weak>([] { return std::make_unique<Weak>(); });
    std::shared_ptr<T> object = known.lock();
    if (object == nullptr) known = object = std::make_shared<T>(rank_);
    return object;
  }

 private:
  Rank& rank_;
  Tuning tuning_;
  ByType shared_;
  std::unordered_map<uint64_t, std::shared_ptr<void>> objects_;
};

}  // namespace hopwave
