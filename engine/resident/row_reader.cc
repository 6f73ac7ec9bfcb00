#include "engine/resident/row_reader.h"

#include <utility>

namespace hopwave {

RowReader::RowReader(Tensor rows)
    : dtype_(rows.dtype), shape_(rows.shape), whole_(std::move(rows)) {}

RowReader::RowReader(std::shared_ptr<const Features> features, std::span<const uint32_t> rows,
                     Checkpoint checkpoint, const ResultRoom& room, UpdateLock::Hold frozen)
    : dtype_(features->matrix().dtype), shape_(features->ShapeOfRows(rows.size())) {
  const bool many = rows.size() > features->rows_per_piece();
  UpdateLock::Hold hold = std::move(frozen);  // It must not outlive `features`.
  if (many && !hold) hold = features->Freeze(UpdateLock::Role::kLongReader, checkpoint);
  if (!many || !features->spans_processes()) {
    whole_ = features->Read(rows, checkpoint, room);
    return;
  }
  features_ = std::move(features);
  rows_ = rows;
  frozen_ = std::move(hold);
}

void RowReader::ForEachPiece(absl::FunctionRef<void(std::span<const std::byte>)> take) const {
  if (features_ == nullptr) return take(whole_.bytes);
  features_->ForEachPiece(
      rows_, [&](std::span<const uint32_t> piece) { take(features_->Read(piece).bytes); });
}

}  // namespace hopwave
