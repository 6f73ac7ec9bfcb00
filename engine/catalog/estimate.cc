#include "engine/catalog/estimate.h"

#include <algorithm>

#include "base/fail.h"
#include "engine/resident/features.h"
#include "engine/resident/topology.h"
#include "engine/traversal/filter.h"
#include "engine/traversal/plan.h"
#include "sharding/row_heads.h"

namespace hopwave {
namespace {

// Past any memory, and low enough that no sum of bytes overflows.
constexpr uint64_t kMaxEdges = uint64_t{1} << 52;
constexpr uint64_t kMaxFeatureBytes = uint64_t{1} << 28;

// The parts of a graph's memory, on a device and in the process that leads. The tests hold them
// against real loads.
class Footprint {
 public:
  Footprint(const Scheduler& scheduler, const GraphSize& size)
      : size_(size),
        ownership_(CapacityFor(size.vertices), scheduler.devices().size()),
        on_host_(scheduler.shares_host_memory()),
        host_searches_(scheduler.tuning().small_query_edges > 0),
        threads_(scheduler.devices().back().threads),
        processes_(scheduler.processes()),
        run_room_(scheduler.reads_peers() ? PlanRunRoom(scheduler.tuning(), ownership_) : 0),
        sides_(size.undirected ? 1 : 2) {}

  // One rank's edges and offsets.
  uint64_t csr() const {
    const uint64_t each = 2 * arc_bytes() + weight_bytes() * 2 / sides_;
    return CeilDiv(size_.edges * each, ownership_.ranks()) + sides_ * rows() * sizeof(uint64_t);
  }

  uint64_t heads() const {
    const uint64_t arcs = 2 * size_.edges / sides_ / ownership_.ranks();
    return sides_ * RowHeads::BytesFor(arcs, rows(), type_bytes() + cell_bytes(), on_host_);
  }

  // Rank 0's, which is the most.
  uint64_t device_resident() const { return each_rank() + for_runs(); }

  uint64_t host_resident() const {
    return ids() + 4 * size_.vertices + labels() + for_host_searches() +
           (on_host_ ? own_ranks() * each_rank() + for_runs() : 0);
  }

  // Beside the edges as they were read: the rows, how far each is filled and where it ends once
  // sorted, the degrees and the places.
  uint64_t to_shard() const {
    const uint64_t ways =
        size_.undirected && (size_.weighted || size_.edge_columns > 0) ? 2 * size_.edges : 0;
    const uint64_t builder = csr() + ways / ownership_.ranks() + (8 * sides_ + 8) * rows();
    return own_ranks() * builder + (8 * sides_ + 4) * size_.vertices;
  }

  uint64_t host_peak() const {
    // A hash table as it doubles, and then the sort.
    const uint64_t to_number = size_.id_bytes > 0 ? (88 + size_.id_bytes) * size_.vertices : 0;
    const uint64_t to_sort = std::min(2 * size_.edges, own_ranks() * sides_ << 20) *
                             (size_.weighted || arc_bytes() > sizeof(Vertex) ? 24 : 4);
    return std::max(ids() + std::max(edges_as_read(), to_sort) + std::max(to_number, to_shard()),
                    host_resident() +
                        std::min(size_.vertices * size_.feature_bytes, 2 * Features::kPieceBytes));
  }

  // In each other process, if there are any.
  uint64_t follower_peak() const { return processes_ > 1 ? edges_as_read() + to_shard() : 0; }

 private:
  uint64_t edges_as_read() const {
    const uint64_t entries =
        size_.edges / processes_ + std::min<uint64_t>(size_.edges, kEntriesPerChunk);
    return entries * (sizeof(Edge) + type_bytes() + weight_bytes() + cell_bytes());
  }
  uint64_t own_ranks() const { return ownership_.ranks() / processes_; }
  uint64_t rows() const { return ownership_.rows(); }
  uint64_t type_bytes() const { return size_.typed ? sizeof(EdgeType) : 0; }
  uint64_t weight_bytes() const { return size_.weighted ? sizeof(double) : 0; }
  uint64_t cell_bytes() const { return size_.edge_columns * sizeof(Cell); }
  uint64_t arc_bytes() const { return sizeof(Vertex) + type_bytes() + cell_bytes(); }
  uint64_t ids() const { return (8 + size_.id_bytes) * size_.vertices; }
  uint64_t labels() const { return sizeof(Label) * ownership_.padded_vertices(); }
  uint64_t for_host_searches() const {
    const uint64_t vertices = ownership_.padded_vertices();
    const uint64_t degrees = (size_.undirected ? 1 : 3) * vertices;
    const uint64_t copy = 2 * size_.edges * arc_bytes() + 8 * sides_ * vertices;
    return host_searches_ ? degrees + (on_host_ ? 0 : copy) : 0;
  }
  uint64_t features() const {
    return CeilDiv(ownership_.vertices(), ownership_.ranks()) * size_.feature_bytes;
  }

