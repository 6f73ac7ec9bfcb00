#include "sharding/csr_builder.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "base/mappings.h"
#include "base/prefetch.h"
#include "graph/layout.h"
#include "graph/mirrors.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/walk/thread_group.h"
#include "sharding/radix_sort.h"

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
      place_bits_(std::bit_width(ownership.vertices() | 1)),
      groups_(annotated() ? 0 : 32 - place_bits_),
      csr_(ownership, rank, degrees, rules.typed, rules.weights != Weights::kNone, rules.columns),
      reversed_(rules.row_end == RowEnd::kEither && !rules.deduplicate ? csr_.offsets.back() : 0),
      filled_(groups_.GroupOf(ownership.rows() - 1) + 1) {
  for (uint32_t group = 0; group < filled_.size(); ++group) filled_[group] = FirstEntryOf(group);
  for (int member = 0; member < team.size(); ++member) {
    const uint64_t share = ShareOf(csr_.offsets.back(), member, team.size()).begin;
    member_rows_.push_back(FirstRowOf(std::ranges::lower_bound(filled_, share) - filled_.begin()));
  }
  member_rows_.push_back(ownership.rows());
}

bool CsrBuilder::Touch() {
  constexpr uint64_t kEntriesPerPage = kHugePage / sizeof(double);
  constexpr size_t kPagesEach = 4;
  const uint64_t entries = csr_.offsets.back();
  team_.Run([&](int member) {
    for (size_t page = member * kPagesEach; page < (member + 1) * kPagesEach; ++page) {
      const uint64_t entry = touched_ + page * kEntriesPerPage;
      if (entry >= entries) return;
      csr_.neighbors[entry] = 0;
      if (!csr_.types.empty()) csr_.types[entry] = 0;
      if (!csr_.weights.empty()) csr_.weights[entry] = 0;
      for (Array<Cell>& column : csr_.columns) column[entry] = 0;
    }
  });
  touched_ += team_.size() * kPagesEach * kEntriesPerPage;
  return touched_ >= entries;
}

void CsrBuilder::Add(const EdgeChunk& chunk) {
  team_.Run(
      [&](int member) { AddToRows(chunk, {member_rows_[member], member_rows_[member + 1]}); });
}

// Every member reads the whole chunk and writes only its own rows, so nothing is atomic. Its share
// of a batch is picked out first, and the scattered writes then overlap their cache misses.
HOPWAVE_HOT void CsrBuilder::AddToRows(const EdgeChunk& chunk, IndexRange rows) {
  constexpr uint32_t kBatch = 256;
  std::array<uint32_t, kBatch> picked;
  std::array<uint32_t, kBatch> keys;
  std::array<uint64_t*, kBatch> ends;
  std::array<uint64_t, kBatch> slots;

  // Edge i goes from places[2 * i] to places[2 * i + 1].
  static_assert(sizeof(Edge) == 2 * sizeof(uint32_t));
  const auto* const places = reinterpret_cast<const uint32_t*>(chunk.edges.data());
  const size_t size = 2 * chunk.edges.size();
  const uint32_t step = rules_.row_end == RowEnd::kEither ? 1 : 2;
  const Ownership ownership = ownership_;
  const RowGroups groups = groups_;
  const uint32_t place_bits = place_bits_;
  const uint32_t least = rows.begin * ownership.ranks();
  const uint32_t spread = rows.size() * ownership.ranks();
  Vertex* const neighbors = csr_.neighbors.data();
  uint64_t* const filled = filled_.data();

  for (size_t first = rules_.row_end == RowEnd::kTo ? 1 : 0; first < size; first += kBatch * step) {
    const uint32_t offered = std::min<size_t>(kBatch, CeilDiv(size - first, step));
    const uint32_t* const batch = places + first;
    uint32_t count = 0;
    const auto in_range = [&](uint32_t i) { return batch[i * step] - least < spread; };
    const auto own = [&](uint32_t i) {
      return ownership.RankAt(Place{batch[i * step]}) == rank_ && in_range(i);
    };
    const auto pick = [&](uint32_t i) {
      const uint32_t at = first + i * step;
      const uint32_t row = ownership.RowAt(Place{places[at]});
      picked[count] = at;
      keys[count] = uint64_t{row & ((1U << groups.BitsOf(row)) - 1)} << place_bits | places[at ^ 1];
      ends[count] = filled + groups.GroupOf(row);
      Prefetch<Use::kWrite>(ends[count++]);
    };
    ownership.ranks() == 1 ? cpu::ForEachPassing(offered, in_range, pick)
                           : cpu::ForEachPassing(offered, own, pick);

    for (uint32_t i = 0; i < count; ++i) {
      slots[i] = (*ends[i])++;
      Prefetch<Use::kWrite>(neighbors + slots[i]);
    }
    for (uint32_t i = 0; i < count; ++i) neighbors[slots[i]] = keys[i];
    for (uint32_t i = 0; rules_.typed && i < count; ++i) {
      csr_.types[slots[i]] = chunk.types[picked[i] / 2];
    }
    for (uint32_t i = 0; rules_.weights != Weights::kNone && i < count; ++i) {
      const uint32_t edge = picked[i] / 2;
      const bool negated = rules_.weights == Weights::kSkew && keys[i] != chunk.edges[edge].from;
      csr_.weights[slots[i]] = chunk.weights[edge] * (negated ? -1 : 1);
    }
    for (const Cell* cells = chunk.cells.data(); Array<Cell> & column : csr_.columns) {
      for (uint32_t i = 0; i < count; ++i) column[slots[i]] = cells[picked[i] / 2];
      cells += chunk.edges.size();
    }
    for (uint32_t i = 0; !reversed_.empty() && i < count; ++i) reversed_[slots[i]] = picked[i] % 2;
  }
}

