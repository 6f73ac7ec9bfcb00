#include "engine/resident/features.h"

#include <numeric>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/resident/topology.h"
#include "graph/names.h"
#include "kernels/walk/edges.h"

namespace hopwave {
namespace {

constexpr uint64_t kMaxWidth = uint64_t{1} << 24;

// What a job's two arrays may be padded by.
constexpr size_t kPadding = 2 * kCacheLine;

struct AddMatrix {
  Handle<RankMatrix> part;
  Matrix matrix;
  std::span<const std::byte*> parts;  // By rank. Empty if they gather rows.

  void Run(RankWorker& worker) const {
    RankMatrix& own = worker.Make(part);
    own.rows = {worker.device(), matrix.bytes_each()};
    own.mover = worker.Share<RowMover>();
    own.mover->Reserve(matrix);
    const size_t one_row = matrix.row_bytes() + kPadding;
    if (worker.rank().follows() && one_row > kStandingRoom) own.room.resize(one_row);
    if (!parts.empty()) parts[worker.rank().index] = own.rows.data();
  }
  void List(Routes& /*routes*/) {
    if (!parts.empty()) Routes::NeedOneProcess();
  }
};

// It writes const bytes to the matrix, and reads into any others. It is never done by some ranks
// only, since an update is in the state directory by the time that its rows are written.
template <typename Byte>
struct MoveRows {
  Handle<RankMatrix> part;
  Matrix matrix;
  std::span<const uint32_t> rows;  // kNoVertex skips one. None is written twice.
  std::span<Byte> bytes;

  void Run(RankWorker& worker) const {
    RankMatrix& own = worker[part];
    if constexpr (std::is_const_v<Byte>) {
      own.mover->Write(matrix, own.rows.data(), rows, bytes.data());
    } else {
      own.mover->Read(matrix, own.rows.data(), rows, bytes.data());
    }
  }
  void List(Routes& routes) {
    routes.ToAll(rows);
    routes.Add(bytes, std::is_const_v<Byte> ? Route::kToAll : Route::kFromAll);
  }
  std::byte* Room(RankWorker& worker) const { return worker[part].room.data(); }
};

Shape WithRows(Shape shape, size_t count) {
  shape.front() = static_cast<int64_t>(count);
  return shape;
}

// `rows`, with kNoVertex for each that comes again later.
Array<uint32_t> KeepLast(std::span<const uint32_t> rows) {
  Array<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(rows[i], i); });
  Array<uint32_t> kept(rows.begin(), rows.end());
  for (size_t i = 1; i < order.size(); ++i) {
    if (rows[order[i - 1]] == rows[order[i]]) kept[order[i - 1]] = kNoVertex;
  }
  return kept;
}

}  // namespace

void CheckFeatures(std::string_view name, const TensorView& rows, uint64_t vertices) {
  CheckName(name, "features");
  if (rows.rank() == 0 || std::cmp_not_equal(rows.shape.front(), vertices)) {
    Fail(ErrorCode::kInvalidArgument,
         "the features have the shape {}, but need a row for each of the graph's {} vertices",
         Describe(rows.shape), vertices);
  }
  if (const uint64_t width = ElementsPerRow(rows.shape); width == 0 || width > kMaxWidth) {
    Fail(ErrorCode::kInvalidArgument,
         "the features have the shape {}, but a row must have from 1 to {} elements",
         Describe(rows.shape), kMaxWidth);
  }
}

void CheckRowForEach(size_t vertices, const TensorView& rows) {
  const int64_t count = rows.rank() > 0 ? rows.shape.front() : 0;
  if (std::cmp_equal(count, vertices)) return;
  Fail(ErrorCode::kInvalidArgument, "there are {} vertices and {} rows; give one row for each",
       vertices, count);
}

Features::Features(const std::shared_ptr<Scheduler>& scheduler, DType dtype, Shape shape,
                   uint32_t stride)
    : held_(scheduler),
      shape_(std::move(shape)),
      matrix_{.dtype = dtype,
              .width = static_cast<uint32_t>(ElementsPerRow(shape_)),
              .stride = stride,
              .rows = static_cast<uint32_t>(CeilDiv(shape_.front(), scheduler->devices().size()))},
      parts_(scheduler->reads_peers() && !scheduler->gathers_rows() ? scheduler->devices().size()
                                                                    : 0) {
  scheduler->Run(AddMatrix{handle(), matrix_, parts_});
}

Features::Features(const Topology& topology, DType dtype, Shape shape, Checkpoint checkpoint)
    : Features(topology.shared_scheduler(), dtype,
               WithRows(std::move(shape), topology.ownership().vertices()),
               topology.ownership().rows()) {
  FillWithZeros(topology.Unused(), checkpoint);
}

// No other process is to hold rows that are not its own, but for a piece.
template <typename Byte>
void Features::Move(std::span<const uint32_t> rows, std::span<Byte> bytes,
                    Checkpoint checkpoint) const {
  const uint64_t row_bytes = matrix_.row_bytes();
  const size_t fitting = (kStandingRoom - kPadding) / (row_bytes + sizeof(uint32_t));
  const size_t most = spans_processes() ? std::max<size_t>(fitting, 1) : rows.size();
  const Scheduler::Turn turn(*held_.scheduler(), checkpoint);
  for (size_t first = 0; first < rows.size(); first += most) {
    const size_t count = std::min(most, rows.size() - first);
    turn.Run(MoveRows<Byte>{handle(), matrix_, rows.subspan(first, count),
                            bytes.subspan(first * row_bytes, count * row_bytes)});
  }
}