  uint64_t each_rank() const { return csr() + heads() + labels() + search() + features(); }

  uint64_t queue_entry() const { return on_host_ ? 8 : 20; }
  uint64_t for_runs() const {
    const bool logs_on_device = on_host_ && (ownership_.ranks() == 1 || run_room_ > 0);
    return run_room_ * queue_entry() +
           (logs_on_device ? PlanRuns({}, ownership_).most_logged * sizeof(uint32_t) : 0);
  }

  uint64_t search() const {
    const uint64_t bitset = ownership_.words() * sizeof(Word);
    const uint64_t own = DeviceFilter::kBytes + queue_entry() * rows() +
                         (on_host_ ? (std::min(threads_, 32U) - 1) * bitset : 0);
    if (ownership_.ranks() == 1) return own + 3 * bitset;
    const MergeChoice merge = PlanMerges({}, ownership_);
    const uint64_t lanes = merge.lanes ? Lanes::For(ownership_.ranks()).width : 1;
    return own + (3 + lanes) * bitset +
           2 * sizeof(Word) * ownership_.ranks() * (merge.packet_capacity + 1);
  }

  GraphSize size_;
  Ownership ownership_;
  bool on_host_;
  bool host_searches_;
  uint32_t threads_;
  uint64_t processes_;
  uint64_t run_room_;
  uint64_t sides_;
};

struct RequireRoom {  // It keeps none.
  uint64_t device_bytes;
  uint64_t host_bytes = 0;

  void Run(RankWorker& worker) const {
    worker.device().Require(device_bytes);
    if (host_bytes > 0) HostBudget().Require(host_bytes);
  }
  void List(Routes& /*routes*/) {}
};

// `of_ranks` is asked of each rank whose device is not part of this process's memory.
void Require(Scheduler& scheduler, const GraphSize& size, uint64_t host_bytes,
             RequireRoom of_ranks) {
  try {
    HostBudget().Require(host_bytes);
    if (!scheduler.shares_host_memory() || scheduler.processes() > 1) {
      scheduler.Run(of_ranks);
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    Fail(error.code(), "a graph of {} vertices and {} edges does not fit: {}", size.vertices,
         size.edges, error.what());
  }
}

}  // namespace

Estimate EstimateLoad(Scheduler& scheduler, const GraphSize& size) {
  const auto check = [](const char* what, uint64_t count, uint64_t most) {
    if (count <= most) return;
    Fail(ErrorCode::kInvalidArgument, "{} {} is past the limit of {}; correct the count", count,
         what, most);
  };
  check("vertices", size.vertices, kMaxVertices);
  check("edges", size.edges, kMaxEdges);
  check("columns", size.edge_columns, kMaxColumns);
  check("bytes an id", size.id_bytes, kMaxIdBytes);
  check("bytes of features a vertex", size.feature_bytes, kMaxFeatureBytes);

  const Footprint footprint(scheduler, size);
  Estimate estimate{footprint.host_peak(), footprint.host_resident(), footprint.device_resident(),
                    HostBudget().available()};
  const std::optional refusal = Caught(ErrorCode::kResourceExhausted, [&] {
    Require(scheduler, size, estimate.peak_bytes,
            {estimate.device_bytes, footprint.follower_peak()});
  });
  if (refusal) estimate.refusal = refusal->what();
  estimate.fits = !refusal;
  return estimate;
}

void RequireRoomToShard(Scheduler& scheduler, const EdgeList& edges, const LoadOptions& options) {
  const GraphSize size{.vertices = edges.ids.size(),
                       .edges = edges.chunks.entries(),
                       .undirected = edges.undirected || options.undirected,
                       .weighted = !edges.weights.empty(),
                       .typed = !edges.types.empty(),
                       .edge_columns = edges.edge_columns.size()};
  // A device gets only the edges that are kept, and it is not known yet how many are repeats.
  GraphSize kept = size;
  if (size.undirected || options.deduplicate) kept.edges = 0;
  const Footprint on_device(scheduler, kept);
  Require(scheduler, size, Footprint(scheduler, size).to_shard(),
          {on_device.csr() + on_device.heads()});
}

}  // namespace hopwave
