// Sorting one row's neighbours.
#pragma once

#include <cstdint>
#include <span>

namespace hopwave {

// `places` are below `limit`, and `scratch` has room for as many. No branch depends on their order:
// a comparison sort spends most of a load on mispredictions.
void SortPlaces(std::span<uint32_t> places, uint32_t limit, uint32_t* scratch);

}  // namespace hopwave
