// A stored set of vertices. It lists their positions, which edge batches do not change.
#pragma once

#include <cstdint>

#include "graph/id_map.h"
#include "storage/records.h"

namespace hopwave {

struct StoredSet {
  Array<uint32_t> positions;    // Ascending.
  IdMap absent;                 // The members that the graph lacked when the set was written.
  uint64_t positions_then = 0;  // How many the graph had.
};

// `positions` are distinct, and in any order.
void WriteSet(RecordWriter& file, Array<uint32_t> positions, const IdMap& absent,
              uint32_t positions_now);

// Whatever is not a set for a graph of that many vertices raises Damage.
StoredSet ReadSet(RecordReader& file, uint32_t vertices);

}  // namespace hopwave
