// Sparse pushes, as one member of a crew runs them. SearchKernels says what each does.
#pragma once

#include "kernels/cpu/crew.h"

namespace hopwave::cpu {

// Claims the frontier's neighbours in `visited`, and queues those that this member won.
void Push(const SearchView& search, Frontier frontier, const Crew& crew, Tally& tally);

// The same for a lone rank's level of a few edges, which is over before Push()'s passes would pay.
bool IsTiny(const SearchView& search, Frontier frontier);
void PushTiny(const SearchView& search, Frontier frontier, Tally& tally);

void Post(const SearchView& search, Frontier frontier, const Crew& crew, Packets outbox);

// Claims and queues the vertices of packet entries.
void Accept(const SearchView& search, Frontier frontier, const Crew& crew,
            std::span<const Word> entries, Tally& tally);

}  // namespace hopwave::cpu
