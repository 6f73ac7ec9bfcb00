#include "engine/catalog/inheritance.h"

#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/fail.h"

namespace hopwave {

Vertex Heir::Translate(Vertex vertex) const {
  if (numbered_alike()) return to_.topology().IsRemoved(vertex) ? kNoVertex : vertex;
  const Position position = from_.topology().PositionOf(vertex);
  const std::optional<Position> found = Translate(position, position);
  return found ? to_.topology().VertexAt(*found) : kNoVertex;
}

std::optional<Position> Heir::Translate(Position position, Position likely) const {
  if (from_.ids().IsRemoved(position)) return std::nullopt;
  const VertexId id = from_.ids().IdAt(position);
  const bool there = IndexOf(likely) < to_.ids().size() && to_.ids().IdAt(likely) == id &&
                     !to_.ids().IsRemoved(likely);
  return there ? likely : to_.ids().Find(id);
}

void Heir::MatchVertices() {
  constexpr uint32_t kVerticesPerCheck = 1 << 16;
  if (std::exchange(matched_, true)) return;
  Array<Word> kept(CeilDiv(to_.topology().ownership().padded_vertices(), kWordBits), 0);
  kept_from_.reserve(from_.ids().size());
  kept_to_.reserve(from_.ids().size());
  for (uint32_t position = 0, likely = 0; position < from_.ids().size(); ++position) {
    if (position % kVerticesPerCheck == 0) checkpoint_();
    const std::optional<Position> found = Translate(Position{position}, Position{likely});
    if (!found) continue;
    likely = IndexOf(*found) + 1;
    const Vertex vertex = to_.topology().VertexAt(*found);
    kept_from_.push_back(from_.topology().VertexAt(Position{position}));
    kept_to_.push_back(vertex);
    SetBit(kept.data(), vertex);
  }
  for (const Vertex vertex : to_.topology().vertices()) {
    if (!TestBit(kept.data(), vertex)) arrivals_.push_back(vertex);
  }
}

std::shared_ptr<Features> Heir::Carry(const Features& features) {
  MatchVertices();
  auto copy = std::make_shared<Features>(to_.topology(), features.matrix().dtype,
                                         features.ShapeOfRows(0), checkpoint_);
  copy->serial = features.serial;
  copy->lifetime = features.lifetime;
  std::span<const Vertex> rest = kept_to_;
  features.ForEachPiece(kept_from_, [&](std::span<const Vertex> piece) {
    copy->Fill(rest.first(piece.size()), features.Read(piece).view(), checkpoint_);
    rest = rest.subspan(piece.size());
  });
  copy->FillWithZeros(arrivals_, checkpoint_);

  Array<Vertex> missing = features.Missing(from_.topology());
  for (Vertex& vertex : missing) vertex = Translate(vertex);
  std::erase(missing, kNoVertex);
  if (!by_batches()) missing.insert(missing.end(), arrivals_.begin(), arrivals_.end());
  copy->MarkMissing(missing);
  return copy;
}

std::shared_ptr<VertexSet> Heir::Carry(const VertexSet& set) const {
  checkpoint_();
  Array<Vertex> vertices;
  if (by_batches()) {
    vertices.reserve(set.vertices().size());
    for (const Vertex vertex : set.vertices()) vertices.push_back(Translate(vertex));
    std::erase(vertices, kNoVertex);
  }
  SetBuilder builder(to_.topology(), std::move(vertices));
  if (!by_batches()) {
    for (const uint32_t position : from_.topology().PositionsOf(set.vertices())) {
      builder.Add(from_.ids().IdAt(Position{position}));
    }
  }
  builder.AddAll(set.absent());
  auto copy = std::make_shared<VertexSet>(std::move(builder).Finish());
  copy->serial = set.serial;
  return copy;
}

std::shared_ptr<VertexColumn> Heir::Carry(const VertexColumn& column) {
  MatchVertices();
  return column.Moved(kept_from_, kept_to_);
}

Items Heir::CarryAll(uint64_t after) {
  const auto carry = [&](const auto& from, const auto& to, auto& copies) {
    for (const auto& [name, item] : from.List()) {
      if (item->serial > after && to.TryFind(name) == nullptr) copies.Put(name, Carry(*item));
    }
  };
  Items items;
  const auto refusal = Caught(ErrorCode::kResourceExhausted, [&] {
    carry(from_.features(), to_.features(), items.features);
    carry(from_.vertex_sets(), to_.vertex_sets(), items.vertex_sets);
    carry(from_.vertex_columns(), to_.vertex_columns(), items.vertex_columns);
  });
  if (!refusal) return items;
  Fail(refusal->code(),
       "there is no room to copy the graph's features and vertex sets to its new version: {}",
       refusal->what());
}

Items Heir::Follow() {
  if (!numbered_alike()) return CarryAll();
  Items items{from_.features(), from_.vertex_sets(), from_.vertex_columns()};
  const IdMap& ids = to_.ids();
  if (ids.size() == from_.ids().size() && ids.removed().size() == from_.ids().removed().size())
    return items;

  Array<uint32_t> departed;
  std::ranges::set_difference(ids.removed(), from_.ids().removed(), std::back_inserter(departed));
  for (const auto& named : from_.vertex_sets().List()) {
    const VertexSet& set = *named.second;
    const auto left = [&](uint32_t position) {
      return std::ranges::binary_search(set.vertices(),
                                        to_.topology().VertexAt(Position{position}));
    };
    const auto joined = [&](uint32_t position) {
      return set.absent().Find(ids.IdAt(Position{position})).has_value();
    };
    if (std::ranges::any_of(departed, left) ||
        (set.absent().size() > 0 &&
         std::ranges::any_of(std::views::iota(from_.ids().size(), ids.size()), joined))) {
      items.vertex_sets.Put(named.first, Carry(set));
    }
  }
  return items;
}

}  // namespace hopwave
