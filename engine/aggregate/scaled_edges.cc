#include "engine/aggregate/scaled_edges.h"

namespace hopwave {
namespace {

// The graph's own, but where a filter or a guest changes a vertex's degree.
class GcnTerms {
 public:
  GcnTerms(const Neighborhood& around, Scaling scaling, Checkpoint checkpoint) {
    const Guests& guests = around.guests();
    const bool filters = around.rules().filters();
    if (!filters) stored_ = InEdgesOf(guests.graph(), scaling).gcn;
    if (!filters && guests.empty()) return;
    Array<Vertex> changed;
    for (const std::span<const Vertex> some :
         {around.nodes(), std::span<const Vertex>(around.edges().sources)}) {
      std::ranges::copy_if(some, std::back_inserter(changed),
                           [&](Vertex one) { return filters || guests.Touches(one); });
    }
    SortDistinct(changed);
    const DrawRules rules{.filter = around.rules().filter,
                          .avoid = around.rules().avoid,
                          .lists_weights = scaling == Scaling::kGcn};
    Neighborhood whole(guests, rules, changed, checkpoint);
    whole.ListEdges({}, {});
    InEdges in{.weighted = rules.lists_weights};
    in.edges.neighbors = whole.edges().sources.data();
    in.edges.weights = whole.edges().weights.data();
    for (size_t i = 0; i < changed.size(); ++i) {
      in.edges.offsets = &whole.edges().offsets[i];
      in.base = changed[i];
      changed_[changed[i]] =
          GcnTermOf(MeasureRow(in, 0), guests.graph(), [&] { return guests.IdOf(changed[i]); });
    }
  }

  GcnTerm operator[](Vertex vertex) const {
    const auto found = changed_.empty() ? changed_.end() : changed_.find(vertex);
    return found != changed_.end() ? found->second : stored_[vertex];
  }

 private:
  std::span<const GcnTerm> stored_;
  absl::flat_hash_map<Vertex, GcnTerm> changed_;
};

}  // namespace

// As ForEachGcnEdge() lists them.
ScaledEdges::ScaledEdges(const Neighborhood& around, Scaling scaling, bool weighted,
                         Checkpoint checkpoint) {
  const HostEdges& listed = around.edges();
  const std::span<const uint32_t> nodes = around.source_nodes();
  if (scaling == Scaling::kPlain) {
    offsets = listed.offsets;
    sources = listed.sources;
    if (weighted) weights = listed.weights;
    source_nodes.assign(nodes.begin(), nodes.end());
    return;
  }
  const GcnTerms terms(around, scaling, checkpoint);
  for (uint32_t node = 0; node < listed.lists(); ++node) {
    const Vertex target = around.nodes()[node];
    const bool has_nodes = listed.offsets[node + 1] <= nodes.size();
    for (uint64_t entry = listed.offsets[node]; entry < listed.offsets[node + 1]; ++entry) {
      if (listed.sources[entry] == target) continue;
      sources.push_back(listed.sources[entry]);
      weights.push_back(
          GcnWeight(terms[sources.back()], weighted ? listed.weights[entry] : 1, terms[target]));
      if (has_nodes) source_nodes.push_back(nodes[entry]);
    }
    sources.push_back(target);
    weights.push_back(GcnWeight(terms[target], terms[target].loop_weight, terms[target]));
    if (has_nodes) source_nodes.push_back(node);
    offsets.push_back(sources.size());
  }
}

}  // namespace hopwave
