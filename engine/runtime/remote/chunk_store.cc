#include "engine/rank_depot.h"

#include <utility>

namespace hopwave {
namespace {

class RankParcel final : public Parcel {
 public:
  RankParcel(const std::shared_ptr<Scheduler>& scheduler, uint32_t holder,
             std::span<const std::byte> bytes)
      : held_(scheduler), holder_(holder) {
    scheduler->Run(job::AddParcel{held_.id, holder, bytes});
  }

  void Fetch(std::span<std::byte> to) const override {
    held_.scheduler->Run(job::FetchParcel{held_.id, holder_, to});
  }

 private:
  Held<ParcelId, job::DropParcel> held_;
  uint32_t holder_;
};

}  // namespace

RankDepot::RankDepot(std::shared_ptr<Scheduler> scheduler) : scheduler_(std::move(scheduler)) {
  SetDepot(this);
}

RankDepot::~RankDepot() { SetDepot(nullptr); }

std::shared_ptr<const Parcel> RankDepot::Send(uint32_t process, std::span<const std::byte> bytes) {
  return std::make_shared<RankParcel>(scheduler_, process, bytes);
}

}  // namespace hopwave
