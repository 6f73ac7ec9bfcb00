#include "engine/runtime/result_memory.h"

#include <map>
#include <utility>

namespace hopwave {
namespace {

using PinnedBlock = DeviceArray<std::byte>;

struct Pin {  // By rank 0, for the ranks of its process.
  Handle<PinnedBlock> block;
  size_t bytes;
  void** start;

  void Run(RankWorker& worker) const {
    if (worker.leads())
      *start = worker.Make(block, worker.device(), bytes, Placement::kPinned).data();
  }
  void List(Routes& /*routes*/) { Routes::NeedOneProcess(); }
};

struct Register {  // Likewise.
  Handle<std::shared_ptr<void>> pin;
  std::span<std::byte> memory;

  void Run(RankWorker& worker) const {
    if (worker.leads()) worker.Make(pin, worker.device().Pin(memory));
  }
  void List(Routes& /*routes*/) { Routes::NeedOneProcess(); }
};

class PinnedMemory final : public MemorySource {
 public:
  explicit PinnedMemory(std::shared_ptr<Scheduler> scheduler) : scheduler_(std::move(scheduler)) {}

  void* Allocate(size_t bytes) override {
    auto block = std::make_unique<Held<PinnedBlock>>(scheduler_);
    void* start = nullptr;
    scheduler_->Run(Pin{block->handle(), bytes, &start});
    blocks_[start] = std::move(block);
    return start;
  }

  void Free(void* block) noexcept override { blocks_.erase(block); }

 private:
  std::shared_ptr<Scheduler> scheduler_;
  std::map<void*, std::unique_ptr<Held<PinnedBlock>>> blocks_;
};

}  // namespace

Array<uint32_t> NewResultArray(const std::shared_ptr<Scheduler>& scheduler) {
  if (!PinsResults(*scheduler)) return {};
  return Array<uint32_t>(HostAllocator<uint32_t>(std::make_shared<PinnedMemory>(scheduler)));
}

std::shared_ptr<void> PinInPlace(const std::shared_ptr<Scheduler>& scheduler,
                                 std::span<std::byte> memory) {
  if (!PinsResults(*scheduler)) return nullptr;
  auto pin = std::make_shared<Held<std::shared_ptr<void>>>(scheduler);
  scheduler->Run(Register{pin->handle(), memory});
  return pin;
}

}  // namespace hopwave
