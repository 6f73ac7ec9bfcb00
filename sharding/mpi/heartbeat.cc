#include "sharding/mpi/heartbeat.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/error.h"

namespace hopwave {
namespace {

constexpr int kBeatTag = 1;
constexpr int kBeatsPerLimit = 8;
constexpr std::chrono::milliseconds kLongestInterval{250};

}  // namespace

Heartbeat::Heartbeat(MpiLibrary& mpi, const Membership& membership, std::chrono::milliseconds limit)
    : mpi_(mpi), limit_(limit), interval_(std::min(limit / kBeatsPerLimit, kLongestInterval)) {
  for (uint32_t rank = 0; rank < membership.count; ++rank) {
    if ((rank == 0) != (membership.index == 0)) {
      peers_.push_back({.rank = static_cast<int>(rank), .heard = Clock::now()});
    }
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Heartbeat::Finish() {
  thread_ = {};
  while (mpi_.failure().empty() && !std::ranges::all_of(peers_, &Peer::parted)) {
    Exchange(Beat::kLast);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Heartbeat::Run(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, interval_, [&] { return stop.stop_requested(); })) {
    Exchange(Beat::kMore);
  }
}

void Heartbeat::Exchange(Beat beat) {
  try {
    mpi_.TryUse(interval_, [&] {
      for (Peer& peer : peers_) {
        Listen(peer);
        Speak(peer, beat);
      }
    });
  } catch (const Error&) {
    return;  // The library has the cause.
  }
  for (const Peer& peer : peers_) {
    if (peer.parted() || Clock::now() - peer.heard < limit_) continue;
    // One that has said its last waits for this one's.
    if (peer.heard_last && beat == Beat::kMore) continue;
    mpi_.NoteFailure(fmt::format("rank {} has been silent for {:g} s", peer.rank,
                                 std::chrono::duration<double>(limit_).count()));
  }
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that MPI_Test ends a request.
void Heartbeat::Listen(Peer& peer) {
  while (!peer.heard_last) {
    if (peer.receiving == MPI_REQUEST_NULL) {
      CheckMpi(
          MPI_Irecv(&peer.in, 1, MPI_BYTE, peer.rank, kBeatTag, MPI_COMM_WORLD, &peer.receiving));
    }
    if (!IsOver(peer.receiving)) return;
    peer.heard = Clock::now();
    peer.heard_last = peer.in == Beat::kLast;
  }
}

void Heartbeat::Speak(Peer& peer, Beat beat) {
  if (!IsOver(peer.sending) || peer.out == Beat::kLast) return;
  peer.out = beat;
  CheckMpi(MPI_Isend(&peer.out, 1, MPI_BYTE, peer.rank, kBeatTag, MPI_COMM_WORLD, &peer.sending));
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace hopwave
