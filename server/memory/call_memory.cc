#include "server/memory/call_memory.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/mappings.h"

namespace hopwave::server {
namespace {

// The memory of one array, which is allocated once.
struct LeasedMemory final : MemorySource {
  explicit LeasedMemory(std::unique_ptr<Lease> its_lease)
      : lease(std::move(its_lease)), mapped(lease->warm->region) {}

  void* Allocate(size_t /*bytes*/) override { return lease->bytes().data(); }
  void Free(void* /*block*/) noexcept override { lease.reset(); }

  std::unique_ptr<Lease> lease;
  std::shared_ptr<const wire::Region> mapped;  // Also once it is lent.
};

// Empty if there is no lease.
Array<std::byte> ArrayIn(std::unique_ptr<Lease> lease, size_t bytes) {
  if (lease == nullptr) return {};
  return Array<std::byte>(
      bytes, HostAllocator<std::byte>(std::make_shared<LeasedMemory>(std::move(lease))));
}

LeasedMemory* LeasedMemoryOf(const Array<std::byte>& array) {
  return dynamic_cast<LeasedMemory*>(array.get_allocator().source.get());
}

}  // namespace

CallMemory::CallMemory(Sessions* sessions, const grpc::ServerContext& context)
    : sessions_(sessions) {
  if (sessions == nullptr) return;
  const auto& headers = context.client_metadata();
  const auto header = headers.find({wire::kMemoryHeader.data(), wire::kMemoryHeader.size()});
  if (header == headers.end()) return;
  const std::vector<absl::string_view> words =
      absl::StrSplit(absl::string_view(header->second.data(), header->second.size()), ' ');
  wire::MemoryKey key;
  if (words.size() != 4 || !absl::SimpleAtoi(words[0], &key.first) ||
      !absl::SimpleAtoi(words[1], &key.second) || !absl::SimpleAtoi(words[2], &number_) ||
      !absl::SimpleAtoi(words[3], &least_bytes_)) {
    Fail(ErrorCode::kInvalidArgument, "the header {} must be four numbers", wire::kMemoryHeader);
  }
  session_ = sessions->Find(key);
}

std::shared_ptr<Session::Offer> CallMemory::Holding(const v1::SharedBytes& range, size_t alignment,
                                                    std::string_view field) const {
  if (session_ == nullptr) {
    Fail(ErrorCode::kFailedPrecondition,
         "{} is in a region, but this server shares no memory with the caller; if it has "
         "restarted, make the call again",
         field);
  }
  std::shared_ptr<Session::Offer> offer = session_->Find(range.region());
  const std::span<const std::byte> region = offer->region->bytes();
  if (range.offset() > region.size() || range.size() > region.size() - range.offset() ||
      range.offset() % alignment != 0) {
    Fail(ErrorCode::kInvalidArgument,
         "{} is {} bytes at offset {}, but must lie inside its region of {}, at a multiple of {}",
         field, range.size(), range.offset(), region.size(), alignment);
  }
  return offer;
}

std::span<const std::byte> CallMemory::Read(const v1::SharedBytes& range, size_t alignment,
                                            std::string_view field) {
  const auto offer = Holding(range, alignment, field);
  offers_.push_back(session_->Use(offer, range.size()));
  return offers_.back()->bytes().subspan(range.offset(), range.size());
}

void CallMemory::ReadOnce(const v1::SharedBytes& range, size_t alignment, std::string_view field,
                          absl::FunctionRef<void(std::span<const std::byte>)> take) const {
  const auto offer = Holding(range, alignment, field);
  for (auto rest = offer->region->bytes().subspan(range.offset(), range.size()); !rest.empty();) {
    const auto piece = rest.first(std::min(rest.size(), kHugePage));
    const absl::Cleanup drop = [&] { offer->region->DropPages(piece); };
    take(piece);
    rest = rest.subspan(piece.size());
  }
}

// The allocator's own spare blocks serve a smaller one. Fresh pages cost more than the transfer.
Array<std::byte> CallMemory::NewInput(size_t bytes) const {
  constexpr size_t kLeastPooled = size_t{128} << 20;
  HostBudget().Require(bytes);
  const bool pooled = sessions_ != nullptr && bytes >= kLeastPooled;
  Array<std::byte> input = ArrayIn(pooled ? sessions_->NewInput(bytes) : nullptr, bytes);
  input.resize(bytes);
  return input;
}

Array<std::byte> CallMemory::NewResult(size_t bytes) const {
  if (session_ == nullptr || bytes == 0 || bytes < least_bytes_) return {};
  return ArrayIn(session_->NewResult(bytes), bytes);
}

ResultRoom CallMemory::regions(uint64_t most_bytes) const {
  if (session_ == nullptr || most_bytes < least_bytes_) return {};
  return [this](size_t bytes) { return NewResult(bytes); };
}

ResultRoom CallMemory::room() const {
  return [this](size_t bytes) {
    Array<std::byte> result = NewResult(bytes);
    result.resize(bytes);
    return result;
  };
}

bool CallMemory::Holds(const Array<std::byte>& result) { return LeasedMemoryOf(result) != nullptr; }

bool CallMemory::Lend(const Array<std::byte>& result, v1::SharedBytes& range) const {
  if (!Holds(result)) return false;
  const std::optional<uint64_t> region = session_->Lend(LeasedMemoryOf(result)->lease, number_);
  if (!region) return false;
  range.set_region(*region);
  range.set_size(result.size());
  return true;
}

}  // namespace hopwave::server
