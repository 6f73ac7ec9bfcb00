#include "engine/catalog/inheritance.h"

#include <utility>

#include "base/error.h"

namespace hopwave {

Vertex Heir::Translate(Vertex vertex) const {
  if (by_batches())
    return to_.topology().ownership().VertexAt(from_.topology().ownership().PlaceOf(vertex));
  return TranslateAt(Position{from_.topology().positions()[vertex]});
}

Vertex Heir::TranslateAt(Position position) const {
  const VertexId id = from_.ids().IdAt(position);
  const bool stayed =
      IndexOf(position) < to_.ids().size() && (by_batches() || to_.ids().IdAt(position) == id);
  return stayed ? to_.topology().VertexAt(position) : to_.topology().TryFind(id);
}

void Heir::MatchVertices() {
  constexpr uint32_t kVerticesPerCheck = 1 << 16;
  if (std::exchange(matched_, true)) return;
  Array<Word> kept(CeilDiv(to_.topology().ownership().padded_vertices(), kWordBits), 0);
  kept_from_.reserve(from_.ids().size());
  kept_to_.reserve(from_.ids().size());
  for (uint32_t position = 0; position < from_.ids().size(); ++position) {
    if (position % kVerticesPerCheck == 0) checkpoint_();
    const Vertex vertex = TranslateAt(Position{position});
    if (vertex == kNoVertex) continue;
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
  auto copy = std::make_shared<Features>(to_.topology().shared_scheduler(), features.matrix().dtype,
                                         features.ShapeOfRows(to_.ids().size()),
                                         to_.topology().ownership().rows());
  copy->serial = features.serial;
  copy->lifetime = features.lifetime;
  std::span<const Vertex> rest = kept_to_;
  features.ForEachPiece(kept_from_, [&](std::span<const Vertex> piece) {
    copy->Fill(rest.first(piece.size()), features.Read(piece).view(), checkpoint_);
    rest = rest.subspan(piece.size());
  });
  copy->FillWithZeros(arrivals_, checkpoint_);

  Array<Vertex> missing = features.Missing();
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
  auto copy = std::make_shared<VertexColumn>();
  copy->type = column.type;
  copy->serial = column.serial;
  copy->cells.assign(to_.ownership().padded_vertices(), kMissingCell);
  for (size_t i = 0; i < kept_to_.size(); ++i)
    copy->cells[kept_to_[i]] = column.cells[kept_from_[i]];
  return copy;
}

Items Heir::CarryAll(uint64_t after) {
  const auto carry = [&](const auto& from, const auto& to, auto& copies) {
    for (const auto& [name, item] : from.List()) {
      if (item->serial > after && to.TryFind(name) == nullptr) copies.Put(name, Carry(*item));
    }
  };
  Items items;
  try {
    carry(from_.features(), to_.features(), items.features);
    carry(from_.vertex_sets(), to_.vertex_sets(), items.vertex_sets);
    carry(from_.vertex_columns(), to_.vertex_columns(), items.vertex_columns);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    throw Error(error.code(),
                std::string("there is no room to copy the graph's features and vertex "
                            "sets to its new version: ") +
                    error.what());
  }
  return items;
}

}  // namespace hopwave
