// Moving chosen rows between the host and one rank's part of a Matrix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sharding/matrix.h"
#include "sharding/rank.h"

namespace hopwave {

// A GPU's rows go through pinned memory, a window of the list at a time.
class RowMover {
 public:
  explicit RowMover(Rank& rank) : rank_(rank) {}

  // Makes room to move this matrix's rows too, so that Read() and Write() allocate nothing.
  void Reserve(const Matrix& matrix);
  void Release() { buffers_ = {}; }

  // Row i on the host is row rows[i] of the matrix, whose part on this rank is at `part`. Rows that
  // are not in that part are left alone.
  void Read(const Matrix& matrix, const std::byte* part, std::span<const uint32_t> rows,
            std::byte* host);
  void Write(const Matrix& matrix, std::byte* part, std::span<const uint32_t> rows,
             const std::byte* host);

 private:
  struct Buffers {
    std::vector<uint32_t> places;  // In the window, of the rows that are this rank's.
    std::vector<uint32_t> rows;    // Of the same, in its part.
    DeviceArray<uint32_t> device_rows;
    DeviceArray<std::byte> device_bytes;
    DeviceArray<std::byte> staging;
  };

  template <typename Move>
  void ForEachWindow(const Matrix& matrix, std::span<const uint32_t> rows, Move move);

  Rank& rank_;
  Buffers buffers_;
};

}  // namespace hopwave
