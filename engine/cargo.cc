#include "engine/cargo.h"

#include <absl/functional/function_ref.h>

#include <type_traits>
#include <utility>

#include "base/fail.h"

namespace hopwave {
namespace {

using Route = Cargo::Route;

// Shows each span of a job to `move`, and points it to where that says.
class SpanWalk {
 public:
  using Move = absl::FunctionRef<std::byte*(const Cargo&)>;

  SpanWalk(uint32_t ranks, Move move) : ranks_(ranks), move_(move) {}

  void operator()(job::BeginShard& job) { ToAll(job.spec.out_degrees, job.spec.in_degrees); }
  void operator()(job::AddEdges& job) { ToAll(job.edges, job.weights, job.types); }
  void operator()(job::BeginSide& job) { ToAll(job.spec.degrees); }
  void operator()(job::AppendRows& job) {
    ToAll(job.block.offsets, job.block.neighbors, job.block.types, job.block.weights);
  }
  void operator()(job::FinishShard& job) {
    ToAll(job.labels);
    ByRank(job.shards);
  }
  void operator()(job::FetchDegrees& job) { FromAll(job.degrees); }
  void operator()(job::FetchRows& job) {
    ToAll(job.block.offsets);
    FromAll(job.block.neighbors, job.block.types, job.block.weights);
  }
  void operator()(job::AddParcel& job) { Carry(job.bytes, Route::kToOwners, 1, job.holder); }
  void operator()(job::FetchParcel& job) { Carry(job.bytes, Route::kFromOwners, 1, job.holder); }

  void operator()(job::AddBatch& job) { ToAll(job.spec.rules.types, job.spec.rules.avoid); }
  void operator()(job::RunBatch& job) { ToAll(job.start); }
  void operator()(job::RunSearch& job) {
    if (job.start) ToAll(job.start->sources, job.start->rules.types, job.start->rules.avoid);
    FromAll(job.columns.vertices, job.columns.distances, job.columns.parents);
  }
  void operator()(job::RunPair& job) {
    if (!job.start) return;
    ToAll(job.start->sources, job.start->targets, job.start->rules.types, job.start->rules.avoid);
  }
  void operator()(job::ExportBatch& job) { FromAll(job.vertices); }
  void operator()(job::Expand& job) {
    ToAll(job.sources);
    ByRank(job.neighbors);
  }
  void operator()(job::CountEdges& job) {
    ToAll(job.vertices);
    FromAll(job.degrees);
  }
  void operator()(job::ListSubgraph& job) {
    SubgraphTask& task = job.task;
    ToAll(task.types, task.vertices, task.offsets);
    Table(task.subgraph.reached);
    Table(task.subgraph.scanned);
    FromAll(task.edges);
    ByRank(task.written);
  }

  void operator()(job::Scatter& job) {
    ScatterTask& task = job.task;
    ToAll(task.keys);
    for (RowOperand* operand : {&task.operands.values, &task.operands.weights}) {
      ToAll(operand->bytes, operand->columns, operand->rows);
    }
    Carry(task.out, task.prior == Prior::kNone ? Route::kFromOwners : Route::kToOwnersAndBack,
          task.rows);
    Carry(task.args, Route::kFromOwners, task.rows);
    Times(job.times);
  }
  void operator()(job::Gather& job) {
    ToAll(job.task.input, job.task.keys);
    Carry(job.task.out, Route::kFromOwners, job.task.keys.size());
    Times(job.times);
  }
  void operator()(job::WriteRows& job) { ToAll(job.rows, job.bytes); }
  void operator()(job::ReadRows& job) {
    ToAll(job.rows);
    FromAll(job.bytes);
  }
  void operator()(job::MeasureInEdges& job) { ByRank(job.degrees); }
  void operator()(job::SampleInEdges& job) {
    ToAll(job.task.targets, job.task.offsets);
    FromAll(job.task.sources, job.task.weights);
    Times(job.times);
  }
  void operator()(job::IndexInEdges& job) { Edges(job.edges); }
  void operator()(job::BeginHop& job) { Edges(job.spec.edges); }
  void operator()(job::RunHop& job) { Times(job.times); }

  // A new kind of job does not compile until it is here or above.
  template <typename Kind>
  void operator()(Kind& /*job*/) {
    if constexpr (kIsAnyOf<Kind, job::ShareShard, job::LinkShards, job::AddPinned, job::DropPinned,
                           job::ReachPairs>) {
      Fail(ErrorCode::kInternal, "memory cannot be shared with another process");
    } else {
      static_assert(
          kIsAnyOf<Kind, job::PrepareWarmUp, job::WarmUp, job::RequireRoom, job::SortShard,
                   job::AddSearch, job::AddMatrix, job::DropSearch, job::DropBatch, job::DropShard,
                   job::DropMatrix, job::DropHop, job::DropParcel>);
    }
  }

 private:
  template <typename Kind, typename... Kinds>
  static constexpr bool kIsAnyOf = (std::is_same_v<Kind, Kinds> || ...);

  // The first process's const spans are only ever read.
  template <typename T>
  void Carry(std::span<T>& span, Route route, uint64_t rows = 0,
             std::optional<uint32_t> holder = std::nullopt) {
    if (span.empty()) {
      span = {};
      return;
    }
    const std::span writable(const_cast<std::remove_const_t<T>*>(span.data()), span.size());
    std::byte* const moved = move_({std::as_writable_bytes(writable), route, rows, holder});
    span = {reinterpret_cast<T*>(moved), span.size()};
  }

  void ToAll(auto&... spans) { (Carry(spans, Route::kToAll), ...); }
  void FromAll(auto&... spans) { (Carry(spans, Route::kFromAll), ...); }
  void ByRank(auto& span) { Carry(span, Route::kFromOwners, ranks_); }
  void Times(KernelTimes& times) { Carry(times, Route::kToOwnersAndBack, ranks_); }
  void Edges(HopEdges& edges) { ToAll(edges.offsets, edges.sources, edges.weights, edges.gcn); }
  void Table(VertexTable& table) {
    std::span slots(table.slots, table.size());
    ToAll(slots);
    table.slots = slots.data();
  }

  uint32_t ranks_;
  Move move_;
};

size_t RoomFor(const Cargo& cargo) { return RoundUp(cargo.bytes.size(), kCacheLine); }

}  // namespace

std::span<std::byte> Cargo::PartOf(uint32_t rank, uint32_t ranks) const {
  if (holder) return bytes.first(rank == *holder ? bytes.size() : 0);
  const IndexRange own = ShareOf(rows, rank, ranks);
  const size_t row_bytes = bytes.size() / rows;
  return bytes.subspan(own.begin * row_bytes, own.size() * row_bytes);
}

std::vector<Cargo> CargoOf(const Job& job, uint32_t ranks) {
  std::vector<Cargo> all;
  const auto list = [&](const Cargo& cargo) { return all.emplace_back(cargo).bytes.data(); };
  Job copy = job;
  std::visit(SpanWalk(ranks, list), copy);
  return all;
}

size_t RoomFor(std::span<const Cargo> cargo) {
  size_t room = 0;
  for (const Cargo& one : cargo) room += RoomFor(one);
  return room;
}

void Stow(Job& job, uint32_t ranks, std::byte* room) {
  const auto place = [&](const Cargo& cargo) { return std::exchange(room, room + RoomFor(cargo)); };
  std::visit(SpanWalk(ranks, place), job);
}

}  // namespace hopwave
