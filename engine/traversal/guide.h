// What a search between two ends may be told about the vertices that it comes to.
#pragma once

#include <span>

#include "graph/ids.h"

namespace hopwave {

// Whether one vertex reaches another.
enum class Verdict : uint8_t { kOpen, kNo, kYes };

// It may say kOpen of any vertex at any time.
class Guide {
 public:
  // Whether each of some vertices that an end has found leads on to the other. The sources' end is
  // 0. It says kYes only if that answers the query, and need not go on after that.
  // Returns false if all are open.
  virtual bool Judge(uint32_t end, std::span<const Vertex> found, std::span<Verdict> verdicts) = 0;
  // Whether it knows that no walk between the ends has this vertex.
  virtual bool RulesOut(Vertex vertex) = 0;

 protected:
  ~Guide() = default;
};

}  // namespace hopwave
