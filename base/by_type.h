// One object of each type that is asked for, made on first use.
#pragma once

#include <list>
#include <memory>
#include <mutex>

namespace hopwave {

// Thread-safe. While an object is being made, only those who want that one wait. Objects are
// destroyed in the reverse of the order in which they were first asked for.
class ByType {
 public:
  ByType() = default;
  ByType(const ByType&) = delete;
  ~ByType() {
    while (!slots_.empty()) slots_.pop_back();
  }

  // make() returns a unique or a shared pointer. If it raises, the next call tries again.
  template <typename T, typename Make>
  T& Get(Make make) {
    Slot& slot = SlotFor(&kKey<T>);
    const std::lock_guard lock(slot.mutex);
    if (slot.object == nullptr) slot.object = std::shared_ptr<T>(make());
    return *static_cast<T*>(slot.object.get());
  }

 private:
  template <typename T>
  static constexpr char kKey = 0;

  struct Slot {
    explicit Slot(const char* type) : key(type) {}

    const char* key;
    std::mutex mutex;
    std::shared_ptr<void> object;
  };

  Slot& SlotFor(const char* key) {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) {
      if (slot.key == key) return slot;
    }
    return slots_.emplace_back(key);
  }

  std::mutex mutex_;
  std::list<Slot> slots_;
};

}  // namespace hopwave
