#include "sharding/csr_builder.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "graph/layout.h"
#include "sharding/sort_places.h"

namespace hopwave {
namespace {

constexpr uint64_t kEntriesPerSortStep = uint64_t{1} << 20;
constexpr size_t kTasksPerMember = 16;

}  // namespace

CsrBuilder::CsrBuilder(const Ownership& ownership, uint32_t rank, RowRules rules,
                       std::span<const uint64_t> degrees, ThreadTeam& team)
    : ownership_(ownership),
      rank_(rank),
      rules_(rules),
      team_(team),
      csr_(ownership, rank, degrees, rules.typed, rules.weights != Weights::kNone),
      ends_(csr_.offsets.begin(), csr_.offsets.end() - 1) {
  const uint64_t entries = csr_.offsets.back();
  for (int member = 0; member < team.size(); ++member) {
    const auto start = std::ranges::lower_bound(ends_, ShareOf(entries, member, team.size()).begin);
    member_rows_.push_back(static_cast<uint32_t>(start - ends_.begin()));
  }
  member_rows_.push_back(ownership.rows());
}

void CsrBuilder::Add(const EdgeChunk& chunk) {
  team_.Run(
      [&](int member) { AddToRows(chunk, {member_rows_[member], member_rows_[member + 1]}); });
}

// Every member reads the whole chunk and writes only its own rows, so nothing is atomic. Its share
// of a batch is picked out first, and the scattered writes then overlap their cache misses.
void CsrBuilder::AddToRows(const EdgeChunk& chunk, IndexRange rows) {
  const auto [edges, weights, types] = chunk;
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
      if (rules_.row_end != RowEnd::kTo) offer(edges[i].from, edges[i].to, i);
      if (rules_.row_end != RowEnd::kFrom) offer(edges[i].to, edges[i].from, i);
    }
    for (size_t i = 0; i < count; ++i) __builtin_prefetch(&ends_[entries[i].row], 1);
    for (size_t i = 0; i < count; ++i) {
      slots[i] = &csr_.neighbors[ends_[entries[i].row]++];
      __builtin_prefetch(slots[i], 1);
    }
    for (size_t i = 0; i < count; ++i) *slots[i] = entries[i].neighbor;
    for (size_t i = 0; rules_.typed && i < count; ++i) {
      csr_.types[slots[i] - csr_.neighbors.data()] = types[entries[i].edge];
    }
    for (size_t i = 0; rules_.weights != Weights::kNone && i < count; ++i) {
      const Entry entry = entries[i];
      const bool negated =
          rules_.weights == Weights::kSkew && entry.neighbor != edges[entry.edge].from;
      csr_.weights[slots[i] - csr_.neighbors.data()] = weights[entry.edge] * (negated ? -1 : 1);
    }
  }
}

void CsrBuilder::SortAnnotated(uint32_t row, Annotated* scratch) {
  const bool weighted = rules_.weights != Weights::kNone;
  const uint64_t begin = csr_.offsets[row];
  const std::span entries(scratch, ends_[row] - begin);
  for (uint64_t i = begin; i < ends_[row]; ++i) {
    entries[i - begin] = {RowBlock::KeyOf(csr_.neighbors[i], rules_.typed ? csr_.types[i] : 0), i,
                          weighted ? csr_.weights[i] : 0};
  }
  std::ranges::sort(entries, {}, [](const Annotated& a) { return std::pair(a.key, a.entry); });
  uint64_t end = begin;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (rules_.deduplicate && i > 0 && entries[i].key == entries[i - 1].key) continue;
    csr_.neighbors[end] = entries[i].key >> RowBlock::kTypeBits;
    if (rules_.typed) csr_.types[end] = static_cast<EdgeType>(entries[i].key);
    if (weighted) csr_.weights[end] = entries[i].weight;
    ++end;
  }
  ends_[row] = end;
}

// Uses the scratch from that entry on, and turns the row's places into vertices. Returns its loops.
uint64_t CsrBuilder::SortRow(uint32_t row, uint64_t scratch) {
  uint32_t* const all = csr_.neighbors.data();
  const auto entries = [&] { return std::span(all + csr_.offsets[row], all + ends_[row]); };
  if (annotated()) {
    SortAnnotated(row, annotated_scratch_.data() + scratch);
  } else {
    SortPlaces(entries(), ownership_.vertices(), plain_scratch_.data() + scratch);
    if (rules_.deduplicate) ends_[row] -= std::ranges::unique(entries()).size();
  }
  const uint64_t loops = std::ranges::count(entries(), ownership_.PlaceOf(rank_, row));
  if (ownership_.ranks() > 1) {
    for (uint32_t& entry : entries()) entry = ownership_.VertexAt(entry);
  }
  return loops;
}

void CsrBuilder::Pack(uint32_t row) {
  const uint64_t begin = csr_.offsets[row];
  const uint64_t degree = ends_[row] - begin;
  const auto move = [&]<typename T>(Array<T>& array) {
    if (array.empty() || begin == kept_) return;
    std::memmove(array.data() + kept_, array.data() + begin, degree * sizeof(T));
  };
  move(csr_.neighbors);
  move(csr_.types);
  move(csr_.weights);
  csr_.Seal(row, kept_, kept_ + degree);
  kept_ += degree;
}

bool CsrBuilder::Sort() {
  const uint32_t begin = sorted_rows_;
  const uint64_t first_entry = csr_.offsets[begin];
  const auto limit = std::upper_bound(csr_.offsets.begin() + begin, csr_.offsets.end() - 1,
                                      first_entry + kEntriesPerSortStep);
  sorted_rows_ = static_cast<uint32_t>(limit - csr_.offsets.begin());
  const uint64_t entries = csr_.offsets[sorted_rows_] - first_entry;
  ResizeForOverwrite(plain_scratch_, annotated() ? 0 : entries);
  ResizeForOverwrite(annotated_scratch_, annotated() ? entries : 0);

  const size_t rows = sorted_rows_ - begin;
  std::atomic<uint64_t> loops = 0;
  const auto sort_rows = [&](int /*member*/, IndexRange task) {
    const uint64_t scratch = csr_.offsets[begin + task.begin] - first_entry;
    uint64_t own = 0;
    for (size_t i = task.begin; i < task.end; ++i) own += SortRow(begin + i, scratch);
    loops += own;
  };
  team_.ForEachRange(rows, 1 + rows / (kTasksPerMember * team_.size()), sort_rows);
  csr_.loops += loops;

  for (uint32_t row = begin; row < sorted_rows_; ++row) Pack(row);
  return sorted_rows_ == ownership_.rows();
}

HostCsr CsrBuilder::Finish() && {
  ends_ = Array<uint64_t>();
  csr_.Close(kept_);
  return std::move(csr_);
}

}  // namespace hopwave
