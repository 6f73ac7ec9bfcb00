// The first half of a dense push, as one member of a group runs it.
#pragma once

#include "kernels/cpu/bfs/finds.h"

namespace hopwave::cpu {

// Each of the first `markers` members marks a bitset of its own, with no atomics: member 0 `next`,
// and the others one in the scratch. The group then folds those into `next`, and leaves them zero.
void Mark(const SearchView& search, Frontier frontier, const ThreadGroup& group, uint32_t markers);

}  // namespace hopwave::cpu
