// The regions of one client: those that it has offered, and the results that it has been lent.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "proto/notes.h"
#include "server/memory/commons.h"

namespace hopwave::server {

// Thread-safe.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Descriptor socket, Commons& commons) : socket_(std::move(socket)), commons_(commons) {}
  ~Session();

  // Acts on the notes that have come. Returns whether the client is still there.
  bool ReadNotes();

  struct Offer {
    std::shared_ptr<wire::Region> region;
    std::weak_ptr<WarmRegion> warm;  // Under the session's lock.
    Charge own_addresses;
    Charge common_addresses;
  };

  // Raises kFailedPrecondition if there is none of that number. It must not outlive the session.
  std::shared_ptr<Offer> Find(uint64_t offer);

  // For reading so many bytes of it in place. Raises kResourceExhausted.
  std::unique_ptr<Lease> Use(const std::shared_ptr<Offer>& offer, uint64_t bytes);

  // Null if the result is to be sent instead.
  std::unique_ptr<Lease> NewResult(size_t bytes);

  // Takes `result` and returns its number, unless the client cannot be told of it.
  std::optional<uint64_t> Lend(std::unique_ptr<Lease>& result, uint64_t call);

 private:
  void Accept(uint64_t number, const Descriptor& file);

  const Descriptor socket_;
  Commons& commons_;
  MemoryBudget addresses_{Commons::kAddressesEach};

  std::mutex mutex_;
  bool gone_ = false;
  std::map<uint64_t, std::shared_ptr<Offer>> offers_;
  std::map<uint64_t, std::unique_ptr<Lease>> lent_;
  uint64_t loans_ = 0;
};

}  // namespace hopwave::server