void Features::FailUnknown(std::string_view name) {
  Fail(ErrorCode::kNotFound,
       "the graph has no features named {}; store a row for every vertex first", Quote(name));
}

void Features::MarkMissing(std::span<const uint32_t> rows) {
  const std::lock_guard lock(missing_mutex_);
  if (!rows.empty()) missing_.assign(std::ranges::max(rows) / kWordBits + 1, 0);
  for (const uint32_t row : rows) SetBit(missing_.data(), row);
  missing_count_ = rows.size();
}

bool Features::IsMissing(uint32_t row) const {
  return row / kWordBits < missing_.size() && TestBit(missing_.data(), row);
}

Array<uint32_t> Features::Missing(const Topology& topology) const {
  const std::lock_guard lock(missing_mutex_);
  Array<uint32_t> rows;
  for (uint64_t row = 0; rows.size() < missing_count_ && row < missing_.size() * kWordBits; ++row) {
    if (IsMissing(row)) rows.push_back(row);
  }
  std::erase_if(rows, [&](Vertex vertex) { return topology.IsRemoved(vertex); });
  return rows;
}

void Features::CheckPresent(std::string_view name, std::span<const uint32_t> rows) const {
  if (missing_count_ == 0) return;
  const std::lock_guard lock(missing_mutex_);
  if (std::ranges::none_of(rows, [&](uint32_t row) { return IsMissing(row); })) return;
  Fail(ErrorCode::kFailedPrecondition,
       "the features {} are missing {} {} that this graph was reloaded with, and the call would "
       "read one; put those rows, or the whole matrix",
       Quote(name), missing_count_.load(),
       missing_count_ == 1 ? "row, of a new vertex" : "rows, of new vertices");
}

Shape Features::ShapeOfRows(size_t count) const { return WithRows(shape_, count); }

void Features::CheckRows(const TensorView& values) const {
  if (values.dtype != matrix_.dtype || values.rank() == 0 ||
      values.shape != ShapeOfRows(values.shape.front())) {
    Fail(ErrorCode::kInvalidArgument,
         "the rows are {} of shape {}, and do not fit features that are {} with rows of shape {}; "
         "convert the rows, or store a whole new matrix",
         NameOf(values.dtype), Describe(values.shape), NameOf(matrix_.dtype),
         Describe(Shape(shape_.begin() + 1, shape_.end())));
  }
}

void Features::Update(std::span<const uint32_t> rows, const TensorView& values,
                      Checkpoint checkpoint, absl::FunctionRef<void()> commit) {
  CheckRows(values);
  CheckRowForEach(rows.size(), values);
  const Array<uint32_t> distinct = KeepLast(rows);
  Tensor storage;
  const std::span<const std::byte> bytes = RowMajorBytes(values, storage);
  const auto alone = lock_.Acquire(UpdateLock::Role::kUpdater, checkpoint);
  checkpoint();
  commit();
  Move(distinct, bytes, NeverStop);

  const std::lock_guard lock(missing_mutex_);
  for (const uint32_t row : rows) {
    if (!IsMissing(row)) continue;
    missing_[row / kWordBits] &= ~(Word{1} << row % kWordBits);
    --missing_count_;
  }
}

void Features::Fill(std::span<const uint32_t> rows, const TensorView& values,
                    Checkpoint checkpoint) {
  TensorView rest = values;
  Tensor storage;
  ForEachPiece(rows, [&](std::span<const uint32_t> piece) {
    rest.shape.front() = std::ssize(piece);
    Move(piece, RowMajorBytes(rest, storage), checkpoint);
    rest.data += piece.size() * rest.strides.front() * BytesOf(rest.dtype);
  });
}

void Features::FillWithZeros(std::span<const uint32_t> rows, Checkpoint checkpoint) {
  const Array<std::byte> zeros(std::min(rows.size(), rows_per_piece()) * matrix_.row_bytes(), {});
  ForEachPiece(rows, [&](std::span<const uint32_t> piece) {
    const auto bytes = std::span(zeros).first(piece.size() * matrix_.row_bytes());
    Move(piece, bytes, checkpoint);
  });
}

size_t Features::rows_per_piece() const { return CeilDiv(kPieceBytes, matrix_.row_bytes()); }

Tensor Features::Read(std::span<const uint32_t> rows, Checkpoint checkpoint,
                      const ResultRoom& room) const {
  Tensor values(matrix_.dtype, ShapeOfRows(rows.size()), room);
  ReadInto(rows, values.bytes, checkpoint);
  return values;
}

void Features::ReadInto(std::span<const uint32_t> rows, std::span<std::byte> bytes,
                        Checkpoint checkpoint) const {
  ForEachPiece(rows, [&](std::span<const uint32_t> piece) {
    Move(piece, bytes.first(piece.size() * matrix_.row_bytes()), checkpoint);
    bytes = bytes.subspan(piece.size() * matrix_.row_bytes());
  });
}

}  // namespace hopwave
