#include "engine/catalog/folding.h"

#include <algorithm>

namespace hopwave {
namespace {

uint32_t CapacityAfter(const Topology& old, uint64_t vertices) {
  constexpr uint64_t kLeastRoom = 16;
  const uint64_t positions = vertices + old.ids().removed().size();
  const uint64_t arrived = positions - old.base().ids().size();
  const uint64_t left =
      old.ownership().vertices() - std::min<uint64_t>(positions, old.ownership().vertices());
  // Making more room copies every feature matrix, so it is done seldom.
  const bool enough = left >= 2 * arrived && left >= vertices / 128;
  const uint64_t room =
      enough ? left : std::max({left, vertices / 16, std::min(4 * arrived, vertices), kLeastRoom});
  return static_cast<uint32_t>(std::min(vertices + room, kMaxVertices));
}

// Finding out on the way would leave no memory for the calls that are being served meanwhile.
void RequireRoomForAnother(const Topology& old) {
  constexpr uint64_t kHostBytesPerVertex = 32;
  const std::vector<ShardCounts>& shards = old.base().info().shards;
  uint64_t bytes = kHostBytesPerVertex * old.ids().size();
  for (size_t rank = 0; rank < shards.size() / old.scheduler().processes(); ++rank)
    bytes += shards[rank].bytes;
  HostBudget().Require(bytes);
}

}  // namespace

FoldedRows::FoldedRows(const Topology& topology, Checkpoint checkpoint)
    : topology_(topology), rows_(topology), layout_{topology.traits()} {
  const std::vector<ColumnType>& columns = layout_.traits.edge_columns;
  for (const ColumnType& type : columns) texts_.emplace_back(type);
  if (topology.backlog().changes == 0) {
    for (TextSorter& texts : texts_) texts.KeepAll();
  } else if (std::ranges::any_of(columns, &ColumnType::text_count)) {
    rows_.Open(Side::kOut);
    for (RowBlock block; rows_.Next(block); checkpoint()) {
      for (size_t i = 0; i < block.cells.size(); ++i)
        texts_[i % columns.size()].Keep(block.cells[i]);
    }
  }
  LayOut(topology.ids());
}

FoldedRows::FoldedRows(const Topology& topology, const IdMap& ids, EdgeTraits traits)
    : topology_(topology), rows_(topology), layout_{std::move(traits)} {
  for (const ColumnType& type : layout_.traits.edge_columns) texts_.emplace_back(type).KeepAll();
  LayOut(ids);
}

void FoldedRows::LayOut(const IdMap& ids) {
  for (size_t i = 0; i < texts_.size(); ++i) layout_.traits.edge_columns[i] = texts_[i].Sort();
  layout_.ids = ids.Flat();
  Array<Place>& places = layout_.place_of = topology_.Places();
  while (places.size() < ids.size()) places.push_back(static_cast<Place>(places.size()));
  if (ids.removed().empty()) return;

  new_place_.assign(places.size(), 0);
  for (const uint32_t position : ids.removed()) new_place_[IndexOf(places[position])] = kNoVertex;
  for (uint32_t next = 0; uint32_t& place : new_place_) {
    if (place != kNoVertex) place = next++;
  }
  for (Place& place : places) place = Place{new_place_[IndexOf(place)]};
  std::erase(places, Place{kNoVertex});
}

std::span<const uint64_t> FoldedRows::Open(Side side) {
  next_place_ = 0;
  const std::span<const uint64_t> degrees = rows_.Open(side);
  if (new_place_.empty() && degrees.size() == layout_.ids.size()) return degrees;
  degrees_.assign(layout_.ids.size(), 0);
  for (uint32_t place = 0; place < degrees.size(); ++place) {
    const uint32_t moved = new_place_.empty() ? place : new_place_[place];
    if (moved != kNoVertex) degrees_[moved] = degrees[place];
  }
  return degrees_;
}

bool FoldedRows::Next(RowBlock& block) {
  if (next_place_ == layout_.ids.size()) {
    degrees_ = Array<uint64_t>();
    while (rows_.Next(block)) continue;  // Only gaps are left.
    return false;
  }
  do {
    if (!rows_.Next(block)) {
      block = {next_place_, Array<uint64_t>(layout_.ids.size() - next_place_ + 1, 0)};
    } else if (!new_place_.empty()) {
      CloseUp(block);
    }
  } while (block.rows() == 0);
  next_place_ = block.end_place();
  for (size_t column = 0; column < texts_.size(); ++column) {
    if (!HasDictionary(layout_.traits.edge_columns[column].kind)) continue;
    for (size_t i = column; i < block.cells.size(); i += texts_.size()) {
      block.cells[i] = texts_[column].NewCell(block.cells[i]);
    }
  }
  return true;
}

// The rows of the gaps are empty.
void FoldedRows::CloseUp(RowBlock& block) const {
  size_t kept = 0;
  for (uint32_t row = 0; row < block.rows(); ++row) {
    if (new_place_[block.first_place + row] != kNoVertex)
      block.offsets[++kept] = block.offsets[row + 1];
  }
  block.offsets.resize(kept + 1);
  block.first_place = next_place_;
  for (uint32_t& neighbor : block.neighbors) neighbor = new_place_[neighbor];
}

std::shared_ptr<const Topology> Fold(FoldedRows& rows, Checkpoint checkpoint) {
  const Topology& old = rows.topology();
  RequireRoomForAnother(old);
  const uint32_t capacity = CapacityAfter(old, rows.layout().ids.size());
  const bool alike = old.ids().removed().empty() && capacity == old.ownership().vertices();
  return std::make_shared<const Topology>(old.shared_scheduler(), rows.TakeLayout(), capacity, rows,
                                          checkpoint,
                                          alike ? std::optional(old.numbering()) : std::nullopt);
}

}  // namespace hopwave
