#include "storage/matrix_file.h"

#include <algorithm>
#include <numeric>

namespace hopwave {
namespace {

constexpr std::array kDTypes = {DType::kFloat32,  DType::kFloat64, DType::kFloat16,
                                DType::kBFloat16, DType::kInt32,   DType::kInt64};

}  // namespace

void WriteMatrixHeader(RecordWriter& file, DType dtype, const Shape& shape,
                       std::span<const uint32_t> missing) {
  file.Write("dtype", std::string_view(NameOf(dtype)));
  file.Write("shape", shape);
  file.Write("missing", missing);
}

void WriteMatrixRows(RecordWriter& file, std::span<const std::byte> rows) {
  file.Write("rows", rows);
}

void WriteMatrixUpdate(RecordWriter& file, std::span<const uint32_t> positions,
                       std::span<const std::byte> rows) {
  file.Write("update", positions);
  file.Write("rows", rows);
}

MatrixReader::MatrixReader(RecordReader& file, uint32_t vertices)
    : file_(file), vertices_(vertices) {
  const auto name_of = [](DType one) { return NameOf(one); };
  const auto* const dtype = std::ranges::find(kDTypes, file.ReadText("dtype"), name_of);
  file.Expect(dtype != kDTypes.end(), "there is no such dtype");
  dtype_ = *dtype;

  Array<int64_t> shape;
  file.Read("shape", shape);
  file.Expect(!shape.empty() && shape.size() <= kMaxAxes && std::ranges::min(shape) >= 0 &&
                  shape.front() <= vertices,
              "the shape does not fit the graph");
  shape_.assign(shape.begin(), shape.end());
  row_bytes_ = ElementsPerRow(shape_) * BytesOf(dtype_);
  file.Expect(
      row_bytes_ > 0 && static_cast<uint64_t>(shape.front()) <= file.bytes_left() / row_bytes_,
      "the shape does not fit the file");
  if (file.format() > 1) file.Read("missing", missing_);
  file.Expect(missing_.empty() || std::ranges::max(missing_) < shape.front(),
              "a missing row names no vertex");
}

bool MatrixReader::Next(MatrixPatch& patch) {
  Array<std::byte>& bytes = patch.rows.bytes;
  patch.is_update = rows_read_ == shape_.front();
  if (!patch.is_update) {
    file_.Read("rows", bytes);
    const uint64_t rows = bytes.size() / row_bytes_;
    file_.Expect(rows <= static_cast<uint64_t>(shape_.front() - rows_read_), "too many rows");
    ResizeForOverwrite(patch.positions, rows);
    std::iota(patch.positions.begin(), patch.positions.end(), rows_read_);
    rows_read_ += rows;
  } else if (!file_.at_end()) {
    file_.Read("update", patch.positions);
    file_.Expect(patch.positions.empty() || std::ranges::max(patch.positions) < vertices_,
                 "an update names no vertex");
    file_.Read("rows", bytes);
  } else {
    return false;
  }
  file_.Expect(
      bytes.size() % row_bytes_ == 0 && bytes.size() / row_bytes_ == patch.positions.size(),
      "the rows have the wrong length");
  patch.rows.dtype = dtype_;
  patch.rows.shape = shape_;
  patch.rows.shape.front() = static_cast<int64_t>(patch.positions.size());
  return true;
}

}  // namespace hopwave