std::span<CsrBuilder::Annotated> CsrBuilder::WithoutCopies(std::span<Annotated> parallel) const {
  const auto compare_cells = [&](const Annotated& a, const Annotated& b) {
    for (const Array<Cell>& column : csr_.columns) {
      if (column[a.arrival] != column[b.arrival]) return column[a.arrival] <=> column[b.arrival];
    }
    return std::strong_ordering::equal;
  };
  if (rules_.deduplicate) return WithoutRepeats(parallel, compare_cells);
  return reversed_.empty() ? parallel : WithoutMirrors(parallel, compare_cells);
}

// Returns the row's loops, as the next function does its group's.
uint64_t CsrBuilder::SortAnnotated(uint32_t row, Annotated* scratch) {
  const bool weighted = rules_.weights != Weights::kNone;
  const uint64_t begin = csr_.offsets[row];
  const std::span entries(scratch, filled_[row] - begin);
  for (uint64_t i = begin; i < filled_[row]; ++i) {
    entries[i - begin] = {RowBlock::KeyOf(csr_.neighbors[i], rules_.typed ? csr_.types[i] : 0), i,
                          !reversed_.empty() && reversed_[i] != 0, weighted ? csr_.weights[i] : 0};
  }
  std::ranges::sort(entries, {}, [](const Annotated& one) {
    return std::pair<uint64_t, uint64_t>(one.key, one.arrival);
  });
  uint64_t end = begin;
  for (auto first = entries.begin(), last = first; first != entries.end(); first = last) {
    while (last != entries.end() && last->key == first->key) ++last;
    for (const Annotated& entry : WithoutCopies({first, last})) {
      csr_.neighbors[end] =
          ownership_.VertexAt(static_cast<Place>(entry.key >> RowBlock::kTypeBits));
      if (rules_.typed) csr_.types[end] = static_cast<EdgeType>(entry.key);
      if (weighted) csr_.weights[end] = entry.weight;
      entries[end++ - begin].arrival = entry.arrival;
    }
  }
  // The cells wait in place of the keys, which are done with.
  for (Array<Cell>& column : csr_.columns) {
    for (Annotated& entry : entries.first(end - begin)) entry.key = column[entry.arrival];
    for (uint64_t i = begin; i < end; ++i) column[i] = static_cast<Cell>(entries[i - begin].key);
  }
  ends_[row] = end;
  return std::count(&csr_.neighbors[begin], &csr_.neighbors[end], ownership_.BaseOf(rank_) + row);
}

HOPWAVE_HOT uint64_t CsrBuilder::SortGroup(uint32_t group, uint32_t* scratch) {
  Vertex* const all = csr_.neighbors.data();
  RadixSort({all + FirstEntryOf(group), all + filled_[group]},
            place_bits_ + groups_.BitsOf(FirstRowOf(group)), scratch);

  const Ownership ownership = ownership_;
  const uint32_t place_mask = (uint64_t{1} << place_bits_) - 1;
  const bool deduplicate = rules_.deduplicate;
  uint64_t loops = 0;
  for (uint32_t row = FirstRowOf(group), last = FirstRowOf(group + 1); row < last; ++row) {
    const uint32_t own = IndexOf(ownership.PlaceOf(rank_, row));
    Vertex* end = all + csr_.offsets[row];
    uint32_t previous = kNoVertex;
    for (const uint32_t key : std::span(end, all + csr_.offsets[row + 1])) {
      const uint32_t place = key & place_mask;
      if (std::exchange(previous, place) == place && deduplicate) continue;
      loops += place == own ? 1 : 0;
      *end++ = ownership.VertexAt(Place{place});
    }
    ends_[row] = end - all;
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
  for (Array<Cell>& column : csr_.columns) move(column);
  csr_.offsets[row] = kept_;
  kept_ += degree;
}

bool CsrBuilder::Sort() {
  const uint32_t begin = sorted_groups_;
  const uint64_t first_entry = FirstEntryOf(begin);
  const auto last = std::lower_bound(filled_.begin() + begin, filled_.end() - 1,
                                     first_entry + kEntriesPerSortStep);
  sorted_groups_ = static_cast<uint32_t>(last - filled_.begin()) + 1;
  ends_.resize(ownership_.rows());
  ResizeForOverwrite(plain_scratch_, annotated() ? 0 : *last - first_entry);
  ResizeForOverwrite(annotated_scratch_, annotated() ? *last - first_entry : 0);

  std::atomic<uint64_t> loops = 0;
  const auto sort_groups = [&](int /*member*/, IndexRange task) {
    const uint64_t scratch = FirstEntryOf(begin + task.begin) - first_entry;
    uint64_t own = 0;
    for (uint32_t group = begin + task.begin; group < begin + task.end; ++group) {
      own += annotated() ? SortAnnotated(group, annotated_scratch_.data() + scratch)
                         : SortGroup(group, plain_scratch_.data() + scratch);
    }
    loops += own;
  };
  const size_t count = sorted_groups_ - begin;
  team_.ForEachRange(count, 1 + count / (kTasksPerMember * team_.size()), sort_groups);
  csr_.loops += loops;

  for (uint32_t row = FirstRowOf(begin), end = FirstRowOf(sorted_groups_); row < end; ++row)
    Pack(row);
  if (sorted_groups_ < filled_.size()) return false;
  // The other side of the shard may be sorted next.
  reversed_ = Array<uint8_t>();
  filled_ = Array<uint64_t>();
  ends_ = Array<uint64_t>();
  plain_scratch_ = Array<uint32_t>();
  annotated_scratch_ = Array<Annotated>();
  return true;
}

HostCsr CsrBuilder::Finish() && {
  csr_.Close(kept_);
  return std::move(csr_);
}

}  // namespace hopwave
