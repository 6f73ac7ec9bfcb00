// A list of ids, as the records of a graph's or a set's file.
#pragma once

#include "graph/id_map.h"
#include "storage/records.h"

namespace hopwave {

void WriteIds(RecordWriter& file, const IdMap& ids);
IdMap ReadIds(RecordReader& file,
              bool binary = false);  // Raises Damage unless they are valid and distinct.

}  // namespace hopwave
