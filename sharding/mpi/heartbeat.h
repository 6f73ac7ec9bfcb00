// How processes notice that one of them is frozen or cut off, which MPI does not.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <thread>

#include "sharding/mpi/mpi_library.h"
#include "sharding/process_group.h"

namespace hopwave {

// The first process and each of the others send one another beats, on a thread of their own, so a
// long job is no silence. A silence of `limit` is noted as the library's failure.
class Heartbeat {
 public:
  Heartbeat(MpiLibrary& mpi, const Membership& membership, std::chrono::milliseconds limit);

  // Sends a last beat, and waits for the peers' last, or for a failure.
  void Finish();

 private:
  using Clock = std::chrono::steady_clock;
  enum class Beat : uint8_t { kMore, kLast };

  struct Peer {
    int rank;
    Clock::time_point heard;
    Beat in = Beat::kMore;
    Beat out = Beat::kMore;
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Request sending = MPI_REQUEST_NULL;
    bool heard_last = false;

    bool parted() const { return heard_last && out == Beat::kLast && sending == MPI_REQUEST_NULL; }
  };

  void Run(const std::stop_token& stop);
  void Exchange(Beat beat);
  static void Listen(Peer& peer);
  static void Speak(Peer& peer, Beat beat);

  MpiLibrary& mpi_;
  const std::chrono::milliseconds limit_;
  const std::chrono::milliseconds interval_;
  std::deque<Peer> peers_;
  std::jthread thread_;
};

}  // namespace hopwave
