#include "graph/edge_collector.h"

#include <array>
#include <utility>

#include "base/fail.h"
#include "graph/id_interner.h"
#include "graph/names.h"

namespace hopwave {
namespace {

template <typename Visit>
void ForEachEnd(const EdgeList& graph, Checkpoint checkpoint, Visit visit) {
  for (const ChunkView<Edge>& chunk : graph.chunks.views()) {
    checkpoint();
    for (const Edge edge : chunk) {
      visit(edge.from);
      visit(edge.to);
    }
  }
}

template <typename Map>
void MapEnds(EdgeList& graph, Checkpoint checkpoint, Map map) {
  graph.chunks.ChangeEach([&](std::span<Edge> chunk) {
    checkpoint();
    for (Edge& edge : chunk) edge = {map(edge.from), map(edge.to)};
  });
}

void NumberRawEdges(std::span<Edge> edges, IdInterner& interner) {
  std::array<VertexId, IdInterner::kBatch> ids;
  std::array<uint32_t, IdInterner::kBatch> numbers{};
  while (!edges.empty()) {
    const size_t count = std::min(edges.size(), IdInterner::kBatch / 2);
    for (size_t i = 0; i < count; ++i) {
      ids[2 * i] = edges[i].from;
      ids[2 * i + 1] = edges[i].to;
    }
    interner.NumberAll(std::span(ids).first(2 * count), numbers.data());
    for (size_t i = 0; i < count; ++i) edges[i] = {numbers[2 * i], numbers[2 * i + 1]};
    edges = edges.subspan(count);
  }
}

// 32 consecutive ids. At two bits an id, a table of millions stays in the cache.
struct IdGroup {
  uint32_t seen = 0;
  uint32_t first_position = 0;
};

// Without -march, std::popcount is a call.
uint32_t CountBits(uint32_t bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

// A table has an entry for every id up to the largest, and should not dwarf what it maps.
bool FitsTable(uint64_t largest_id, uint64_t count) {
  return largest_id < std::min(8 * count + 4096, kMaxVertices);
}

}  // namespace

EdgeCollector::EdgeCollector() = default;

EdgeCollector::EdgeCollector(uint32_t first_id, uint64_t vertex_count)
    : graph_{.ids = IdMap::Declared(first_id, vertex_count)},
      declared_(true),
      first_id_(first_id),
      raw_limit_(vertex_count) {}

EdgeCollector::EdgeCollector(const IdMap& vertices)
    : graph_{.ids = vertices},
      declared_(true),
      listed_(true),
      first_id_(graph_.ids.arrays().first),
      raw_limit_(graph_.ids.is_range() ? graph_.ids.size() : 0) {
  if (!graph_.ids.is_range()) IndexList();
}

EdgeCollector::EdgeCollector(EdgeCollector&&) noexcept = default;
EdgeCollector& EdgeCollector::operator=(EdgeCollector&&) noexcept = default;
EdgeCollector::~EdgeCollector() = default;

void EdgeCollector::Add(const IdColumn& from, const IdColumn& to) {
  if (SizeOf(from) != SizeOf(to)) {
    Fail(ErrorCode::kInvalidArgument,
         "there are {} sources and {} targets; give every edge one of each", SizeOf(from),
         SizeOf(to));
  }
  const auto add_all = [this](auto sources, auto targets) {
    for (size_t i = 0; i < sources.size(); ++i) {
      if constexpr (requires { AddEdge(sources[i], targets[i]); }) {
        AddEdge(sources[i], targets[i]);
      } else {
        AddByNumber(sources[i], targets[i]);
      }
    }
  };
  InContext([&] { std::visit(add_all, from, to); }, "edge {}", edge_count_);
}

void EdgeCollector::AddEdge(std::string_view from, std::string_view to) {
  if (interner_ == nullptr) {
    const auto from_integer = ParseIntegerId(from);
    const auto to_integer = ParseIntegerId(to);
    if (from_integer && to_integer) return AddEdge(*from_integer, *to_integer);
  }
  AddByNumber(from, to);
}

void EdgeCollector::AddByNumber(const VertexId& from, const VertexId& to) {
  if (declared_) return Append({FindDeclared(from), FindDeclared(to)});
  StartInterning();
  Enqueue(CheckedId(from));
  Enqueue(CheckedId(to));
  ++edge_count_;
  if (queue_.size() == IdInterner::kBatch) NumberQueue();
}

void EdgeCollector::Enqueue(const VertexId& id) {
  const auto* text = std::get_if<std::string_view>(&id);
  if (text == nullptr) return queue_.push_back(id);
  queued_text_.reserve(IdInterner::kBatch * kMaxIdBytes);
  const char* copy = &*queued_text_.insert(queued_text_.end(), text->begin(), text->end());
  queue_.emplace_back(std::string_view(copy, text->size()));
}

void EdgeCollector::NumberQueue() {
  std::array<uint32_t, IdInterner::kBatch> numbers{};
  interner_->NumberAll(queue_, numbers.data());
  for (size_t i = 0; i < queue_.size(); i += 2) {
    graph_.chunks.Append({numbers[i], numbers[i + 1]});
  }
  queue_.clear();
  queued_text_.clear();
}

// IdMap::Find() would do, but for a cache miss at every step of its search.
void EdgeCollector::IndexList() {
  const IdMap& ids = graph_.ids;
  const Array<int64_t>& integers = ids.arrays().integers;
  if (!integers.empty() && std::ranges::min(integers) >= 0 &&
      FitsTable(std::ranges::max(integers), ids.size())) {
    list_table_.assign(std::ranges::max(integers) + 1, UINT32_MAX);
    for (uint32_t i = 0; i < ids.size(); ++i) list_table_[integers[i]] = i;
  } else {
    StartInterning();
    for (uint32_t i = 0; i < ids.size(); ++i) interner_->Number(ids.IdAt(Position{i}));
  }
}

uint32_t EdgeCollector::FindDeclared(const VertexId& id) {
  const auto* integer = std::get_if<int64_t>(&id);
  if (interner_ != nullptr) {
    if (const uint32_t number = interner_->Number(id); number < graph_.ids.size()) return number;
  } else if (integer != nullptr && static_cast<uint64_t>(*integer) < list_table_.size()) {
    if (list_table_[*integer] != UINT32_MAX) return list_table_[*integer];
  } else if (const auto position = graph_.ids.Find(id)) {
    return static_cast<uint32_t>(*position);
  }
  if (listed_) {
    Fail(ErrorCode::kInvalidArgument,
         "the id {} is not in the vertex list; add it there, or remove its edges", QuoteId(id));
  }
  Fail(ErrorCode::kInvalidArgument,
       "the id {} is out of range: {} vertices are declared, with ids from {}; correct the id or "
       "the vertex count",
       QuoteId(id), graph_.ids.size(), first_id_);
}

void EdgeCollector::StartInterning() {
  if (interner_ != nullptr) return;
  interner_ = std::make_unique<IdInterner>();
  raw_edge_count_ = edge_count_;
  raw_limit_ = 0;
}

EdgeList EdgeCollector::Finish(Checkpoint checkpoint) && {
  if (declared_) return std::move(graph_);
  if (interner_ == nullptr && FitsTable(largest_raw_, edge_count_)) {
    MapThroughTable(checkpoint);
  } else {
    MapThroughInterner(checkpoint);
  }
  return std::move(graph_);
}

void EdgeCollector::MapThroughTable(Checkpoint checkpoint) {
  Array<IdGroup> groups(largest_raw_ / 32 + 1);
  ForEachEnd(graph_, checkpoint,
             [table = groups.data()](uint32_t id) { table[id / 32].seen |= 1U << id % 32; });
  uint32_t count = 0;
  for (IdGroup& group : groups) {
    group.first_position = count;
    count += CountBits(group.seen);
  }
  if (count == largest_raw_ + 1) {
    graph_.ids = IdMap::Range(0, count);
    return;
  }

  Array<int64_t> ids;
  ids.reserve(count);
  for (uint32_t id = 0; id <= largest_raw_; ++id) {
    if ((groups[id / 32].seen >> id % 32 & 1) != 0) ids.push_back(id);
  }
  graph_.ids = IdMap::Integers(std::move(ids));
  MapEnds(graph_, checkpoint, [table = groups.data()](uint32_t id) {
    const IdGroup group = table[id / 32];
    return group.first_position + CountBits(group.seen & ~(UINT32_MAX << id % 32));
  });
}

void EdgeCollector::MapThroughInterner(Checkpoint checkpoint) {
  StartInterning();
  NumberQueue();
  uint64_t raw_left = raw_edge_count_;
  for (size_t i = 0; raw_left > 0; ++i) {
    checkpoint();
    Array<Edge> chunk = graph_.chunks.Take(i);
    const auto raw = std::span(chunk).first(std::min<uint64_t>(raw_left, chunk.size()));
    NumberRawEdges(raw, *interner_);
    raw_left -= raw.size();
    graph_.chunks.PutBack(i, std::move(chunk));
  }
  SortedIds sorted = std::move(*interner_).Sort();
  interner_.reset();
  graph_.ids = sorted.ids;
  MapEnds(graph_, checkpoint, [&](uint32_t number) { return sorted.positions[number]; });
}

}  // namespace hopwave
