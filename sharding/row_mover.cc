#include "sharding/row_mover.h"

#include <algorithm>

#include "kernels/cpu/reduce/cpu_tensor.h"

namespace hopwave {
namespace {

constexpr size_t kWindowRows = size_t{1} << 16;
constexpr uint64_t kWindowBytes = uint64_t{16} << 20;

}  // namespace

void RowMover::Reserve(const Matrix& matrix) {
  Device& device = *rank_.device;
  buffers_.places.resize(kWindowRows);
  buffers_.rows.resize(kWindowRows);
  const uint64_t bytes =
      std::max(matrix.row_bytes(), std::min(matrix.bytes_each() * rank_.count, kWindowBytes));
  if (device.shares_host_memory() || bytes <= buffers_.staging.size()) return;
  // In this order, a refusal leaves enough for the other matrices.
  buffers_.device_rows = DeviceArray<uint32_t>(device, kWindowRows);
  buffers_.device_bytes = DeviceArray<std::byte>(device, bytes);
  buffers_.staging = DeviceArray<std::byte>(device, bytes, Placement::kPinned);
}

// Lists a window's own rows, and calls move(the window's offset on the host, how many they are).
template <typename Move>
void RowMover::ForEachWindow(const Matrix& matrix, std::span<const uint32_t> rows, Move move) {
  Device& device = *rank_.device;
  const size_t window = device.shares_host_memory()
                            ? kWindowRows
                            : std::min(kWindowRows, buffers_.staging.size() / matrix.row_bytes());
  const uint32_t base = rank_.index * matrix.stride;
  for (size_t first = 0; first < rows.size(); first += window) {
    uint32_t count = 0;
    for (uint32_t place = 0; place < std::min(window, rows.size() - first); ++place) {
      buffers_.places[count] = place;
      buffers_.rows[count] = rows[first + place] - base;
      count += buffers_.rows[count] < matrix.rows ? 1 : 0;
    }
    if (count == 0) continue;
    if (!device.shares_host_memory()) {
      device.Copy(buffers_.device_rows.data(), buffers_.rows.data(), count * sizeof(uint32_t));
    }
    move(first * matrix.row_bytes(), count);
  }
}

void RowMover::Read(const Matrix& matrix, const std::byte* part, std::span<const uint32_t> rows,
                    std::byte* host) {
  Device& device = *rank_.device;
  const uint64_t row_bytes = matrix.row_bytes();
  ForEachWindow(matrix, rows, [&](size_t offset, uint32_t count) {
    RowCopy copy{host + offset, buffers_.places.data(), part, buffers_.rows.data(), count,
                 row_bytes};
    if (!device.shares_host_memory()) {
      std::byte* const packed = buffers_.device_bytes.data();
      device.kernels<TensorKernels>().CopyRows(
          {packed, nullptr, part, buffers_.device_rows.data(), count, row_bytes});
      device.Copy(buffers_.staging.data(), packed, count * row_bytes);
      device.Wait();
      copy.from = buffers_.staging.data();
      copy.from_rows = nullptr;
    }
    cpu::CopyRows(*rank_.team, copy);
  });
}

void RowMover::Write(const Matrix& matrix, std::byte* part, std::span<const uint32_t> rows,
                     const std::byte* host) {
  Device& device = *rank_.device;
  const uint64_t row_bytes = matrix.row_bytes();
  ForEachWindow(matrix, rows, [&](size_t offset, uint32_t count) {
    RowCopy copy{part,     buffers_.rows.data(), host + offset, buffers_.places.data(), count,
                 row_bytes};
    if (device.shares_host_memory()) return cpu::CopyRows(*rank_.team, copy);
    copy.to = buffers_.staging.data();
    copy.to_rows = nullptr;
    cpu::CopyRows(*rank_.team, copy);
    std::byte* const packed = buffers_.device_bytes.data();
    device.Copy(packed, buffers_.staging.data(), count * row_bytes);
    device.kernels<TensorKernels>().CopyRows(
        {part, buffers_.device_rows.data(), packed, nullptr, count, row_bytes});
    device.Wait();
  });
}

}  // namespace hopwave
