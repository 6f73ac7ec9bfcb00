#include "engine/features.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/names.h"

namespace hopwave {
namespace {

constexpr uint64_t kMaxWidth = uint64_t{1} << 24;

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
      matrix_{.id = held_.id,
              .dtype = dtype,
              .width = static_cast<uint32_t>(ElementsPerRow(shape_)),
              .stride = stride,
              .rows = static_cast<uint32_t>(CeilDiv(shape_.front(), scheduler->devices().size()))},
      parts_(scheduler->reads_peers() && !scheduler->gathers_rows() ? scheduler->devices().size()
                                                                    : 0) {
  scheduler->Run(job::AddMatrix{matrix_, parts_});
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

Array<uint32_t> Features::Missing() const {
  const std::lock_guard lock(missing_mutex_);
  Array<uint32_t> rows;
  for (uint64_t row = 0; rows.size() < missing_count_ && row < missing_.size() * kWordBits; ++row) {
    if (IsMissing(row)) rows.push_back(row);
  }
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

Shape Features::ShapeOfRows(size_t count) const {
  Shape shape = shape_;
  shape.front() = static_cast<int64_t>(count);
  return shape;
}

void Features::CheckRows(const TensorView& values) const {
  if (values.dtype != matrix_.dtype || values.rank() == 0 ||
      values.shape != ShapeOfRows(values.shape.front())) {
    Fail(ErrorCode::kInvalidArgument,
         "the rows are {} of shape {}, and do not fit features that are {} of shape {}; "
         "convert the rows, or store a whole new matrix",
         NameOf(values.dtype), Describe(values.shape), NameOf(matrix_.dtype), Describe(shape_));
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
  held_.scheduler->Run(job::WriteRows{matrix_, distinct, bytes});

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
    held_.scheduler->Run(job::WriteRows{matrix_, piece, RowMajorBytes(rest, storage)}, checkpoint);
    rest.data += piece.size() * rest.strides.front() * BytesOf(rest.dtype);
  });
}

void Features::FillWithZeros(std::span<const uint32_t> rows, Checkpoint checkpoint) {
  const Array<std::byte> zeros(std::min(rows.size(), rows_per_piece()) * matrix_.row_bytes(), {});
  ForEachPiece(rows, [&](std::span<const uint32_t> piece) {
    const auto bytes = std::span(zeros).first(piece.size() * matrix_.row_bytes());
    held_.scheduler->Run(job::WriteRows{matrix_, piece, bytes}, checkpoint);
  });
}

size_t Features::rows_per_piece() const { return CeilDiv(kPieceBytes, matrix_.row_bytes()); }

Tensor Features::Read(std::span<const uint32_t> rows, Checkpoint checkpoint) const {
  Tensor values(matrix_.dtype, ShapeOfRows(rows.size()));
  held_.scheduler->Run(job::ReadRows{matrix_, rows, values.bytes}, checkpoint);
  return values;
}

}  // namespace hopwave
