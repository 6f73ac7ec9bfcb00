#include "tests/storage/memory_file_system.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/random.h"

namespace hopwave::testing {

struct MemoryFileSystem::Node {
  using Entries = std::map<std::string, std::shared_ptr<Node>>;

  bool folder = false;
  std::string bytes;
  std::string synced_bytes;
  Entries entries;
  Entries synced_entries;
};

namespace {

using Node = MemoryFileSystem::Node;

class Input final : public InputFile {
 public:
  explicit Input(std::shared_ptr<Node> node) : node_(std::move(node)) {}

  uint64_t size() const override { return node_->bytes.size(); }

  void Read(uint64_t offset, std::span<std::byte> bytes) const override {
    if (offset + bytes.size() > size()) Fail(ErrorCode::kInternal, "a read past the end");
    if (!bytes.empty()) std::memcpy(bytes.data(), node_->bytes.data() + offset, bytes.size());
  }

 private:
  std::shared_ptr<Node> node_;
};

template <typename Visit>
void ForEachFile(const Node& node, const Path& path, Visit visit) {
  if (!node.folder) return visit(path, node.bytes);
  for (const auto& [name, child] : node.entries) ForEachFile(*child, path / name, visit);
}

std::shared_ptr<Node> Copied(const Node& node, std::map<const Node*, std::shared_ptr<Node>>& made) {
  std::shared_ptr<Node>& copy = made[&node];
  if (copy != nullptr) return copy;
  copy = std::make_shared<Node>(node);
  for (auto& [name, child] : copy->entries) child = Copied(*child, made);
  for (auto& [name, child] : copy->synced_entries) child = Copied(*child, made);
  return copy;
}

// Without `luck`, only what was synced.
std::shared_ptr<Node> Survivor(const Node& node, Random* luck) {
  const auto lucky = [&] { return luck != nullptr && luck->Below(2) == 0; };
  auto left = std::make_shared<Node>(
      Node{.folder = node.folder, .bytes = node.synced_bytes, .entries = node.synced_entries});
  if (lucky()) {
    const auto kept = std::ranges::mismatch(node.bytes, node.synced_bytes).in1 - node.bytes.begin();
    left->bytes = node.bytes.substr(0, kept + luck->Below(node.bytes.size() - kept + 1));
    if (lucky()) left->bytes.resize(node.bytes.size(), '\0');
  }
  std::erase_if(left->entries,
                [&](const auto& entry) { return !node.entries.contains(entry.first) && lucky(); });
  for (const auto& [name, child] : node.entries) {
    if (lucky()) left->entries[name] = child;
  }
  for (auto& [name, child] : left->entries) child = Survivor(*child, luck);
  left->synced_bytes = left->bytes;
  left->synced_entries = left->entries;
  return left;
}

}  // namespace

class MemoryFileSystem::Output final : public OutputFile {
 public:
  Output(MemoryFileSystem& files, std::shared_ptr<Node> node)
      : files_(files), node_(std::move(node)) {}

  void Append(std::span<const std::byte> bytes) override {
    files_.before_step();
    uint64_t room = files_.capacity;
    if (room != UINT64_MAX) room -= std::min(room, files_.bytes_used());
    const size_t count = std::min(room, bytes.size());
    if (count > 0) node_->bytes.append(reinterpret_cast<const char*>(bytes.data()), count);
    files_.bytes_written_ += count;
    if (count < bytes.size()) Fail(ErrorCode::kResourceExhausted, "the disk is full");
  }

  void Sync() override {
    files_.before_step();
    node_->synced_bytes = node_->bytes;
  }

