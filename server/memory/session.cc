#include "server/memory/session.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace hopwave::server {
namespace {

// A result that is still out after this many more is rarely returned soon, and holds a descriptor.
constexpr uint64_t kLoansKeptWarm = 32;

}  // namespace

Session::~Session() {
  offers_.clear();
  commons_.pool.DropOrphans();
}

bool Session::ReadNotes() {
  using enum wire::Note::Kind;
  const std::lock_guard lock(mutex_);
  for (Descriptor file; !gone_;) {
    const std::optional<wire::Note> note = wire::ReceiveNote(socket_, file);
    if (!note) break;
    if (note->kind == kOffer) {
      Accept(note->region, file);
    } else if (note->kind == kWithdraw) {
      offers_.erase(note->region);
      commons_.pool.DropOrphans();
    } else if (note->kind == kReturn || note->kind == kAdopt) {
      const auto loan = lent_.extract(note->region);
      if (loan && note->kind == kReturn) loan.mapped()->owner = weak_from_this();
    } else {
      gone_ = true;
    }
  }
  return !gone_;
}

// A call that names an offer which was not accepted is told so.
void Session::Accept(uint64_t number, const Descriptor& file) {
  const size_t size = wire::Region::SafeSizeOf(file);
  if (size == 0) return;
  Attempt([&] {
    const uint64_t addresses = std::max<uint64_t>(size, Commons::kLeastOffer);
    Offer offer{.own_addresses = Charge(addresses, addresses_),
                .common_addresses = Charge(addresses, commons_.addresses)};
    offer.region = wire::Region::Map(file, size);
    if (offer.region != nullptr) offers_[number] = std::make_shared<Offer>(std::move(offer));
  });
}

std::shared_ptr<Session::Offer> Session::Find(uint64_t offer) {
  ReadNotes();
  const std::lock_guard lock(mutex_);
  const auto found = offers_.find(offer);
  if (found == offers_.end()) {
    Fail(ErrorCode::kFailedPrecondition,
         "region {} is not among this client's; offer a memory file that is sealed against "
         "shrinking, and at most {} of them",
         offer, Commons::kAddressesEach / Commons::kLeastOffer);
  }
  return found->second;
}

std::unique_ptr<Lease> Session::Use(const std::shared_ptr<Offer>& offer, uint64_t bytes) {
  // A region that does not fit whole is neither pinned nor kept warm.
  const size_t size = offer->region->bytes().size();
  const bool fits = size <= HostBudget().available();
  auto lease = std::make_unique<Lease>(commons_.pool, fits ? offer : nullptr);
  lease->warm = commons_.pool.Take(offer, size);
  lease->charge = Charge(bytes);
  std::unique_lock lock(mutex_);
  if (lease->warm == nullptr) lease->warm = offer->warm.lock();
  if (lease->warm != nullptr) return lease;
  lock.unlock();
  lease->warm = commons_.Warm(offer->region, fits);
  lock.lock();
  offer->warm = lease->warm;
  return lease;
}

std::unique_ptr<Lease> Session::NewResult(size_t bytes) {
  if (!ReadNotes()) return nullptr;
  return commons_.Borrow(weak_from_this(), bytes, wire::Region::Create, &commons_.results);
}

std::optional<uint64_t> Session::Lend(std::unique_ptr<Lease>& result, uint64_t call) {
  const std::lock_guard lock(mutex_);
  const wire::Note note{wire::Note::Kind::kLend, ++loans_, call};
  if (!wire::SendNote(socket_, note, result->warm->region->file())) return std::nullopt;
  result->owner.reset();  // It is never written again, unless the client returns it.
  lent_[note.region] = std::move(result);
  if (const auto old = lent_.find(note.region - kLoansKeptWarm); old != lent_.end()) {
    old->second->ReturnRegion();
  }
  return note.region;
}

}  // namespace hopwave::server
