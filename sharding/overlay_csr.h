// The memory behind an Overlay, and how a version is added to it.
//
// A change writes a new record for each row that it touches, so that older versions stay whole.
// When the records fill their room, the latest of each row move to a new overlay, and the old one
// lasts as long as its versions do. Nothing is ever freed from inside one.
#pragma once

#include <span>
#include <vector>

#include "base/memory.h"
#include "kernels/device.h"
#include "kernels/walk/edges.h"

namespace hopwave {

// At arc number `at` of a row, some arcs go, and then the next few of the new ones come in.
struct RowEdit {
  Vertex vertex;
  uint32_t degree;  // This and `at` are of the row before any edit.
  uint32_t at;
  uint32_t drops;
  uint32_t inserts;
};

// The edits of all ranks' rows on one side, by vertex and then by `at`, and their new arcs.
struct SideEdits {
  std::span<const RowEdit> edits;
  std::span<const Vertex> neighbors;
  std::span<const EdgeType> types;
  std::span<const double> weights;
  std::span<const Cell> cells;  // One column after another. Weights come last, if there are any.
};

class OverlayCsr {
 public:
  // What it is an overlay of.
  struct Shape {
    Vertex base;
    uint32_t rows;
    uint32_t head_columns;
    bool typed;
    bool weighted;  // On this side.
    uint32_t columns;
  };

  // How much there is of an overlay, at some version.
  struct Extent {
    uint64_t words = 1;
    uint64_t live_words = 0;  // Of the rows' latest records.
    uint64_t arcs = 0;
  };

  // It has the version of `from` at that extent, if there is one, and room for `edits` and more.
  OverlayCsr(Device& device, const Shape& shape, const OverlayCsr* from, Extent extent,
             const SideEdits& edits);
  OverlayCsr(const OverlayCsr&) = delete;

  Extent extent() const { return extent_; }
  uint64_t bytes() const;
  RowChanges OnHost(Extent extent) const {
    return {&host_view_, static_cast<uint32_t>(extent.words)};
  }
  RowChanges OnDevice(Extent extent) const;

  bool HasRoomFor(const SideEdits& edits) const;
  // If it raises, the overlay must take no further version.
  void Apply(const SideEdits& edits);

 private:
  // An array on the host and, for a GPU, its copy.
  template <typename T>
  struct Twin {
    void Allocate(Device& device, size_t size);
    void Upload(Device& device, size_t begin, size_t end) const;
    T* on_host() { return host.empty() ? nullptr : host.data(); }

    Array<T> host;
    DeviceArray<T> copy;
  };

  // The rank's own among some edits.
  struct OwnEdits {
    std::span<const RowEdit> edits;
    uint64_t first_arc = 0;
    uint64_t arcs = 0;
  };

  OwnEdits Own(const SideEdits& edits) const;
  static uint64_t WordsFor(std::span<const RowEdit> edits, RowChanges before, Vertex base);
  void Allocate(uint64_t words, uint64_t arcs);
  void CopyRows(const OverlayCsr& from, Extent extent);
  void AppendArcs(const ArcArrays& from, uint64_t first, uint64_t count);
  void EditRow(std::span<const RowEdit> edits, RowChanges before, uint64_t& next_arc);
  void Publish(size_t word, Word value);
  void Upload(Extent since);

  size_t cut_at() const { return shape_.rows / kWordBits; }
  size_t latest_at() const { return 2 * cut_at(); }

  Device& device_;
  Shape shape_;
  Extent extent_;
  Twin<Word> by_row_;  // `changed`, `cut` and `latest`.
  Twin<Word> records_;
  Twin<Vertex> neighbors_;
  Twin<EdgeType> types_;
  Twin<double> weights_;
  std::vector<Twin<Cell>> columns_;
  Twin<const Cell*> table_;
  Overlay host_view_{};
  DeviceArray<Overlay> device_view_;
  Array<uint64_t> unsent_;  // The words of by_row_ that a GPU lacks.
};

}  // namespace hopwave
