#include "sharding/csr_builder.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

namespace hopwave {
namespace {

constexpr uint64_t kEntriesPerSortStep = uint64_t{1} << 20;
constexpr size_t kTasksPerMember = 16;

}  // namespace

CsrBuilder::CsrBuilder(const Ownership& ownership, uint32_t rank, RowEnd row_end, bool deduplicate,
                       Weights weights, std::span<const uint64_t> degrees, ThreadTeam& team)
    : ownership_(ownership),
      rank_(rank),
      row_end_(row_end),
      deduplicate_(deduplicate),
      weights_(weights),
      team_(team),
      ends_(ownership.rows()) {
  csr_.offsets.resize(size_t{ownership.rows()} + 1);
  uint64_t entries = 0;
  for (uint32_t row = 0; row < ownership.rows(); ++row) {
    csr_.offsets[row] = ends_[row] = entries;
    const uint32_t place = ownership.PlaceOf(rank, row);
    if (place < degrees.size()) entries += degrees[place];
  }
  csr_.offsets.back() = entries;
  csr_.neighbors.resize(entries + kNeighborPadding);
  csr_.weights.resize(weights == Weights::kNone ? 0 : entries);
  csr_.first.resize(ownership.rows());
  csr_.nonempty.assign(ownership.rows() / kWordBits, 0);

  for (int member = 0; member < team.size(); ++member) {
    const auto start = std::ranges::lower_bound(ends_, ShareOf(entries, member, team.size()).begin);
    member_rows_.push_back(static_cast<uint32_t>(start - ends_.begin()));
  }
  member_rows_.push_back(ownership.rows());
}

void CsrBuilder::Add(std::span<const Edge> edges, std::span<const double> weights) {
  team_.Run([&](int member) {
    AddToRows(edges, weights, {member_rows_[member], member_rows_[member + 1]});
  });
}

// Every member reads the whole chunk and writes only its own rows, so nothing is atomic. Its share
// of a batch is picked out first, and the scattered writes then overlap their cache misses.
void CsrBuilder::AddToRows(std::span<const Edge> edges, std::span<const double> weights,
                           IndexRange rows) {
  constexpr size_t kBatch = 256;
  struct Entry {
    uint32_t row;
    uint32_t neighbor;
    uint32_t edge;
  };
  std::array<Entry, 2 * kBatch> entries;
  std::array<uint32_t*, 2 * kBatch> slots;

  for (size_t done = 0; done < edges.size(); done += kBatch) {
    size_t count = 0;
    const auto offer = [&](uint32_t place, uint32_t neighbor, size_t edge) {
      const uint32_t row = ownership_.RowAt(place);
      entries[count] = {row, neighbor, static_cast<uint32_t>(edge)};
      count += static_cast<size_t>(row - rows.begin < rows.size()) &
               static_cast<size_t>(ownership_.RankAt(place) == rank_);
    };
    for (size_t i = done; i < std::min(done + kBatch, edges.size()); ++i) {
      if (row_end_ != RowEnd::kTo) offer(edges[i].from, edges[i].to, i);
      if (row_end_ != RowEnd::kFrom) offer(edges[i].to, edges[i].from, i);
    }
    for (size_t i = 0; i < count; ++i) __builtin_prefetch(&ends_[entries[i].row], 1);
    for (size_t i = 0; i < count; ++i) {
      slots[i] = &csr_.neighbors[ends_[entries[i].row]++];
      __builtin_prefetch(slots[i], 1);
    }
    for (size_t i = 0; i < count; ++i) *slots[i] = entries[i].neighbor;
    for (size_t i = 0; weights_ != Weights::kNone && i < count; ++i) {
      const Entry entry = entries[i];
      const bool negated = weights_ == Weights::kSkew && entry.neighbor != edges[entry.edge].from;
      csr_.weights[slots[i] - csr_.neighbors.data()] = weights[entry.edge] * (negated ? -1 : 1);
    }
  }
}

// Returns the row's new end.
uint32_t* CsrBuilder::SortWithWeights(uint32_t row) {
  const uint64_t first = csr_.offsets[row];
  const std::span entries(weighted_.data() + (first - step_begin_), ends_[row] - first);
  uint32_t* const places = csr_.neighbors.data() + first;
  double* const weights = csr_.weights.data() + first;
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i] = {uint64_t{places[i]} << 32 | static_cast<uint32_t>(i), weights[i]};
  }
  std::ranges::sort(entries, {}, &Weighted::key);
  size_t kept = 0;
  for (const auto [key, weight] : entries) {
    if (deduplicate_ && kept > 0 && places[kept - 1] == key >> 32) continue;
    places[kept] = key >> 32;
    weights[kept++] = weight;
  }
  return places + kept;
}

