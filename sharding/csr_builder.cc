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
                       std::span<const uint64_t> degrees, ThreadTeam& team)
    : ownership_(ownership),
      rank_(rank),
      row_end_(row_end),
      deduplicate_(deduplicate),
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
  csr_.first.resize(ownership.rows());
  csr_.nonempty.assign(ownership.rows() / kWordBits, 0);

  for (int member = 0; member < team.size(); ++member) {
    const auto start = std::ranges::lower_bound(ends_, ShareOf(entries, member, team.size()).begin);
    member_rows_.push_back(static_cast<uint32_t>(start - ends_.begin()));
  }
  member_rows_.push_back(ownership.rows());
}

void CsrBuilder::Add(std::span<const Edge> edges) {
  team_.Run(
      [&](int member) { AddToRows(edges, {member_rows_[member], member_rows_[member + 1]}); });
}

// Every member reads the whole chunk and writes only its own rows, so nothing is atomic. Its share
// of a batch is picked out first, and the scattered writes then overlap their cache misses.
void CsrBuilder::AddToRows(std::span<const Edge> edges, IndexRange rows) {
  constexpr size_t kBatch = 256;
  struct Entry {
    uint32_t row;
    uint32_t neighbor;
  };
  std::array<Entry, 2 * kBatch> entries;
  std::array<uint32_t*, 2 * kBatch> slots;

  for (size_t done = 0; done < edges.size(); done += kBatch) {
    size_t count = 0;
    const auto offer = [&](uint32_t place, uint32_t neighbor) {
      const uint32_t row = ownership_.RowAt(place);
      entries[count] = {row, neighbor};
      count += static_cast<size_t>(row - rows.begin < rows.size()) &
               static_cast<size_t>(ownership_.RankAt(place) == rank_);
    };
    for (const Edge edge : edges.subspan(done, std::min(kBatch, edges.size() - done))) {
      if (row_end_ != RowEnd::kTo) offer(edge.from, edge.to);
      if (row_end_ != RowEnd::kFrom) offer(edge.to, edge.from);
    }
    for (size_t i = 0; i < count; ++i) __builtin_prefetch(&ends_[entries[i].row], 1);
    for (size_t i = 0; i < count; ++i) {
      slots[i] = &csr_.neighbors[ends_[entries[i].row]++];
      __builtin_prefetch(slots[i], 1);
    }
    for (size_t i = 0; i < count; ++i) *slots[i] = entries[i].neighbor;
  }
}

// Also turns the row's places into vertices. Returns its loops.
uint64_t CsrBuilder::SortRow(uint32_t row) {
  uint32_t* const begin = csr_.neighbors.data() + csr_.offsets[row];
  uint32_t* end = csr_.neighbors.data() + ends_[row];
  std::sort(begin, end);
  if (deduplicate_) end = std::unique(begin, end);
  ends_[row] = end - csr_.neighbors.data();
  std::transform(begin, end, begin, [&](uint32_t place) { return ownership_.VertexAt(place); });
  return std::count(begin, end, ownership_.BaseOf(rank_) + row);
}

bool CsrBuilder::Sort() {
  const uint32_t begin = sorted_rows_;
  const auto limit = std::upper_bound(csr_.offsets.begin() + begin, csr_.offsets.end() - 1,
                                      csr_.offsets[begin] + kEntriesPerSortStep);
  sorted_rows_ = static_cast<uint32_t>(limit - csr_.offsets.begin());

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
  // Shrinking copies, which is worth it when a file listed its undirected edges both ways.
  if (csr_.neighbors.size() < csr_.neighbors.capacity() / 8 * 7) {
    csr_.neighbors = Array<Vertex>(csr_.neighbors);
  }
  return std::move(csr_);
}

}  // namespace hopwave
