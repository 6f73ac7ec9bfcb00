// Running jobs on ranks that are processes.
//
// The first process leads: it has the Scheduler, and broadcasts each job as the bytes that it is,
// and then its arrays. Every rank runs the job, all learn how each fared, and the results go back.
#pragma once

#include <cstdint>
#include <exception>
#include <mutex>
#include <span>
#include <vector>

#include "base/error.h"
#include "engine/runtime/activity.h"
#include "engine/runtime/job.h"
#include "sharding/metered_communicator.h"

namespace hopwave {

// No rank has started a job that raises this, so they are still in step.
class Declined : public Error {
 public:
  explicit Declined(const Error& cause) : Error(cause) {}
};

// A failed collective leaves the ranks out of step, and a CUDA error lasts as long as the process.
bool IsFatal(JobRef job, const std::exception& error);

// One process's end. AddOthersTo() is for any thread, and the rest for the rank's.
class ProcessLink {
 public:
  // Every process makes one at the same time, and takes the leader's `tuning`. Raises
  // kFailedPrecondition if they are not one program. `rank` and `traffic` must outlive it.
  ProcessLink(Rank& rank, const Traffic& traffic, const Tuning& tuning);

  std::span<const DeviceInfo> devices() const { return devices_; }
  const Tuning& tuning() const { return tuning_; }

  // The leader's. Lead() is as JobRef::Run(), for all the ranks together.
  bool Lead(JobRef job, RankWorker& worker);
  void Dismiss();
  void AddOthersTo(Activity& activity) const;

  // The others'. It returns when they are dismissed, and raises what is fatal.
  void Follow(RankWorker& worker);

 private:
  // How a rank fared in a step of a job, and what it has done so far.
  struct Report {
    bool done = true;
    ErrorCode code = ErrorCode::kInternal;
    uint32_t message_bytes = 0;  // Of its error, if it has one.
    uint64_t collectives = 0;
    uint64_t merge_bytes = 0;
    uint64_t device_bytes = 0;
  };

  struct Order;

  void FollowOne(Order& order, RankWorker& worker);
  bool Run(Order& order, RankWorker& worker);
  std::vector<RoutedArray> ArraysOf(Order& order) const;
  size_t RoomFor(Order& order) const;

  void Deliver(const RoutedArray& array);
  void Collect(const RoutedArray& array);
  std::span<std::byte> PartOf(const RoutedArray& array, uint32_t rank) const;
  bool Compare(bool done, const std::exception_ptr& error);

  bool leads() const { return rank_.index == 0; }

  Rank& rank_;
  ProcessGroup& group_;
  const Traffic& traffic_;
  Tuning tuning_;
  std::vector<DeviceInfo> devices_;

  // A follower's room for a job's arrays.
  Array<std::byte> standing_room_;
  Array<std::byte> special_room_;  // For the job at hand.

  mutable std::mutex mutex_;
  std::vector<Report> reports_;  // The latest, by rank.
};

// All that a process but the first does: it runs that one's jobs until its engine is destroyed.
// Raises if the ranks fail.
void Follow(Rank rank);

}  // namespace hopwave
