#include "engine/resident/named.h"

#include <absl/hash/hash.h>

#include <utility>

namespace hopwave {

// A treap: a search tree by name, and a heap by the name's hash, which keeps it shallow. A change
// copies the nodes on one path.
struct NameTree::Node {
  size_t priority() const { return absl::Hash<std::string>()(name); }

  Link Over(Link new_left, Link new_right) const {
    return std::make_shared<Node>(Node{name, item, std::move(new_left), std::move(new_right)});
  }

  // The names before `name`, and those after it.
  static std::pair<Link, Link> Split(const Link& node, const std::string& name) {
    if (node == nullptr) return {};
    if (node->name == name) return {node->left, node->right};
    const bool is_before = node->name < name;
    auto [before, after] = Split(is_before ? node->right : node->left, name);
    if (is_before) return {node->Over(node->left, before), after};
    return {before, node->Over(after, node->right)};
  }

  static Link Join(const Link& before, const Link& after) {
    if (before == nullptr || after == nullptr) return before != nullptr ? before : after;
    return before->priority() > after->priority()
               ? before->Over(before->left, Join(before->right, after))
               : after->Over(Join(before, after->left), after->right);
  }

  std::string name;
  Item item;
  Link left;
  Link right;
};

NameTree::Item NameTree::Find(std::string_view name) const {
  const Node* node = root_.get();
  while (node != nullptr && node->name != name) {
    node = (name < node->name ? node->left : node->right).get();
  }
  return node != nullptr ? node->item : nullptr;
}

void NameTree::ForEach(absl::FunctionRef<void(const std::string&, const Item&)> visit) const {
  const auto descend = [&](const auto& self, const Link& node) -> void {
    if (node == nullptr) return;
    self(self, node->left);
    visit(node->name, node->item);
    self(self, node->right);
  };
  descend(descend, root_);
}

NameTree NameTree::With(const std::string& name, Item item) const {
  auto [before, after] = Node::Split(root_, name);
  if (item != nullptr)
    before = Node::Join(before, std::make_shared<Node>(Node{name, std::move(item)}));
  NameTree changed;
  changed.root_ = Node::Join(before, after);
  return changed;
}

}  // namespace hopwave
