// The arrays that a job points to, and how each travels between processes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/jobs.h"

namespace hopwave {

struct Cargo {
  enum class Route {
    kToAll,
    kFromAll,  // It starts as zeros. The ranks write apart, and their copies are ORed.
    kToOwners,
    kFromOwners,
    kToOwnersAndBack,
  };

  // The bytes that a rank owns: all of them for a holder, and otherwise an equal run of the rows.
  std::span<std::byte> PartOf(uint32_t rank, uint32_t ranks) const;

  std::span<std::byte> bytes;
  Route route;
  uint64_t rows = 0;
  std::optional<uint32_t> holder;
};

// Those that are not empty. None is read, so the job may have come from another process.
std::vector<Cargo> CargoOf(const Job& job, uint32_t ranks);

// Points such a job's spans into `room`, which has RoomFor() their cargo.
size_t RoomFor(std::span<const Cargo> cargo);
void Stow(Job& job, uint32_t ranks, std::byte* room);

}  // namespace hopwave
