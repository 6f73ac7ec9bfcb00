// A stored set of vertices. It lists their positions, which edge batches do not change.
#pragma once

#include <cstdint>

#include "storage/records.h"

namespace hopwave {

// `positions` are distinct, and in any order.
void WriteSet(RecordWriter& file, Array<uint32_t> positions);

// Ascending. Whatever is not a set for a graph of that many vertices raises Damage.
Array<uint32_t> ReadSet(RecordReader& file, uint32_t vertices);

}  // namespace hopwave
