// One version of a graph, held on the server across calls.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace hopwave::client {

// Client::HoldSnapshot() makes one. A thread renews its lease until the last copy is destroyed.
class Snapshot {
 public:
  // Calls that only read take this in place of the graph's name.
  const std::string& name() const { return name_; }
  uint64_t version() const { return version_; }

 private:
  friend class Client;

  std::string name_;
  uint64_t version_ = 0;
  std::shared_ptr<void> lease_;
};

}  // namespace hopwave::client