// Also turns the row's places into vertices. Returns its loops.
uint64_t CsrBuilder::SortRow(uint32_t row) {
  uint32_t* const begin = csr_.neighbors.data() + csr_.offsets[row];
  uint32_t* end = csr_.neighbors.data() + ends_[row];
  if (weights_ != Weights::kNone) {
    end = SortWithWeights(row);
  } else {
    std::sort(begin, end);
    if (deduplicate_) end = std::unique(begin, end);
  }
  ends_[row] = end - csr_.neighbors.data();
  std::transform(begin, end, begin, [&](uint32_t place) { return ownership_.VertexAt(place); });
  return std::count(begin, end, ownership_.BaseOf(rank_) + row);
}

bool CsrBuilder::Sort() {
  const uint32_t begin = sorted_rows_;
  const auto limit = std::upper_bound(csr_.offsets.begin() + begin, csr_.offsets.end() - 1,
                                      csr_.offsets[begin] + kEntriesPerSortStep);
  sorted_rows_ = static_cast<uint32_t>(limit - csr_.offsets.begin());
  if (weights_ != Weights::kNone) {
    step_begin_ = csr_.offsets[begin];
    ResizeForOverwrite(weighted_, csr_.offsets[sorted_rows_] - step_begin_);
  }

  const size_t rows = sorted_rows_ - begin;
  std::atomic<uint64_t> loops = 0;
  team_.ForEachRange(rows, 1 + rows / (kTasksPerMember * team_.size()),
                     [&](int /*member*/, IndexRange range) {
                       uint64_t own = 0;
                       for (size_t i = range.begin; i < range.end; ++i) own += SortRow(begin + i);
                       loops += own;
                     });
  csr_.loops += loops;

  Vertex* const neighbors = csr_.neighbors.data();
  for (uint32_t row = begin; row < sorted_rows_; ++row) {
    const uint64_t degree = ends_[row] - csr_.offsets[row];
    std::memmove(neighbors + kept_, neighbors + csr_.offsets[row], degree * sizeof(Vertex));
    if (!csr_.weights.empty()) {
      double* const weights = csr_.weights.data();
      std::memmove(weights + kept_, weights + csr_.offsets[row], degree * sizeof(double));
    }
    csr_.first[row] = degree > 0 ? neighbors[kept_] : 0;
    if (degree > 0) SetBit(csr_.nonempty.data(), row);
    csr_.offsets[row] = kept_;
    kept_ += degree;
  }
  return sorted_rows_ == ownership_.rows();
}

HostCsr CsrBuilder::Finish() && {
  csr_.offsets.back() = kept_;
  csr_.neighbors.resize(kept_);
  csr_.neighbors.resize(kept_ + kNeighborPadding, 0);
  if (weights_ != Weights::kNone) csr_.weights.resize(kept_);
  // Shrinking copies, which is worth it when a file listed its undirected edges both ways.
  if (csr_.neighbors.size() < csr_.neighbors.capacity() / 8 * 7) {
    csr_.neighbors = Array<Vertex>(csr_.neighbors);
    csr_.weights = Array<double>(csr_.weights);
  }
  return std::move(csr_);
}

}  // namespace hopwave
