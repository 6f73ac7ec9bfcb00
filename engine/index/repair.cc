#include "engine/index/repair.h"

#include "engine/resident/vertex_set.h"
#include "engine/traversal/arc_reader.h"

namespace hopwave {
namespace {

// These bound the repairs' memory, and the time for which queries wait for one.
constexpr uint64_t kMostTouches = uint64_t{1} << 17;
constexpr uint64_t kBytesPerTouch = 192;  // At most, in two maps of sets.
constexpr uint64_t kMostRepairArcs = uint64_t{1} << 20;
constexpr uint64_t kArcsPerRepairJob = 2048;  // What it costs to ask the ranks.

}  // namespace

// The changes to one half of the labels, which go against that side's arcs, a wave at a time. Each
// returns false if it gave up.
class Repairs::Spread {
 public:
  Spread(Repairs& repairs, const Topology& topology, Side side)
      : labels_(repairs.labels_),
        touched_(repairs.touched_),
        undirected_(topology.info().undirected),
        side_(side),
        reader_(topology, {}, kNoColumn, NeverStop) {}

  bool Widen(std::span<const Edge> added) {
    for (const Edge edge : added) Cover(Along(edge));
    while (NextWave()) {
      ForEachArcOfWave(OtherSide(side_), [&](size_t i, Vertex from) { Cover({from, wave_[i]}); });
      for (const Vertex to : wave_) {
        const auto* const others = TouchedAt(to, OtherSide(side_));
        if (others == nullptr) continue;
        for (const Vertex from : *others) Cover({from, to});
        spent_ += others->size();
      }
    }
    return !IsSpent();
  }

  bool Narrow(std::span<const Edge> removed) {
    for (const Edge edge : removed) Doubt(Along(edge));
    while (NextWave()) {
      Reprove();
      ForEachArcOfWave(OtherSide(side_), [&](size_t i, Vertex from) { Doubt({from, wave_[i]}); });
    }
    return !IsSpent();
  }

 private:
  // What a vertex's own arcs prove.
  struct Proof {
    const absl::flat_hash_set<Vertex>* touched;
    HalfLabel half{};
    bool leads_to_core = false;
  };

  Edge Along(Edge edge) const { return side_ == Side::kOut ? edge : Edge{edge.to, edge.from}; }
  HalfLabel& HalfOf(Vertex vertex) { return labels_.lines[vertex][side_]; }
  bool InCore(Vertex vertex) const { return labels_.Has(vertex, Side::kOut, kInCore); }

  const absl::flat_hash_set<Vertex>* TouchedAt(Vertex vertex, Side side) const {
    const auto found = touched_[side].find(vertex);
    return found != touched_[side].end() ? &found->second : nullptr;
  }

  bool IsSpent() const { return spent_ > kMostRepairArcs; }

  bool NextWave() {
    if (next_.empty() || IsSpent()) return false;
    SortDistinct(next_);
    wave_.swap(next_);
    next_.clear();
    return true;
  }

  void ForEachArcOfWave(Side side, auto visit) {
    spent_ += reader_.on_host() ? wave_.size() : kArcsPerRepairJob;
    reader_.AnyArc(wave_, undirected_ ? Side::kOut : side, [&](size_t i, const ListedArc& arc) {
      ++spent_;
      visit(i, arc.to);
      return IsSpent();
    });
  }

  void Cover(Edge arc) {
    if (InCore(arc.from)) return;
    uint8_t& sketch = labels_.sketches[arc.from];
    const uint8_t gained = labels_.sketches[arc.to] & ~sketch & SketchOn(side_, kMayLeadToCore);
    sketch |= gained | SketchOn(side_, InCore(arc.to) ? 0 : kMayLeadElsewhere);
    if (gained == 0 && HalfOf(arc.from).Covers(HalfOf(arc.to))) return;
    HalfOf(arc.from).Cover(HalfOf(arc.to));
    next_.push_back(arc.from);
  }

  // Whether a proof may go along an arc. None may go round a cycle, and so come to rest on itself.
  bool Descends(Edge arc) {
    if (InCore(arc.from) != InCore(arc.to)) return InCore(arc.to);
    return HalfOf(arc.to).order < HalfOf(arc.from).order;
  }

  // The members of a component started out with each other's proofs.
  void Doubt(Edge arc) {
    if (!InCore(arc.from) || Descends(arc)) next_.push_back(arc.from);
  }

