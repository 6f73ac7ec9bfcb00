// Things by name, in a map that never changes. A changed copy shares nearly all of its memory.
#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace hopwave {

// For any type of thing. A change takes time and memory in the logarithm of the size.
class NameTree {
 public:
  using Item = std::shared_ptr<const void>;

  Item Find(std::string_view name) const;
  void ForEach(absl::FunctionRef<void(const std::string&, const Item&)> visit) const;

  // A null item removes the name.
  [[nodiscard]] NameTree With(const std::string& name, Item item) const;

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;

  Link root_;
};

// T::FailUnknown(name) raises kNotFound.
template <typename T>
class Named {
 public:
  std::shared_ptr<T> TryFind(std::string_view name) const { return Typed(tree_.Find(name)); }

  std::shared_ptr<T> Find(std::string_view name) const {
    std::shared_ptr<T> item = TryFind(name);
    if (item == nullptr) T::FailUnknown(name);
    return item;
  }

  std::map<std::string, std::shared_ptr<T>> List() const {
    std::map<std::string, std::shared_ptr<T>> all;
    tree_.ForEach([&](const std::string& name, const auto& item) { all[name] = Typed(item); });
    return all;
  }

  // These change this copy alone.
  void Put(const std::string& name, std::shared_ptr<T> item) {
    tree_ = tree_.With(name, std::move(item));
  }
  void Remove(const std::string& name) {
    if (TryFind(name) == nullptr) T::FailUnknown(name);
    Put(name, nullptr);
  }

 private:
  static std::shared_ptr<T> Typed(const NameTree::Item& item) {
    return std::static_pointer_cast<T>(std::const_pointer_cast<void>(item));
  }

  NameTree tree_;
};

}  // namespace hopwave