 private:
  MemoryFileSystem& files_;
  std::shared_ptr<Node> node_;
};

MemoryFileSystem::MemoryFileSystem() : root_(std::make_shared<Node>(Node{.folder = true})) {}

MemoryFileSystem::MemoryFileSystem(const Contents& contents) : MemoryFileSystem() {
  for (const auto& [path, bytes] : contents) {
    Node* node = root_.get();
    for (const Path& name : Path(path).relative_path()) {
      node->folder = true;
      std::shared_ptr<Node>& child = node->entries[name];
      if (child == nullptr) child = node->synced_entries[name] = std::make_shared<Node>();
      node = child.get();
    }
    node->bytes = node->synced_bytes = bytes;
  }
}

MemoryFileSystem::Contents MemoryFileSystem::contents() const {
  Contents all;
  ForEachFile(*root_, "/", [&](const Path& path, const std::string& bytes) { all[path] = bytes; });
  return all;
}

uint64_t MemoryFileSystem::bytes_used() const {
  uint64_t used = 0;
  ForEachFile(*root_, "/", [&](const Path&, const std::string& bytes) { used += bytes.size(); });
  return used;
}

MemoryFileSystem MemoryFileSystem::AfterKill() const {
  MemoryFileSystem after;
  std::map<const Node*, std::shared_ptr<Node>> made;
  after.root_ = Copied(*root_, made);
  return after;
}

MemoryFileSystem MemoryFileSystem::AfterPowerCut(uint64_t seed) const {
  MemoryFileSystem after;
  Random luck(seed);
  after.root_ = Survivor(*root_, seed == 0 ? nullptr : &luck);
  return after;
}

std::unique_ptr<InputFile> MemoryFileSystem::OpenToRead(const Path& path) {
  std::shared_ptr<Node> node = Find(path);
  return node != nullptr ? std::make_unique<Input>(std::move(node)) : nullptr;
}

std::unique_ptr<OutputFile> MemoryFileSystem::OpenToAppend(const Path& path, uint64_t keep) {
  before_step();
  std::shared_ptr<Node>& node = FolderAt(path.parent_path()).entries[path.filename()];
  if (node == nullptr) node = std::make_shared<Node>();
  node->bytes.resize(keep);
  return std::make_unique<Output>(*this, node);
}

void MemoryFileSystem::Rename(const Path& from, const Path& to) {
  before_step();
  Node::Entries& source = FolderAt(from.parent_path()).entries;
  FolderAt(to.parent_path()).entries[to.filename()] = source.at(from.filename());
  source.erase(from.filename());
}

void MemoryFileSystem::RemoveFile(const Path& path) {
  before_step();
  FolderAt(path.parent_path()).entries.erase(path.filename());
}

bool MemoryFileSystem::IsFolder(const Path& path) {
  const std::shared_ptr<Node> node = Find(path);
  return node != nullptr && node->folder;
}

void MemoryFileSystem::MakeFolder(const Path& path) {
  before_step();
  FolderAt(path.parent_path())
      .entries.emplace(path.filename(), std::make_shared<Node>(Node{.folder = true}));
}

void MemoryFileSystem::SyncFolder(const Path& path) {
  before_step();
  FolderAt(path).synced_entries = FolderAt(path).entries;
}

std::vector<std::string> MemoryFileSystem::List(const Path& folder) {
  std::vector<std::string> names;
  for (const auto& [name, child] : FolderAt(folder).entries) names.push_back(name);
  return names;
}

std::shared_ptr<void> MemoryFileSystem::TryLock(const Path& /*path*/) {
  if (!lock_.expired()) return nullptr;
  auto lock = std::make_shared<bool>();
  lock_ = lock;
  return lock;
}

std::shared_ptr<Node> MemoryFileSystem::Find(const Path& path) const {
  std::shared_ptr<Node> node = root_;
  for (const Path& name : path.relative_path()) {
    const auto found = node->entries.find(name);
    if (found == node->entries.end()) return nullptr;
    node = found->second;
  }
  return node;
}

Node& MemoryFileSystem::FolderAt(const Path& path) const {
  const std::shared_ptr<Node> node = Find(path);
  if (node == nullptr || !node->folder) Fail(ErrorCode::kInternal, "no folder {}", path.string());
  return *node;
}

}  // namespace hopwave::testing
