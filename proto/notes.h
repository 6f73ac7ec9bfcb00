// The second socket of memory.proto. Nothing here waits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/descriptor.h"

namespace hopwave::wire {

inline constexpr std::string_view kMemoryHeader = "hopwave-memory";
inline constexpr std::string_view kNotesSuffix = ".mem";

using MemoryKey = std::pair<uint64_t, uint64_t>;

struct Note {
  enum class Kind : uint64_t { kHangUp, kHello, kOffer, kWithdraw, kLend, kReturn, kAdopt };

  Kind kind = Kind::kHangUp;
  uint64_t region = 0;  // With `call`, the key of a kHello.
  uint64_t call = 0;
};

// Each gives none if it fails, and leaves the cause in errno.
Descriptor ListenForNotes(const std::string& path);
Descriptor ConnectForNotes(const std::string& path);

// Returns whether it was sent, which it is not if the peer is gone or far behind.
bool SendNote(const Descriptor& socket, const Note& note, const Descriptor& file = Descriptor());

// Nothing if none is waiting. One that is malformed counts as a hang-up.
std::optional<Note> ReceiveNote(const Descriptor& socket, Descriptor& file);

}  // namespace hopwave::wire
