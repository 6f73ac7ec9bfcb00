#include "graph/generators.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/bits.h"
#include "base/fail.h"
#include "base/random.h"
#include "base/text.h"
#include "base/thread_team.h"
#include "graph/edge_collector.h"

namespace hopwave {
namespace {

using Kind = GeneratorSpec::Kind;

constexpr uint32_t kLargestScale = 31;
constexpr uint32_t kLargestSide = 63'245;  // The square root of kMaxVertices.
constexpr uint64_t kEdgesPerVertex = 16;
constexpr uint32_t kRoadPercentKept = 70;

struct Form {
  std::string_view prefix;
  Kind kind;
  uint32_t smallest;
  uint32_t largest;
};

constexpr std::array kForms = {Form{"kronecker:", Kind::kKronecker, 1, kLargestScale},
                               Form{"uniform:", Kind::kUniform, 1, kLargestScale},
                               Form{"road:", Kind::kRoad, 2, kLargestSide}};

// Each slot yields at most one edge. A grid's vertex has two: to its right, and below it.
uint64_t SlotCount(const GeneratorSpec& spec) {
  return VertexCount(spec) * (spec.kind == Kind::kRoad ? 2 : kEdgesPerVertex);
}

// A seeded bijection on ids of `scale` bits. Multiplying by an odd number carries low bits upwards,
// and the shift brings high ones down.
class IdShuffle {
 public:
  IdShuffle(uint32_t scale, uint64_t seed) : mask_((1U << scale) - 1), shift_((scale + 1) / 2) {
    Random random(seed);
    for (uint64_t& key : keys_) key = random.Next() | 1;
  }

  uint32_t operator()(uint32_t id) const {
    for (const uint64_t key : keys_) {
      id = static_cast<uint32_t>(id * key + (key >> 32)) & mask_;
      id ^= id >> shift_;
    }
    return id;
  }

 private:
  uint32_t mask_;
  uint32_t shift_;
  std::array<uint64_t, 4> keys_;
};

// Each bit of the two ids comes from one choice of a quadrant of the adjacency matrix, with the
// chances 0.57, 0.19, 0.19 and 0.05. A word's four 16-bit lanes make four choices at once: each
// holds a 15-bit draw, which an addition carries into the top bit if it reaches a threshold.
Edge DrawKroneckerEdge(uint32_t scale, Random& random) {
  constexpr uint64_t kEachLane = 0x0001000100010001;
  const uint32_t rounds = (scale + 3) / 4;
  uint64_t from = 0;
  uint64_t to = 0;
  for (uint32_t round = 0; round < rounds; ++round) {
    const uint64_t draws = random.Next() & (0x7fff * kEachLane);
    const auto reaches = [draws](uint64_t percent) {
      return ((draws + 0x8000 * (100 - percent) / 100 * kEachLane) >> 15) & kEachLane;
    };
    from = 2 * from + reaches(76);
    to = 2 * to + (reaches(57) ^ reaches(76) ^ reaches(95));
  }
  const auto join = [&](uint64_t lanes) {
    const uint64_t pairs = lanes | (lanes >> 16 << rounds);
    const uint64_t bits = (pairs & 0xffff) | ((pairs >> 32 & 0xffff) << (2 * rounds));
    return static_cast<uint32_t>(bits) & ((1U << scale) - 1);
  };
  return {join(from), join(to)};
}

size_t FillRoad(uint32_t side, IndexRange slots, Random& random, Edge* edges) {
  size_t count = 0;
  for (size_t slot = slots.begin; slot < slots.end; ++slot) {
    const auto vertex = static_cast<uint32_t>(slot / 2);
    const bool down = slot % 2 == 1;
    const bool inside = (down ? vertex / side : vertex % side) + 1 < side;
    if (inside && random.Below(100) < kRoadPercentKept) {
      edges[count++] = {vertex, vertex + (down ? side : 1)};
    }
  }
  return count;
}

// A chunk has random numbers of its own, so it does not matter which thread fills it.
size_t FillChunk(const GeneratorSpec& spec, uint64_t chunk, Edge* edges) {
  const IndexRange slots{chunk * kEntriesPerChunk,
                         std::min((chunk + 1) * kEntriesPerChunk, SlotCount(spec))};
  Random random(Mix(spec.seed) + chunk + 1);
  if (spec.kind == Kind::kRoad) return FillRoad(spec.size, slots, random, edges);
  if (spec.kind == Kind::kUniform) {
    const uint32_t vertices = 1U << spec.size;
    std::generate_n(edges, slots.size(),
                    [&] { return Edge{random.Below(vertices), random.Below(vertices)}; });
  } else {
    const IdShuffle shuffle(spec.size, Mix(spec.seed));
    std::generate_n(edges, slots.size(), [&] {
      const Edge edge = DrawKroneckerEdge(spec.size, random);
      return Edge{shuffle(edge.from), shuffle(edge.to)};
    });
  }
  return slots.size();
}

}  // namespace

bool NamesGenerator(std::string_view text) {
  return std::ranges::any_of(kForms,
                             [&](const Form& form) { return text.starts_with(form.prefix); });
}

GeneratorSpec ParseGeneratorSpec(std::string_view text, uint64_t seed) {
  for (const Form& form : kForms) {
    if (!text.starts_with(form.prefix)) continue;
    const auto size = ParseIntegerId(text.substr(form.prefix.size()));
    if (size && *size >= form.smallest && *size <= form.largest) {
      return {form.kind, static_cast<uint32_t>(*size), seed};
    }
  }
  Fail(ErrorCode::kInvalidArgument,
       "cannot generate {}; use kronecker:SCALE or uniform:SCALE with a scale from 1 to {}, or "
       "road:SIDE with a side from 2 to {}",
       Quote(text), kLargestScale, kLargestSide);
}

uint64_t VertexCount(const GeneratorSpec& spec) {
  return spec.kind == Kind::kRoad ? uint64_t{spec.size} * spec.size : uint64_t{1} << spec.size;
}

uint64_t ChunkCount(const GeneratorSpec& spec) {
  return CeilDiv(SlotCount(spec), kEntriesPerChunk);
}

void Generate(const GeneratorSpec& spec, absl::FunctionRef<void(std::span<const Edge>)> sink) {
  const uint64_t chunks = ChunkCount(spec);
  ThreadTeam team(static_cast<int>(std::min<uint64_t>(chunks, AvailableCores())));
  const size_t room = std::min(SlotCount(spec), kEntriesPerChunk);
  Array<Edge> buffer(room * team.size());
  std::vector<std::span<const Edge>> filled;
  for (uint64_t first = 0; first < chunks; first += team.size()) {
    filled.resize(std::min<uint64_t>(team.size(), chunks - first));
    team.Run([&](int member) {
      if (first + member >= chunks) return;
      Edge* edges = buffer.data() + room * member;
      filled[member] = {edges, FillChunk(spec, first + member, edges)};
    });
    for (const auto edges : filled) sink(edges);
  }
}

EdgeList GenerateEdgeList(const GeneratorSpec& spec) {
  const uint64_t percent = spec.kind == Kind::kRoad ? kRoadPercentKept : 100;
  HostBudget().Require(SlotCount(spec) * percent / 100 * sizeof(Edge));
  EdgeCollector collector;
  Generate(spec, [&](std::span<const Edge> edges) {
    for (const Edge edge : edges) collector.AddEdge(edge.from, edge.to);
  });
  return std::move(collector).Finish();
}

}  // namespace hopwave