  // Leaves in the wave those that have lost something.
  void Reprove() {
    Array<Proof> proofs;
    for (const Vertex vertex : wave_) proofs.push_back({TouchedAt(vertex, side_)});
    ForEachArcOfWave(side_, [&](size_t i, Vertex to) {
      Proof& proof = proofs[i];
      if ((proof.leads_to_core && InCore(wave_[i])) || !Descends({wave_[i], to})) return;
      if (proof.touched != nullptr && proof.touched->contains(to)) return;
      proof.leads_to_core |= labels_.Has(to, side_, kLeadsToCore);
      proof.half.JoinChainsOf(HalfOf(to));
    });
    size_t kept = 0;
    for (size_t i = 0; i < proofs.size(); ++i) {
      if (NarrowTo(wave_[i], proofs[i])) wave_[kept++] = wave_[i];
    }
    wave_.resize(kept);
  }

  bool NarrowTo(Vertex vertex, const Proof& proof) {
    const auto own = labels_.on_chains.find(vertex);
    bool lost = !proof.leads_to_core && labels_.Has(vertex, side_, kLeadsToCore);
    if (lost) labels_.sketches[vertex] &= ~SketchOn(side_, kLeadsToCore);
    for (size_t i = 0; i < kChains; ++i) {
      const uint16_t proven = proof.half.ranks[i];
      const uint16_t own_rank = own != labels_.on_chains.end() ? own->second[side_][i] : 0;
      if (proven + 1 < own_rank) labels_.chain_lengths[i] = kBrokenChain;
      uint16_t& rank = HalfOf(vertex).ranks[i];
      if (rank <= std::max(proven, own_rank) || labels_.chain_lengths[i] == kBrokenChain) continue;
      rank = proven;
      lost = true;
    }
    return lost;
  }

  ReachLabels& labels_;
  const BySide<Touched>& touched_;
  const bool undirected_;
  const Side side_;
  ArcReader reader_;
  Array<Vertex> wave_;
  Array<Vertex> next_;
  uint64_t spent_ = 0;
};

// Returns them as arcs between vertices.
Array<Edge> Repairs::Touch(const Topology& topology, std::span<const Edge> edges) {
  Array<Edge> arcs;
  for (const auto [from, to] : edges) {
    // A batch that failed may have had vertices that never came.
    if (from == to || std::max(from, to) >= topology.ids().size()) continue;
    arcs.push_back({topology.VertexAt(Position{from}), topology.VertexAt(Position{to})});
    if (topology.info().undirected) arcs.push_back({arcs.back().to, arcs.back().from});
  }
  for (const auto [from, to] : arcs) {
    touched_[Side::kOut][from].insert(to);
    touched_[Side::kIn][to].insert(from);
  }
  return arcs;
}

void Repairs::Apply(const Topology& topology, const std::optional<Array<Edge>>& added,
                    const std::optional<Array<Edge>>& removed) {
  Trust& trust = labels_.trust;
  const Trust before = trust;
  // Until it is earned again, which an error prevents.
  if (!added || !added->empty()) trust.no = trust.orders = false;
  if (!removed || !removed->empty()) trust.yes = trust.trees = false;
  if (added && removed) touches_ += added->size() + removed->size();
  if (!std::exchange(knows_all_, false) || !added || !removed || touches_ > kMostTouches) {
    touched_ = {};
    charge_ = {};
    return;
  }
  try {
    charge_ = Charge(touches_ * kBytesPerTouch * (topology.info().undirected ? 2 : 1));
    const Array<Edge> came = Touch(topology, *added);
    const Array<Edge> went = Touch(topology, *removed);

    for (const auto [from, to] : went) {
      const bool outside = ((labels_.sketches[from] | labels_.sketches[to]) & kInCore) == 0;
      trust.components &=
          !outside || labels_.lines[from][Side::kOut].order != labels_.lines[to][Side::kOut].order;
    }
    trust.no = before.no && std::ranges::all_of(kBothWays, [&](Side side) {
                 return Spread(*this, topology, side).Widen(came);
               });
    trust.yes = before.yes && std::ranges::all_of(kBothWays, [&](Side side) {
                  return Spread(*this, topology, side).Narrow(went);
                });
    knows_all_ = true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
  }
}

}  // namespace hopwave
