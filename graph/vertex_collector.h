// Building an IdMap from a list of vertices.
#pragma once

#include <cstdint>

#include "graph/id_interner.h"
#include "graph/id_map.h"

namespace hopwave {

enum class Repeats { kRefuse, kSkip };

// The order of the list becomes the public order. The ids are all strings if any one is not an
// integer. After an Error the collector can only be destroyed.
class VertexCollector {
 public:
  // Raises kInvalidArgument for an id that is repeated or not valid, naming its index in the list.
  void Add(const IdColumn& ids);

  // Returns its index in the list. A refusal names only the id, since the caller knows better where
  // it came from.
  uint32_t AddVertex(const VertexId& id, Repeats repeats = Repeats::kRefuse);

  uint32_t size() const { return size_; }

  IdMap Finish() &&;

 private:
  IdInterner interner_;
  uint32_t size_ = 0;
};

}  // namespace hopwave
