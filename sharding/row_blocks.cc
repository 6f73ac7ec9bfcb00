#include "sharding/row_blocks.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/mappings.h"
#include "kernels/walk/arcs.h"

namespace hopwave {
namespace {

constexpr size_t kRangesPerMember = 4;

// Which of a block's entries belong to one rank.
class OwnRows {
 public:
  OwnRows(const Ownership& ownership, uint32_t rank, const RowSpans& block)
      : ownership_(ownership),
        rank_(rank),
        block_(block),
        rows_{ownership.RowsAmong(block.first_place, rank),
              ownership.RowsAmong(block.first_place + block.offsets.size() - 1, rank)} {}

  IndexRange rows() const { return rows_; }

  IndexRange EntriesOf(uint32_t row) const {
    const uint32_t index = IndexOf(ownership_.PlaceOf(rank_, row)) - block_.first_place;
    return {block_.offsets[index], block_.offsets[index + 1]};
  }

 private:
  Ownership ownership_;
  uint32_t rank_;
  const RowSpans& block_;
  IndexRange rows_;
};

template <typename T>
void CopyEntries(const T* from, IndexRange entries, std::span<T> to, uint64_t at) {
  if (!to.empty()) std::copy_n(from + entries.begin, entries.size(), to.data() + at);
}

uint64_t CountIn(std::span<const uint32_t> sorted, uint32_t place) {
  if (sorted.empty() || sorted.back() < place) return 0;
  return std::ranges::equal_range(sorted, place).size();
}

// Part of a device's array, where the host can read it.
template <typename T>
const T* OnHost(Device& device, const T* array, IndexRange part, Array<T>& storage) {
  if (array == nullptr || part.size() == 0) return array;
  if (device.shares_host_memory()) return array + part.begin;
  storage.resize(part.size());
  device.Copy(storage.data(), array + part.begin, part.size() * sizeof(T));
  device.Wait();
  return storage.data();
}

}  // namespace

CsrFiller::CsrFiller(const SideSpec& spec, Rank& rank)
    : ownership_(spec.ownership),
      rank_(rank),
      csr_(ownership_, rank.index, spec.degrees, spec.typed, spec.weighted, spec.columns) {}

void CsrFiller::Append(const RowSpans& block) {
  const OwnRows own(ownership_, rank_.index, block);
  const IndexRange rows = own.rows();
  for (size_t row = rows.begin; row < rows.end; ++row) {
    csr_.offsets[row] = std::exchange(entries_, entries_ + own.EntriesOf(row).size());
  }
  csr_.offsets[rows.end] = entries_;
  TouchPages();

  std::atomic<uint64_t> loops = 0;
  const auto copy_rows = [&](int /*member*/, IndexRange task) {
    const Ownership ownership = ownership_;
    // A lone rank's rows lie side by side, and its vertices are their places.
    const size_t run = ownership.ranks() == 1 ? task.size() : 1;
    const IndexRange part{rows.begin + task.begin, rows.begin + task.end};
    for (size_t row = part.begin; row < part.end; row += run) {
      const IndexRange entries{own.EntriesOf(row).begin, own.EntriesOf(row + run - 1).end};
      const uint64_t at = csr_.offsets[row];
      CopyEntries<uint32_t>(block.neighbors.data(), entries, csr_.neighbors, at);
      CopyEntries<EdgeType>(block.types.data(), entries, csr_.types, at);
      CopyEntries<double>(block.weights.data(), entries, csr_.weights, at);
      for (size_t width = csr_.columns.size(), column = 0; column < width; ++column) {
        for (size_t i = 0; i < entries.size(); ++i) {
          csr_.columns[column][at + i] = block.cells[(entries.begin + i) * width + column];
        }
      }
      if (ownership.ranks() == 1) continue;
      for (uint32_t& entry : std::span(csr_.neighbors).subspan(at, entries.size())) {
        entry = ownership.VertexAt(Place{entry});
      }
    }
    uint64_t found = 0;
    for (size_t row = part.begin; row < part.end; ++row) {
      const IndexRange entries = own.EntriesOf(row);
      found += CountIn(block.neighbors.subspan(entries.begin, entries.size()),
                       IndexOf(ownership.PlaceOf(rank_.index, row)));
    }
    loops += found;
  };
  ThreadTeam& team = *rank_.team;
  team.ForEachRange(rows.size(), 1 + rows.size() / (kRangesPerMember * team.size()), copy_rows);
  csr_.loops += loops;
  rows_ = rows.end;
}

// A page's first touch costs more than filling it. A block is about one huge page long, so all but
// one member would wait for that.
void CsrFiller::TouchPages() {
  constexpr size_t kPage = kHugePage / sizeof(Vertex);
  if (touched_ >= entries_) return;
  ThreadTeam& team = *rank_.team;
  const size_t end =
      std::min(entries_ + kPage * kRangesPerMember * team.size(), csr_.neighbors.size());
  team.ForEachRange(end - touched_, kPage, [&](int /*member*/, IndexRange page) {
    csr_.neighbors[touched_ + page.end - 1] = 0;
  });
  touched_ = end;
}

Shard CsrFiller::Finish(std::vector<CsrFiller> sides, std::span<const Label> labels) {
  const Ownership& ownership = sides.front().ownership_;
  std::vector<HostCsr> csrs;
  for (CsrFiller& side : sides) {
    std::fill(side.csr_.offsets.begin() + side.rows_, side.csr_.offsets.end(), side.entries_);
    side.csr_.Close(side.entries_);
    csrs.push_back(std::move(side.csr_));
  }
  return MakeShard(sides.front().rank_, ownership, std::move(csrs), labels);
}

void FetchDegrees(Rank& rank, const ShardView& shard, Side side, std::span<uint64_t> degrees) {
  const Ownership& ownership = shard.ownership;
  Array<uint64_t> storage;
  Adjacency edges{};
  edges.offsets =
      OnHost(*rank.device, shard.side(side).offsets, {0, ownership.rows() + 1}, storage);
  edges.changes = shard.on_host[static_cast<size_t>(side)];
  const uint32_t rows = ownership.RowsAmong(degrees.size(), rank.index);
  for (uint32_t row = 0; row < rows; ++row) {
    degrees[IndexOf(ownership.PlaceOf(rank.index, row))] = edges.Degree(row);
  }
}

void FetchRows(Rank& rank, const Shard& built, const ShardView& shard, Side side,
               const RowSpans& block) {
  Device& device = *rank.device;
  const Adjacency& from = shard.side(side);
  const Ownership ownership = shard.ownership;
  const OwnRows own(ownership, rank.index, block);
  const IndexRange rows = own.rows();
  RowBlock storage;
  const uint64_t* const offsets =
      OnHost(device, from.offsets, {rows.begin, rows.end + 1}, storage.offsets);
  const IndexRange all{offsets[0], offsets[rows.size()]};
  const size_t width = block.neighbors.empty() ? 0 : block.cells.size() / block.neighbors.size();
  std::vector<Array<Cell>> cells(width);
  std::vector<const Cell*> columns(width);
  for (size_t i = 0; i < width; ++i) {
    columns[i] = OnHost<Cell>(device, built.side(side).columns()[i].data(), all, cells[i]);
  }
  // Its arcs count from the first of `all`.
  const Adjacency part{{OnHost(device, from.neighbors, all, storage.neighbors),
                        OnHost(device, from.types, all, storage.types), columns.data(),
                        OnHost(device, from.weights, all, storage.weights)},
                       nullptr,
                       {},
                       0,
                       nullptr,
                       shard.on_host[static_cast<size_t>(side)]};

  for (size_t i = 0; i < rows.size(); ++i) {
    const auto row = static_cast<uint32_t>(rows.begin + i);
    uint64_t at = own.EntriesOf(row).begin;
    const ArcRange as_built{offsets[i] - all.begin, offsets[i + 1] - all.begin};
    AnyRun(part, RowArcs::Of(as_built, part.changes, row),
           [&](const ArcArrays& arrays, ArcRange arcs) {
             const IndexRange entries{arcs.begin, arcs.end};
             if (entries.size() == 0) return false;
             CopyEntries(arrays.neighbors, entries, block.neighbors, at);
             CopyEntries(arrays.types, entries, block.types, at);
             CopyEntries(arrays.weights, entries, block.weights, at);
             for (size_t column = 0; column < width; ++column) {
               for (size_t k = 0; k < entries.size(); ++k) {
                 block.cells[(at + k) * width + column] = arrays.columns[column][arcs.begin + k];
               }
             }
             at += entries.size();
             return false;
           });
    if (ownership.ranks() == 1) continue;
    const IndexRange entries = own.EntriesOf(row);
    for (uint32_t& entry : block.neighbors.subspan(entries.begin, entries.size())) {
      entry = IndexOf(ownership.PlaceOf(entry));
    }
  }
}

}  // namespace hopwave
