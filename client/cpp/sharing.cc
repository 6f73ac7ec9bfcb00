#include "client/cpp/sharing.h"

#include <sys/stat.h>

#include <map>
#include <random>
#include <set>
#include <utility>

#include "client/cpp/messages.h"
#include "proto/notes.h"

namespace hopwave::client {

// One connection to a server's second socket. Thread-safe.
class NoteLine {
 public:
  using Kind = wire::Note::Kind;

  // Null if there is none. Only the first socket's owner is trusted with the second.
  static std::shared_ptr<NoteLine> Open(const std::string& path) {
    const std::string own = path + std::string(wire::kNotesSuffix);
    struct stat first = {};
    struct stat second = {};
    if (stat(path.c_str(), &first) != 0 || lstat(own.c_str(), &second) != 0 ||
        first.st_uid != second.st_uid) {
      return nullptr;
    }
    auto line = std::make_shared<NoteLine>(wire::ConnectForNotes(own));
    const wire::Note hello{Kind::kHello, line->key.first, line->key.second};
    return wire::SendNote(line->socket_, hello) ? line : nullptr;
  }

  explicit NoteLine(Descriptor socket) : key(RandomKey()), socket_(std::move(socket)) {}

  // Reads what has come, and sends what is owed. Returns whether the server is still there.
  bool CatchUp() {
    const std::lock_guard lock(mutex_);
    for (Descriptor file; !gone_;) {
      const std::optional<wire::Note> note = wire::ReceiveNote(socket_, file);
      if (!note) break;
      gone_ = note->kind != Kind::kLend;
      if (!gone_) loans_[note->region] = {note->call, std::move(file)};
    }
    std::erase_if(loans_, [&](const auto& loan) {
      return !calls_.contains(loan.second.call) && Owe({Kind::kReturn, loan.first});
    });
    std::erase_if(offers_, [&](const auto& offer) {
      return offer.second.expired() && Owe({Kind::kWithdraw, offer.first});
    });
    while (!owed_.empty() && wire::SendNote(socket_, owed_.back())) owed_.pop_back();
    return !gone_;
  }

  uint64_t BeginCall() {
    const std::lock_guard lock(mutex_);
    return *calls_.insert(++calls_begun_).first;
  }

  void EndCall(uint64_t call) {
    {
      const std::lock_guard lock(mutex_);
      calls_.erase(call);
    }
    CatchUp();
  }

  bool Offer(const std::shared_ptr<OwnRegion>& region) {
    const std::lock_guard lock(mutex_);
    if (offers_.contains(region->number)) return true;
    if (offers_.size() >= kMostOffers ||
        !wire::SendNote(socket_, {Kind::kOffer, region->number}, region->mapped->file())) {
      return false;
    }
    offers_[region->number] = region;
    return true;
  }

  // The file of a result, which is handed back when its call ends, if not before.
  Descriptor Claim(uint64_t region) {
    CatchUp();
    const std::lock_guard lock(mutex_);
    const auto loan = loans_.find(region);
    return loan == loans_.end() ? Descriptor() : std::move(loan->second.file);
  }

  void Return(uint64_t region) {
    {
      const std::lock_guard lock(mutex_);
      loans_.erase(region);
      Owe({Kind::kReturn, region});
    }
    CatchUp();
  }

  const wire::MemoryKey key;

 private:
  static constexpr size_t kMostOffers = 512;

  struct Loan {
    uint64_t call;
    Descriptor file;
  };

  static wire::MemoryKey RandomKey() {
    std::random_device device("/dev/urandom");
    std::uniform_int_distribution<uint64_t> any;
    return {any(device), any(device)};
  }

  bool Owe(const wire::Note& note) {
    owed_.push_back(note);
    return true;
  }

  const Descriptor socket_;
  std::mutex mutex_;
  bool gone_ = false;
  uint64_t calls_begun_ = 0;
  std::set<uint64_t> calls_;
  std::map<uint64_t, Loan> loans_;
  std::map<uint64_t, std::weak_ptr<OwnRegion>> offers_;
  std::vector<wire::Note> owed_;
};

Sharing::Sharing(const std::string& address) {
  if (address.starts_with("unix:")) path_ = address.substr(address.starts_with("unix://") ? 7 : 5);
}

std::shared_ptr<NoteLine> Sharing::line() {
  if (path_.empty()) return nullptr;
  const std::lock_guard lock(mutex_);
  if (line_ == nullptr || !line_->CatchUp()) line_ = NoteLine::Open(path_);
  return line_;
}

void Sharing::CatchUp() {
  const std::lock_guard lock(mutex_);
  if (line_ != nullptr) line_->CatchUp();
}

CallSharing::CallSharing(Sharing& sharing) : store_(sharing.store()), line_(sharing.line()) {
  if (line_ != nullptr) number_ = line_->BeginCall();
}

CallSharing::~CallSharing() {
  copies_.clear();
  if (line_ != nullptr) line_->EndCall(number_);
}

std::string CallSharing::header() const {
  if (line_ == nullptr) return "";
  return std::to_string(line_->key.first) + ' ' + std::to_string(line_->key.second) + ' ' +
         std::to_string(number_) + ' ' + std::to_string(wire::kLeastSharedBytes);
}

bool CallSharing::Offer(std::span<const std::byte> bytes, size_t alignment,
                        v1::SharedBytes& range) {
  if (line_ == nullptr || bytes.size() < wire::kLeastSharedBytes) return false;
  const bool aligned = reinterpret_cast<uintptr_t>(bytes.data()) % alignment == 0;
  std::shared_ptr<OwnRegion> region = aligned ? OwnRegion::Holding(bytes) : nullptr;
  if (region != nullptr) {
    range.set_offset(bytes.data() - region->mapped->bytes().data());
  } else {
    region = store_.CopyIn(bytes);
    if (region == nullptr) return false;
    copies_.push_back(region);
  }
  range.set_region(region->number);
  range.set_size(bytes.size());
  return line_->Offer(region);
}

void CallSharing::Read(const v1::SharedBytes& range,
                       const std::function<void(std::span<const std::byte>)>& read) const {
  CheckReply(line_ != nullptr, "shared memory that was not asked for");
  const Descriptor file = line_->Claim(range.region());
  const bool sound = range.size() <= wire::Region::SafeSizeOf(file);
  const auto region = sound ? wire::Region::Map(file, range.size()) : nullptr;
  if (region == nullptr) {
    throw Error(ErrorCode::kResourceExhausted,
                "cannot map a result; this process may have too many files open");
  }
  read(region->bytes());
  line_->Return(range.region());
}

void CallSharing::NoteSuccess() {
  for (std::shared_ptr<OwnRegion>& copy : std::exchange(copies_, {})) store_.Keep(std::move(copy));
}

}  // namespace hopwave::client
