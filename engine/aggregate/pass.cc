#include "engine/aggregate/pass.h"

#include <algorithm>
#include <utility>

namespace hopwave {
namespace {

// A process that follows has the caller's arrays for one job only.
template <typename T>
std::span<const T> Lasting(const Rank& rank, std::span<const T> given, Array<T>& copy) {
  if (!rank.follows()) return given;
  copy.assign(given.begin(), given.end());
  return copy;
}

// The same for one that only kernels read. A GPU has its own copy.
template <typename T>
Mirror<const T> ForKernels(const Rank& rank, std::span<const T> given, Array<T>& copy) {
  return {*rank.device, rank.device->shares_host_memory() ? Lasting(rank, given, copy) : given};
}

}  // namespace

OwnEdges::OwnEdges(Rank& rank, const PassEdges& all, uint32_t rows)
    : host_offsets(Lasting(rank, all.offsets.subspan(size_t{rank.index} * rows, size_t{rows} + 1),
                           kept_offsets)) {
  Device& device = *rank.device;
  offsets = {device, host_offsets};
  gcn = ForKernels(rank, all.gcn, kept_gcn);
  Upload(offsets, gcn);
  device.Wait();
}

OwnEdges::OwnEdges(Rank& rank, const PassSpec& spec)
    : host_offsets(Lasting(
          rank,
          spec.edges.offsets.subspan(size_t{rank.index} * spec.to.stride, size_t{spec.to.rows} + 1),
          kept_offsets)) {
  Device& device = *rank.device;
  const auto own = [&](auto all) {
    return all.empty()
               ? all
               : all.subspan(host_offsets.front(), host_offsets.back() - host_offsets.front());
  };
  if (rank.gathers_rows()) {
    std::vector<uint64_t> starts;
    for (size_t peer = 0; peer <= rank.count; ++peer) {
      starts.push_back(spec.edges.offsets[peer * spec.to.stride]);
    }
    halo = std::make_shared<Halo>(rank, spec.from, spec.edges.sources, starts, kept_sources);
  }
  offsets = {device, host_offsets};
  sources = halo ? Mirror<const uint32_t>(device, kept_sources)
                 : ForKernels(rank, own(spec.edges.sources), kept_sources);
  weights = ForKernels(rank, own(spec.edges.weights), kept_weights);
  Upload(offsets, sources, weights);
  device.Wait();
}

Pass::Pass(Rank& rank, const Tuning& tuning, const PassSpec& spec, Memory memory,
           std::shared_ptr<const OwnEdges> edges, const InEdges& in)
    : rank_(rank),
      neighbors_(rank.device->kernels<NeighborKernels>()),
      tensors_(rank.device->kernels<TensorKernels>()),
      spec_(spec),
      memory_(memory),
      edges_(std::move(edges)),
      in_(in) {
  const uint64_t* const offsets = edges_->host_offsets.data();
  const uint64_t run_edges =
      std::min(tuning.edges_per_job,
               tuning.RowsPerJob(spec.slice_width, !rank.device->shares_host_memory()));
  uint64_t most_edges = 0;
  for (size_t begin = 0, end = 0; begin < spec.to.rows; begin = end) {
    end = std::upper_bound(offsets + begin + 2, offsets + spec.to.rows + 1,
                           offsets[begin] + run_edges) -
          offsets - 1;
    runs_.push_back({begin, end});
    most_edges = std::max(most_edges, offsets[end] - offsets[begin]);
  }

  Device& device = *rank.device;
  const Halo* const halo = edges_->halo.get();
  if (spec.whole_graph && (lists_edges() || halo != nullptr)) sources_ = {device, most_edges};
  if (spec.whole_graph && lists_edges() && (spec.scaling != Scaling::kPlain || in.weighted)) {
    weights_ = {device, most_edges};
  }
  pieces_ = {device, Segments{.end = most_edges}.slots() * spec.slice_width *
                         StateBytes(spec.to.dtype, /*arg=*/false)};
  if (halo == nullptr) return;
  const uint64_t slice_bytes = spec.slice_width * BytesOf(spec.to.dtype);
  sent_ = {device, halo->sent_rows() * slice_bytes};
  gathered_ = {device, halo->gathered_rows() * slice_bytes};
}

void Pass::Start(uint32_t first_column) {
  columns_ = {first_column, std::min(first_column + spec_.slice_width, spec_.to.width)};
  next_run_ = 0;
  if (edges_->halo == nullptr) return;
  const size_t element = BytesOf(spec_.from.dtype);
  edges_->halo->Gather(rank_, memory_.from + columns_.begin * element, spec_.from.row_bytes(),
                       columns_.size() * element, sent_.data(), gathered_.data());
}

// Queues whatever the run's edges need before they can be reduced.
Segments Pass::SegmentsOf(IndexRange run) {
  const std::span<const uint64_t> offsets = edges_->host_offsets;
  Segments segments{.offsets = edges_->offsets.data() + run.begin,
                    .rows = static_cast<uint32_t>(run.size()),
                    .begin = offsets[run.begin],
                    .end = offsets[run.end]};
  const auto point_at = [&](const uint32_t* sources, const double* weights, uint64_t first) {
    segments.items = sources + first;
    segments.weights = weights != nullptr ? weights + first : nullptr;
  };
  const uint64_t first = segments.begin - offsets.front();
  if (!spec_.whole_graph) {
    point_at(edges_->sources.data(), edges_->weights.data(), first);
    return segments;
  }

  if (!lists_edges()) {
    point_at(in_.edges.neighbors, in_.weighted ? in_.edges.weights : nullptr, first);
  } else {
    neighbors_.ListInEdges(in_, run.begin, edges_->gcn.data(),
                           {segments.offsets, segments.rows, sources_.data(), weights_.data()});
    point_at(sources_.data(), weights_.data(), 0);
  }
  if (edges_->halo != nullptr) {
    neighbors_.Renumber(edges_->halo->numbering(), segments.items, segments.end - segments.begin,
                        sources_.data());
    segments.items = sources_.data();
  }
  return segments;
}

void Pass::PointAtValues(Reduction& reduction) const {
  if (edges_->halo != nullptr) {
    reduction.items = static_cast<uint32_t>(edges_->halo->gathered_rows());
    reduction.values = {gathered_.data(), columns_.size()};
    return;
  }
  reduction.items = (rank_.count - 1) * spec_.from.stride + spec_.from.rows;
  reduction.values = {memory_.from, spec_.from.width};
  reduction.value_parts = rank_.count > 1 ? spec_.from_parts.data() : nullptr;
  reduction.part_rows = spec_.from.stride;
}

bool Pass::Resume() {
  if (next_run_ < runs_.size()) {
    const IndexRange run = runs_[next_run_++];
    const size_t first_byte = columns_.begin * BytesOf(spec_.to.dtype);
    Reduction reduction{
        .dtype = spec_.to.dtype,
        .reduce = spec_.reduce,
        .prior = Prior::kNone,
        .width = static_cast<uint32_t>(columns_.size()),
        .segments = SegmentsOf(run),
        .pieces = pieces_.data(),
        .out_step = spec_.to.width,
        .whole_rows = spec_.to.rows,
        .whole_entries = edges_->host_offsets.back() - edges_->host_offsets.front()};
    PointAtValues(reduction);
    if (spec_.host != nullptr) {
      reduction.out = spec_.host + first_byte;
      reduction.out_rows = &spec_.host_rows[size_t{rank_.index} * spec_.to.stride + run.begin];
    } else {
      reduction.out = memory_.to + run.begin * spec_.to.row_bytes() + first_byte;
    }
    tensors_.ReduceRows(reduction);
  }
  rank_.communicator->Wait();
  return next_run_ == runs_.size();
}

}  // namespace hopwave
