#include "engine/hop.h"

#include <algorithm>
#include <utility>

namespace hopwave {

DeviceEdges::DeviceEdges(Device& device, const HopEdges& edges)
    : offsets(device, edges.offsets),
      sources(device, edges.sources),
      weights(device, edges.weights),
      gcn(device, edges.gcn) {
  Upload(offsets, sources, weights, gcn);
  device.Wait();
}

Hop::Hop(Rank& rank, const Tuning& tuning, const HopSpec& spec, Memory memory,
         std::shared_ptr<const DeviceEdges> edges, const InEdges& in)
    : rank_(rank), spec_(spec), memory_(memory), edges_(std::move(edges)), in_(in) {
  Prepare(tuning);
}

std::span<const uint64_t> Hop::OffsetsOf(uint32_t owner) const {
  return spec_.edges.offsets.subspan(size_t{owner} * spec_.to.stride, size_t{spec_.to.rows} + 1);
}

// At least 1, since no collective may be empty.
uint64_t Hop::MostEdges(IndexRange batch) const {
  uint64_t most = 1;
  for (uint32_t owner = 0; owner < rank_.count; ++owner) {
    most = std::max(most, OffsetsOf(owner)[batch.end] - OffsetsOf(owner)[batch.begin]);
  }
  return most;
}

// Otherwise the kernels read the edges where they lie.
bool Hop::lists_own_edges() const {
  return spec_.whole_graph && (rank_.count > 1 || spec_.scaling != Scaling::kPlain);
}

// The same on every rank, even one that has no edge.
bool Hop::has_weights() const { return spec_.weighted || spec_.scaling != Scaling::kPlain; }

void Hop::Prepare(const Tuning& tuning) {
  const uint64_t state_bytes = spec_.to.width * StateBytes(spec_.to.dtype, false);
  const uint64_t exchanged_each = rank_.count > 1 ? rank_.count * state_bytes : 0;
  const uint64_t row_limit = CeilDiv(tuning.batch_bytes, std::max<uint64_t>(exchanged_each, 1));
  uint64_t most_rows = 0;
  uint64_t most_edges = 0;
  for (size_t begin = 0, end = 0; begin < spec_.to.rows; begin = end) {
    end = std::min<size_t>(begin + row_limit, spec_.to.rows);
    for (uint32_t owner = 0; owner < rank_.count; ++owner) {
      const uint64_t* const offsets = OffsetsOf(owner).data();
      end = std::upper_bound(offsets + begin + 2, offsets + end + 1,
                             offsets[begin] + tuning.batch_edges) -
            offsets - 1;
    }
    batches_.push_back({begin, end});
    most_rows = std::max(most_rows, end - begin);
    most_edges = std::max(most_edges, MostEdges({begin, end}));
  }

  Device& device = *rank_.device;
  if (lists_own_edges()) {
    sources_ = DeviceArray<Vertex>(device, rank_.count * most_edges);
    weights_ = DeviceArray<double>(device, has_weights() ? sources_.size() : 0);
  }
  pieces_ = DeviceArray<std::byte>(device, Segments{.end = most_edges}.slots() * state_bytes);
  sent_ = DeviceArray<std::byte>(device, most_rows * exchanged_each);
  received_ = DeviceArray<std::byte>(device, sent_.size());
}

void Hop::ShareEdges(IndexRange batch) {
  Device& device = *rank_.device;
  const uint64_t room = MostEdges(batch);
  const Segments own = SegmentsOf(rank_.index, batch);
  const EdgeLists lists{own.offsets, own.rows, sources_.data() + rank_.index * room,
                        has_weights() ? weights_.data() + rank_.index * room : nullptr};
  const uint64_t first = own.begin - OffsetsOf(rank_.index).front();
  const uint64_t count = own.end - own.begin;
  if (spec_.scaling != Scaling::kPlain) {
    device.neighbor_kernels().ListGcnEdges(in_, batch.begin, edges_->gcn.data(), lists);
  } else if (count > 0) {
    device.Copy(lists.sources, in_.sources + first, count * sizeof(Vertex));
    if (has_weights()) device.Copy(lists.weights, in_.weights + first, count * sizeof(double));
  }

  if (rank_.count == 1) return;
  const Parts sources{sources_.data(), room * sizeof(Vertex)};
  const Parts weights{weights_.data(), room * sizeof(double)};
  has_weights() ? rank_.communicator->AllGather({sources, weights})
                : rank_.communicator->AllGather({sources});
}

Segments Hop::SegmentsOf(uint32_t owner, IndexRange batch) const {
  Segments segments{
      .offsets = edges_->offsets.data() + size_t{owner} * spec_.to.stride + batch.begin,
      .rows = static_cast<uint32_t>(batch.size()),
      .begin = OffsetsOf(owner)[batch.begin],
      .end = OffsetsOf(owner)[batch.end]};
  const auto point_at = [&](const uint32_t* sources, const double* weights, uint64_t first) {
    segments.items = sources + first;
    segments.weights = weights != nullptr ? weights + first : nullptr;
  };
  if (lists_own_edges()) {
    point_at(sources_.data(), weights_.data(), owner * MostEdges(batch));
  } else if (spec_.whole_graph) {
    point_at(in_.sources, in_.weights, segments.begin);
  } else {
    point_at(edges_->sources.data(), edges_->weights.data(), segments.begin);
  }
  return segments;
}

bool Hop::Resume() {
  if (batches_.empty()) return true;
  const IndexRange batch = batches_[next_batch_++];
  if (lists_own_edges()) ShareEdges(batch);

  TensorKernels& kernels = rank_.device->tensor_kernels();
  Reduction own{.dtype = spec_.to.dtype,
                .reduce = spec_.reduce,
                .prior = Prior::kNone,
                .width = spec_.to.width,
                .segments = SegmentsOf(rank_.index, batch),
                .first_item = rank_.index * spec_.from.stride,
                .items = spec_.from.rows,
                .values = {.data = memory_.from, .step = spec_.from.width},
                .pieces = pieces_.data()};
  if (spec_.host != nullptr) {
    own.out = spec_.host;
    own.out_rows = &spec_.host_rows[size_t{rank_.index} * spec_.to.stride + batch.begin];
  } else {
    own.out = memory_.to + batch.begin * spec_.to.row_bytes();
  }
  if (rank_.count > 1) {
    const Parts partials{sent_.data(), batch.size() * own.width * StateBytes(own.dtype, false)};
    for (uint32_t owner = 0; owner < rank_.count; ++owner) {
      Reduction partial = own;
      partial.segments = SegmentsOf(owner, batch);
      partial.to_states = partials.of(owner);
      kernels.ReduceRows(partial);
    }
    rank_.communicator->AllToAll(partials, received_.data());
    own.from_states = received_.data();
    own.parts = rank_.count;
  }
  kernels.ReduceRows(own);
  rank_.communicator->Wait();
  return next_batch_ == batches_.size();
}

}  // namespace hopwave
