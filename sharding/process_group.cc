#include "sharding/process_group.h"

#include <bit>

namespace hopwave {

// In each round the ranks pair off, and the lower of a pair sends first.
void ProcessGroup::Exchange(UnevenParts send, UnevenParts receive) {
  const Membership& own = membership();
  for (uint32_t round = 1; round < std::bit_ceil(own.count); ++round) {
    const uint32_t peer = own.index ^ round;
    if (peer >= own.count) continue;
    if (own.index < peer) Send(peer, send.of(peer));
    Receive(peer, receive.of(peer));
    if (own.index > peer) Send(peer, send.of(peer));
  }
}

}  // namespace hopwave
