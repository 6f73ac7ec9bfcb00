// The client's side of memory.proto. Not part of the library's interface.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "client/cpp/region_store.h"
#include "hopwave/v1/memory.pb.h"

namespace hopwave::client {

class NoteLine;

// For one connection. Thread-safe.
class Sharing {
 public:
  explicit Sharing(const std::string& address);

  // Null unless the server is on this host and shares memory. It follows a restart of the server.
  std::shared_ptr<NoteLine> line();

  RegionStore& store() { return store_; }

  // Tells the server of the regions that have been freed.
  void CatchUp();

 private:
  std::string path_;  // Empty for TCP.
  std::mutex mutex_;
  std::shared_ptr<NoteLine> line_;
  RegionStore store_{[this] { CatchUp(); }};
};

// For one call, and its thread.
class CallSharing {
 public:
  explicit CallSharing(Sharing& sharing);
  CallSharing(const CallSharing&) = delete;
  ~CallSharing();

  // The value of wire::kMemoryHeader, or empty if nothing is shared.
  std::string header() const;

  // Says where the server can read `bytes`, or returns false if they are to be sent.
  bool Offer(std::span<const std::byte> bytes, size_t alignment, v1::SharedBytes& range);

  // Has `read` copy out a result, and then hands it back.
  void Read(const v1::SharedBytes& range,
            const std::function<void(std::span<const std::byte>)>& read) const;

  // After any other end the server may still be reading, and the regions are not used again.
  void NoteSuccess();

 private:
  RegionStore& store_;
  std::shared_ptr<NoteLine> line_;
  uint64_t number_ = 0;
  std::vector<std::shared_ptr<OwnRegion>> copies_;
};

}  // namespace hopwave::client
