// The loops of a search. The level loop chooses among them; each back end writes them its own way.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/search_view.h"

namespace hopwave {

struct ShardSize {
  uint32_t rows;
  uint32_t words;  // Of a bitset over all ranks' vertices.
  uint64_t arcs;   // Out-edges plus in-edges.
};

// A kernel that finds vertices appends them, with their parents, to the queue after `frontier`,
// and adds them to `tally`, which is in device memory and starts as zeros. None allocates.
class SearchKernels {
 public:
  virtual ~SearchKernels() = default;

  // The length of SearchView::scratch. Raises kResourceExhausted for a shard too large to search.
  virtual size_t ScratchSize(const ShardSize& shard) const = 0;

  // Visits `count` distinct vertices of this rank, given in host memory, as level 0.
  virtual void Seed(const SearchView& search, const Vertex* sources, uint32_t count,
                    Tally* tally) = 0;

  // Counts as many other vertices of this rank as visited, without queueing them.
  virtual void Avoid(const SearchView& search, const Vertex* vertices, uint32_t count) = 0;

  // Sparse kernels. Their work follows the frontier, and never the size of a bitset.

  // For a lone rank: pushes from `frontier` straight into `visited`, and goes on for as long as
  // `limits` admits, with one tally a level.
  virtual void PushLevels(const SearchView& search, Frontier frontier, RunLimits limits,
                          Tally* tallies) = 0;

  // Marks the frontier's unvisited neighbours in `next`, and posts each to its owner in `outbox`,
  // which starts as zeros.
  virtual void Post(const SearchView& search, Frontier frontier, Packets outbox) = 0;

  // Visits the vertices in `inbox` and unmarks those in `outbox`. After an overflow it only notes
  // that in the tally, and `next` stays as Mark() would have left it.
  virtual void Accept(const SearchView& search, Frontier frontier, Packets inbox, Packets outbox,
                      Tally* tally) = 0;

  // Clears the words of `visited` that hold the first `count` entries of the queue.
  virtual void Forget(const SearchView& search, uint32_t count) = 0;

  // Adds to `passed` those of the queue's `entries` that are not cut off. If `goals` is not null,
  // the tally's find is any one of the entries that is in it.
  virtual void Sift(const SearchView& search, Frontier entries, const Word* goals,
                    Tally* tally) = 0;

  // The tally's find is the parent of `vertex`, which is one of `level`.
  virtual void StepBack(const SearchView& search, Frontier level, Vertex vertex, Tally* tally) = 0;

  // Dense kernels. They leave `visited` alone, and build its successor in `next`.

  // Marks the frontier's unvisited neighbours in `next`, and perhaps visited ones too.
  virtual void Mark(const SearchView& search, Frontier frontier) = 0;

  // Finds this rank's marked, unvisited vertices, and adds its visited ones to `next`. To find
  // parents it needs all of senders() exact.
  virtual void Commit(const SearchView& search, Frontier frontier, Tally* tally) = 0;

  // Finds this rank's unvisited vertices that have an in-neighbour in senders(), all of which must
  // be exact, and writes them and its visited ones to `next`.
  virtual void Pull(const SearchView& search, Frontier frontier, Tally* tally) = 0;

  // After a search: writes labels[vertices[i]] to out[i], in host memory, for each i < count.
  // `vertices` is part of the queue or of the parents.
  virtual void ExportLabels(const SearchView& search, const Label* labels, const Vertex* vertices,
                            uint32_t count, Label* out) = 0;
};

}  // namespace hopwave
