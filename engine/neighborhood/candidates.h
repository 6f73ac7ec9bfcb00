// The arcs that a node may draw from, in an order that makes drawing cheap.
#pragma once

#include <absl/container/node_hash_map.h>

#include "engine/neighborhood/draw.h"

namespace hopwave {

struct Candidate {
  Cell time;
  double chance;
  uint64_t index;
  Vertex to;
  EdgeType type;
  Side side;
};

// A node's are in the order of type, if fan-outs go by type, and those of a type that are too late
// come last. A short row is read for each node, and has none that are. A long one is sorted by
// time, once for the call or, where no filter shapes it, once for the base.
class Candidates {
 public:
  Candidates(const Guests& guests, const DrawRules& rules, bool by_type, Checkpoint checkpoint);

  bool on_host() const { return reader_.on_host(); }

  // Each one's, until the next call.
  std::span<const std::span<const Candidate>> Of(Targets targets);

 private:
  using Rows = absl::node_hash_map<Vertex, Array<Candidate>>;
  struct Kept;
  struct AllKept;

  bool IsAsBuilt(Vertex vertex) const;
  const Array<Candidate>*& LongRow(Vertex vertex);
  uint64_t GuestDegree(Vertex vertex) const;
  void Read();
  void ReadSide(Side side);
  void WeighAll();
  void Sort(std::span<Candidate> row, bool by_time) const;
  const Array<Candidate>* Keep(Vertex vertex, std::span<const Candidate> row);

  const Guests& guests_;
  const DrawRules& rules_;
  const bool by_type_;
  Checkpoint checkpoint_;
  ArcReader reader_;
  Kept* kept_ = nullptr;  // The base's.
  Rows own_;
  absl::node_hash_map<Vertex, const Array<Candidate>*> long_rows_;

  // The rows that are being read, and their parts of `read_`.
  Array<Vertex> rows_;
  Array<ArcRange> parts_;
  Array<Cell> last_times_;
  Array<Candidate> read_;
  std::vector<std::span<const Candidate>> lists_;
};

}  // namespace hopwave
