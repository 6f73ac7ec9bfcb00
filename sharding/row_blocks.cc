#include "sharding/row_blocks.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/mappings.h"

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
        rows_{RowsBefore(block.first_place),
              RowsBefore(block.first_place + block.offsets.size() - 1)} {}

  IndexRange rows() const { return rows_; }

  IndexRange EntriesOf(uint32_t row) const {
    const uint32_t index = IndexOf(ownership_.PlaceOf(rank_, row)) - block_.first_place;
    return {block_.offsets[index], block_.offsets[index + 1]};
  }

 private:
  uint32_t RowsBefore(uint32_t place) const {
    const uint32_t row = ownership_.RowAt(Place{place});
    return row + (IndexOf(ownership_.PlaceOf(rank_, row)) < place ? 1 : 0);
  }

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

void FetchDegrees(Rank& rank, const Shard& shard, Side side, std::span<uint64_t> degrees) {
  const Ownership& ownership = shard.ownership;
  Array<uint64_t> storage;
  const uint64_t* const offsets =
      OnHost(*rank.device, shard.side(side).view().offsets, {0, ownership.rows() + 1}, storage);
  for (uint32_t row = 0; row < shard.info.vertices; ++row) {
    degrees[IndexOf(ownership.PlaceOf(rank.index, row))] = offsets[row + 1] - offsets[row];
  }
}

void FetchRows(Rank& rank, const Shard& shard, Side side, const RowSpans& block) {
  Device& device = *rank.device;
  const DeviceCsr& csr = shard.side(side);
  const Ownership ownership = shard.ownership;
  const OwnRows own(ownership, rank.index, block);
  const IndexRange rows = own.rows();
  RowBlock storage;
  const uint64_t* const offsets =
      OnHost(device, csr.view().offsets, {rows.begin, rows.end + 1}, storage.offsets);
  const IndexRange all{offsets[0], offsets[rows.size()]};
  if (all.size() == 0) return;
  const Vertex* const neighbors = OnHost(device, csr.view().neighbors, all, storage.neighbors);
  const EdgeType* const types = OnHost(device, csr.view().types, all, storage.types);
  const double* const weights = OnHost(device, csr.weights(), all, storage.weights);

  for (size_t i = 0; i < rows.size(); ++i) {
    const IndexRange entries{offsets[i] - all.begin, offsets[i + 1] - all.begin};
    const uint64_t at = own.EntriesOf(rows.begin + i).begin;
    std::transform(neighbors + entries.begin, neighbors + entries.end, block.neighbors.data() + at,
                   [&](Vertex vertex) { return IndexOf(ownership.PlaceOf(vertex)); });
    CopyEntries(types, entries, block.types, at);
    CopyEntries(weights, entries, block.weights, at);
  }
  for (size_t width = csr.columns().size() - 1, column = 0; column < width; ++column) {
    const Cell* cells = OnHost<Cell>(device, csr.columns()[column].data(), all, storage.cells);
    for (size_t row = rows.begin; row < rows.end; ++row) {
      const IndexRange entries = own.EntriesOf(row);
      for (size_t i = entries.begin; i < entries.end; ++i)
        block.cells[i * width + column] = *cells++;
    }
  }
}

}  // namespace hopwave
