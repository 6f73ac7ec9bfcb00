// Shared objects, by name.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace hopwave {

// Thread-safe. A caller's pointer pins its object: one that is replaced or removed keeps its memory
// until the last query on it ends. T::FailUnknown(name) raises kNotFound.
//
// An object is never destroyed under the lock, since freeing it waits for the ranks.
template <typename T>
class Registry {
 public:
  using ByName = std::map<std::string, std::shared_ptr<T>, std::less<>>;

  void Publish(const std::string& name, std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    objects_[name].swap(object);
  }

  std::shared_ptr<T> TryFind(std::string_view name) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(name);
    return found != objects_.end() ? found->second : nullptr;
  }

  std::shared_ptr<T> Find(std::string_view name) const {
    std::shared_ptr<T> object = TryFind(name);
    if (object == nullptr) T::FailUnknown(name);
    return object;
  }

  void Remove(std::string_view name) {
    typename ByName::node_type removed;
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(name);
    if (found == objects_.end()) T::FailUnknown(name);
    removed = objects_.extract(found);
  }

  ByName List() const {
    const std::lock_guard lock(mutex_);
    return objects_;
  }

 private:
  mutable std::mutex mutex_;
  ByName objects_;
};

}  // namespace hopwave
