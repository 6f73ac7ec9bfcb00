// Has the other processes of a server hold their share of the edges that it is reading.
#pragma once

#include <memory>

#include "engine/scheduler.h"
#include "graph/chunks.h"

namespace hopwave {

// The process's depot, for as long as it lasts. Its parcels may last longer.
class RankDepot final : public Depot {
 public:
  explicit RankDepot(std::shared_ptr<Scheduler> scheduler);
  ~RankDepot() override;
  RankDepot(const RankDepot&) = delete;
  RankDepot& operator=(const RankDepot&) = delete;

  uint32_t processes() const override { return scheduler_->processes(); }
  std::shared_ptr<const Parcel> Send(uint32_t process, std::span<const std::byte> bytes) override;

 private:
  std::shared_ptr<Scheduler> scheduler_;
};

}  // namespace hopwave
