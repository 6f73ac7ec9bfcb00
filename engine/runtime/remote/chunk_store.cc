#include "engine/runtime/remote/chunk_store.h"

#include <algorithm>
#include <utility>

namespace hopwave {
namespace {

using ChunkBytes = Array<std::byte>;

struct StoreChunk {
  Handle<ChunkBytes> chunk;
  uint32_t holder;
  std::span<const std::byte> bytes;

  void Run(RankWorker& worker) const {
    if (worker.rank().index == holder) worker.Make(chunk, bytes.begin(), bytes.end());
  }
  void List(Routes& routes) { routes.Add(bytes, Route::kToOwners, 1, holder); }
};

struct FetchChunk {
  Handle<ChunkBytes> chunk;
  uint32_t holder;
  std::span<std::byte> bytes;

  void Run(RankWorker& worker) const {
    if (worker.rank().index == holder) std::ranges::copy(worker[chunk], bytes.begin());
  }
  void List(Routes& routes) { routes.Add(bytes, Route::kFromOwners, 1, holder); }
};

class RankChunk final : public RemoteChunk {
 public:
  RankChunk(const std::shared_ptr<Scheduler>& scheduler, uint32_t holder,
            std::span<const std::byte> bytes)
      : held_(scheduler), holder_(holder) {
    scheduler->Run(StoreChunk{held_.handle(), holder, bytes});
  }

  void Fetch(std::span<std::byte> to) const override {
    held_.scheduler()->Run(FetchChunk{held_.handle(), holder_, to});
  }

 private:
  Held<ChunkBytes> held_;
  uint32_t holder_;
};

class RankChunkStore final : public ChunkStore {
 public:
  explicit RankChunkStore(std::shared_ptr<Scheduler> scheduler)
      : scheduler_(std::move(scheduler)) {}

  uint32_t processes() const override { return scheduler_->processes(); }

  std::shared_ptr<const RemoteChunk> Send(uint32_t process,
                                          std::span<const std::byte> bytes) override {
    return std::make_shared<RankChunk>(scheduler_, process, bytes);
  }

 private:
  std::shared_ptr<Scheduler> scheduler_;
};

}  // namespace

std::unique_ptr<ChunkStore> OpenChunkStore(const std::shared_ptr<Scheduler>& scheduler) {
  return scheduler->processes() > 1 ? std::make_unique<RankChunkStore>(scheduler) : nullptr;
}

}  // namespace hopwave
