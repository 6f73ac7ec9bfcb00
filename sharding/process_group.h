// The processes of a server that has several, each with one rank.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "sharding/communicator.h"

namespace hopwave {

struct Membership {
  uint32_t index = 0;
  uint32_t count = 1;
  uint32_t index_on_host = 0;
  uint32_t count_on_host = 1;
};

// Its collectives are on host memory, and are over when they return. Once the group has failed,
// every call raises kUnavailable. One thread at a time makes them.
class ProcessGroup : public Communicator {
 public:
  virtual const Membership& membership() const = 0;

  // These may be of any size, zero included, which is the same at every end.
  virtual void BroadcastFromFirst(std::span<std::byte> bytes) = 0;
  virtual void OrIntoFirst(std::span<std::byte> bytes) = 0;
  virtual void Send(uint32_t to, std::span<const std::byte> bytes) = 0;
  virtual void Receive(uint32_t from, std::span<std::byte> bytes) = 0;

  void Exchange(UnevenParts send, UnevenParts receive) final;

  // Why the group has failed, or "". It may do so between calls, and any thread may ask.
  virtual std::string failure() const = 0;

  // The last call of every process, on the thread that joined. A process that ends without it has
  // failed, and its launcher ends the others.
  virtual void Leave() = 0;
};

// Joins the processes that mpirun or srun started together, once. The group fails if one of them is
// not heard from for the first one's `silence_limit`. Raises kFailedPrecondition in a build without
// MPI.
std::shared_ptr<ProcessGroup> JoinMpi(std::chrono::milliseconds silence_limit);

// The bytes of a trivially copyable value, to send or to receive.
template <typename T>
std::span<std::byte> BytesIn(T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return std::as_writable_bytes(std::span(&value, 1));
}

// Every process's `own`, in order.
template <typename T>
std::vector<T> FromEach(ProcessGroup& group, const T& own) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(group.membership().count, own);
  group.AllGather({{all.data(), sizeof(T)}});
  return all;
}

}  // namespace hopwave
