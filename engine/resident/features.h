// Matrices on the ranks, as the engine's callers hold them.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "engine/resident/update_lock.h"
#include "engine/runtime/scheduler.h"
#include "sharding/row_mover.h"
#include "tensor/tensor.h"

namespace hopwave {

class Topology;

// Whether features go into the state directory, if there is one.
enum class Lifetime { kDurable, kTemporary };

// One rank's part of a matrix.
struct RankMatrix {
  DeviceArray<std::byte> rows;
  std::shared_ptr<RowMover> mover;
  Array<std::byte> room;  // In a process that follows, for a row that is too long for a job.
};

// The ranks free the rows when this is destroyed. Thread-safe.
class Features {
 public:
  // A matrix moves about this much at a time.
  static constexpr uint64_t kPieceBytes = uint64_t{4} << 20;

  // Uninitialised. `shape` is a number of rows, and then the shape of one. `stride` is as in
  // Matrix. Raises kResourceExhausted.
  Features(const std::shared_ptr<Scheduler>& scheduler, DType dtype, Shape shape, uint32_t stride);

  // With a row for each vertex that a topology has room for, whatever `shape` starts with. The
  // rows of unused numbers are zeros.
  Features(const Topology& topology, DType dtype, Shape shape, Checkpoint checkpoint);

  [[noreturn]] static void FailUnknown(std::string_view name);

  Handle<RankMatrix> handle() const { return held_.handle(); }
  const Matrix& matrix() const { return matrix_; }
  // For ranks that read each other's.
  std::span<const std::byte* const> parts() const { return parts_; }

  Shape ShapeOfRows(size_t count) const;
  size_t rows_per_piece() const;
  bool spans_processes() const { return held_.scheduler()->processes() > 1; }

  // Set by the catalog, before anyone else has the matrix.
  uint64_t serial = 0;  // Its place among the writes to its graph's name.
  Lifetime lifetime = Lifetime::kDurable;

  // A reload may bring vertices that have no row. Each is missing until an update gives it one.
  void MarkMissing(std::span<const uint32_t> rows);
  uint64_t missing_count() const { return missing_count_; }
  Array<uint32_t> Missing(const Topology& topology) const;  // Of vertices that it still has.

  // Raises kFailedPrecondition if one of `rows` is missing. `name` is the matrix's.
  void CheckPresent(std::string_view name, std::span<const uint32_t> rows) const;

  // Raises kInvalidArgument unless `values` holds rows like this matrix's. Reads no element.
  void CheckRows(const TensorView& values) const;

  // Sets row rows[i] to values[i]. Where one is repeated, the last stays.
  // `commit` is called last before the rows change, and may still refuse by throwing.
  void Update(std::span<const uint32_t> rows, const TensorView& values,
              Checkpoint checkpoint = NeverStop, absl::FunctionRef<void()> commit = NeverStop);

  // The same, for a matrix that no one else has yet, and with no row repeated.
  void Fill(std::span<const uint32_t> rows, const TensorView& values, Checkpoint checkpoint);
  void FillWithZeros(std::span<const uint32_t> rows, Checkpoint checkpoint);

  // Calls visit(piece) for runs of `rows` that are short enough to move in one job.
  template <typename Visit>
  void ForEachPiece(std::span<const uint32_t> rows, Visit visit) const {
    for (size_t done = 0; done < rows.size(); done += rows_per_piece()) {
      visit(rows.subspan(done, std::min(rows_per_piece(), rows.size() - done)));
    }
  }

  // A piece takes one turn, and so has all of an update or none. For more, freeze the matrix.
  Tensor Read(std::span<const uint32_t> rows, Checkpoint checkpoint = NeverStop,
              const ResultRoom& room = {}) const;
  void ReadInto(std::span<const uint32_t> rows, std::span<std::byte> bytes,
                Checkpoint checkpoint) const;

  // Holds updates off, for work that reads the matrix in several jobs.
  UpdateLock::Hold Freeze(UpdateLock::Role reader, Checkpoint checkpoint) const {
    return lock_.Acquire(reader, checkpoint);
  }

 private:
  template <typename Byte>
  void Move(std::span<const uint32_t> rows, std::span<Byte> bytes, Checkpoint checkpoint) const;
  bool IsMissing(uint32_t row) const;

  Held<RankMatrix> held_;
  Shape shape_;
  Matrix matrix_;
  std::vector<const std::byte*> parts_;
  mutable UpdateLock lock_;
  Charge bookkeeping_{1024};

  mutable std::mutex missing_mutex_;
  Array<Word> missing_;  // A bit a row, or empty.
  std::atomic<uint64_t> missing_count_ = 0;
};

// Raises kInvalidArgument unless `name` and `rows` would make features for that many vertices.
// Reads no element.
void CheckFeatures(std::string_view name, const TensorView& rows, uint64_t vertices);

// Raises kInvalidArgument unless `rows` has one for each of that many vertices.
void CheckRowForEach(size_t vertices, const TensorView& rows);

}  // namespace hopwave
