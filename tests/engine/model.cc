#include "tests/engine/model.h"

#include <algorithm>
#include <sstream>
#include <tuple>

#include "engine/resident/resident_rows.h"
#include "graph/edge_collector.h"
#include "graph/type_collector.h"
#include "tests/engine/tensor_reference.h"

namespace hopwave::testing {
namespace {

std::string NameAt(const Graph& graph, uint32_t position) {
  const VertexId id = graph.ids().IdAt(Position{position});
  const auto* const text = std::get_if<std::string_view>(&id);
  return text != nullptr ? std::string(*text) : std::to_string(std::get<int64_t>(id));
}

NamedEdges Sorted(NamedEdges edges) {
  std::ranges::stable_sort(edges, {}, [](const auto& e) { return std::tie(e.from, e.to, e.type); });
  return edges;
}

// Whether the other way round is listed more often, or as often and first.
bool IsMirror(const NamedEdges& edges, size_t i) {
  const NamedEdge& edge = edges[i];
  const NamedEdge mirror{edge.to, edge.from, edge.type, edge.weight};
  const auto claim = [&](const NamedEdge& way) {
    return std::pair(std::ranges::count(edges, way), edges.end() - std::ranges::find(edges, way));
  };
  return claim(mirror) > claim(edge);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const NamedEdge& edge) {
  return out << edge.from << '>' << edge.to << ':' << edge.type << ':' << edge.weight;
}

EdgeList ListOf(const NamedEdges& edges) {
  EdgeCollector ends;
  TypeCollector types;
  Chunks<double> weights;
  for (const NamedEdge& edge : edges) {
    ends.AddEdge(edge.from, edge.to);
    if (!edge.type.empty()) types.Add(edge.type);
    if (edge.weight != 0) weights.Append(edge.weight);
  }
  EdgeList list = std::move(ends).Finish();
  list.weights = std::move(weights);
  std::move(types).AttachTo(list);
  return list;
}

std::vector<uint64_t> Model::Apply(const NamedEdges& add, const NamedEdges& remove) {
  const auto names = [&](const NamedEdge& wanted, const NamedEdge& edge) {
    return ((wanted.from == edge.from && wanted.to == edge.to) ||
            (undirected && wanted.from == edge.to && wanted.to == edge.from)) &&
           (wanted.type.empty() || wanted.type == edge.type);
  };
  const auto is_there = [&](const NamedEdge& wanted) {
    return std::ranges::any_of(edges, [&](const NamedEdge& edge) { return names(wanted, edge); });
  };
  const uint64_t missing = remove.size() - std::ranges::count_if(remove, is_there);
  uint64_t removed = 0;
  for (const NamedEdge& wanted : remove) {
    removed += std::erase_if(edges, [&](const NamedEdge& edge) { return names(wanted, edge); });
  }

  const size_t old_edges = edges.size();
  const size_t old_vertices = vertices.size();
  for (size_t i = 0; i < add.size(); ++i) {
    const NamedEdge& edge = add[i];
    const bool has_repeats = !deduplicated && (!undirected || edge.weight != 0);
    if (has_repeats ? !(undirected && IsMirror(add, i)) : !is_there(edge)) edges.push_back(edge);
    for (const std::string& id : {edge.from, edge.to}) {
      if (std::ranges::count(vertices, id) == 0) vertices.push_back(id);
    }
  }
  const uint64_t added = edges.size() - old_edges;
  return {added, add.size() - added, removed, missing, vertices.size() - old_vertices};
}

NamedEdges Model::Arcs(Side side) const {
  NamedEdges arcs;
  for (const auto& [from, to, type, weight] : edges) {
    arcs.push_back({from, to, type, undirected || side == Side::kIn ? weight : 0});
    if (undirected && from != to) arcs.push_back({to, from, type, skew ? -weight : weight});
  }
  return Sorted(std::move(arcs));
}

NamedEdges ArcsIn(const Graph& graph, Side side) {
  std::vector<std::string> names(graph.ids().size());
  for (uint32_t position = 0; const Place place : graph.topology().Places()) {
    names[IndexOf(place)] = NameAt(graph, position++);
  }
  NamedEdges arcs;
  ResidentRows rows(graph.topology());
  rows.Open(graph.info().undirected ? Side::kOut : side);
  for (RowBlock block; rows.Next(block);) {
    for (uint32_t row = 0; row < block.rows(); ++row) {
      for (uint64_t i = block.offsets[row]; i < block.offsets[row + 1]; ++i) {
        NamedEdge arc{names[block.neighbors[i]], names[block.first_place + row],
                      block.types.empty() ? "" : graph.info().type_names.at(block.types[i]),
                      block.weights.empty() ? 0 : block.weights[i]};
        if (side == Side::kOut && !graph.info().undirected) std::swap(arc.from, arc.to);
        arcs.push_back(arc);
      }
    }
  }
  return Sorted(std::move(arcs));
}

NamedEdges RandomEdges(Random& random, size_t count, uint32_t vertices, const std::string& prefix,
                       bool typed, bool weighted) {
  const auto id = [&] {
    return prefix + std::to_string(random.Below(4) == 0 ? 0 : random.Below(vertices));
  };
  NamedEdges edges(count);
  for (NamedEdge& edge : edges) {
    edge = {id(), id(), typed ? "t" + std::to_string(random.Below(2 + vertices / 20)) : "",
            weighted ? 1.0 + random.Below(1000) : 0};
  }
  return edges;
}

void PutSet(Catalog& catalog, const Graph& graph, const std::string& name,
            const std::vector<std::string>& ids) {
  SetBuilder set(graph.topology());
  for (const std::string_view id : ids) set.Add(id);
  catalog.PutVertexSet(graph, name, std::move(set).Finish());
}

std::vector<std::string> MembersOf(const Graph& graph, const std::string& name) {
  const auto set = graph.vertex_sets().Find(name);
  std::vector<std::string> ids;
  for (uint32_t position = 0; const Vertex vertex : graph.topology().by_position()) {
    if (std::ranges::binary_search(set->vertices(), vertex)) ids.push_back(NameAt(graph, position));
    ++position;
  }
  ids.resize(set->vertices().size(), "(no vertex)");
  return ids;
}

std::string Summary(Engine& engine) {
  std::ostringstream out;
  for (const Stage stage : {Stage::kActive, Stage::kStaged}) {
    for (const auto& [name, graph] : engine.catalog().List(stage)) {
      out << name << (stage == Stage::kActive ? " is " : " stages ") << graph->version() << ':';
      for (const uint32_t i : graph->topology().PositionsOf(graph->topology().vertices()))
        out << ' ' << NameAt(*graph, i);
      out << "\n edges:";
      for (const NamedEdge& arc : ArcsIn(*graph, Side::kIn)) out << ' ' << arc;
      for (const auto& [key, features] : graph->features().List()) {
        const Tensor rows = features->Read(graph->topology().vertices());
        out << "\n " << key << ' ' << NameOf(rows.dtype) << Describe(rows.shape) << ':';
        for (const double number : NumbersOf(rows.view())) out << ' ' << number;
        if (features->missing_count() > 0)
          out << " with " << features->missing_count() << " missing";
      }
      for (const auto& [key, set] : graph->vertex_sets().List()) {
        out << "\n set " << key << ':';
        for (const std::string& id : MembersOf(*graph, key)) out << ' ' << id;
        if (set->absent().size() > 0) out << " and " << set->absent().size() << " absent";
      }
      out << '\n';
    }
  }
  return out.str();
}

}  // namespace hopwave::testing
