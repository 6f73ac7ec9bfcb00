#include "engine/resident/row_reader.h"

#include <utility>

namespace hopwave {

RowReader::RowReader(Tensor rows)
    : dtype_(rows.dtype), shape_(rows.shape), whole_(std::move(rows)) {}

RowReader::RowReader(std::shared_ptr<const Features> features, std::span<const uint32_t> rows,
                     Checkpoint checkpoint, UpdateLock::Hold frozen)
    : dtype_(features->matrix().dtype), shape_(features->ShapeOfRows(rows.size())) {
  if (!features->spans_processes() || rows.size() <= features->rows_per_piece()) {
    whole_ = features->Read(rows, checkpoint);
    return;
  }
  features_ = std::move(features);
  rows_ = rows;
  frozen_ =
      frozen ? std::move(frozen) : features_->Freeze(UpdateLock::Role::kLongReader, checkpoint);
}

void RowReader::ForEachPiece(absl::FunctionRef<void(std::span<const std::byte>)> take) const {
  if (features_ == nullptr) return take(whole_.bytes);
  features_->ForEachPiece(
      rows_, [&](std::span<const uint32_t> piece) { take(features_->Read(piece).bytes); });
}

}  // namespace hopwave
