#include "engine/sample/parts.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/fail.h"
#include "engine/resident/edge_columns.h"

namespace hopwave {
namespace {

constexpr size_t kMostWanted = 256;
constexpr uint32_t kMostGroups = 1024;

// Some items, sorted into groups, and otherwise as they were.
class Groups {
 public:
  // With no `group_of`, all are in group 0.
  Groups(size_t items, size_t least_groups, Array<uint16_t> group_of)
      : group_of_(std::move(group_of)) {
    const size_t greatest = group_of_.empty() ? 0 : std::ranges::max(group_of_);
    starts_.assign(std::max(least_groups, greatest + 1) + 1, 0);
    if (count() == 1) {
      group_of_.clear();
      starts_[1] = items;
      return;
    }
    within_.resize(items);
    for (size_t item = 0; item < items; ++item) within_[item] = starts_[group_of_[item] + 1]++;
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  uint32_t count() const { return starts_.size() - 1; }
  int64_t SizeOf(uint32_t group) const {
    return static_cast<int64_t>(starts_[group + 1] - starts_[group]);
  }
  uint32_t GroupOf(size_t item) const { return group_of_.empty() ? 0 : group_of_[item]; }
  uint64_t Within(size_t item) const { return within_.empty() ? item : within_[item]; }

  // One value an item, group after group. The result borrows from `values` or from `storage`.
  template <typename T>
  std::span<const T> Sorted(std::span<const T> values, Array<T>& storage) const {
    if (within_.empty() || values.empty()) return values;
    storage.resize(values.size());
    for (size_t item = 0; item < values.size(); ++item)
      storage[starts_[group_of_[item]] + within_[item]] = values[item];
    return storage;
  }
  template <typename T>
  std::span<const T> Part(std::span<const T> sorted, uint32_t group) const {
    return sorted.subspan(starts_[group], SizeOf(group));
  }

  // Adds to counts[group * steps + step] the items from ends[step - 1] up to ends[step].
  void Count(std::span<const uint64_t> ends, int64_t* counts) const {
    std::fill_n(counts, count() * ends.size(), 0);
    for (size_t step = 0, item = 0; step < ends.size(); item = ends[step++]) {
      if (group_of_.empty()) counts[step] = static_cast<int64_t>(ends[step] - item);
      for (; !group_of_.empty() && item < ends[step]; ++item)
        ++counts[group_of_[item] * ends.size() + step];
    }
  }

 private:
  Array<uint16_t> group_of_;
  Array<uint32_t> within_;
  Array<uint64_t> starts_;
};

uint32_t GroupsAmong(std::span<const PartsQuery::Wanted> wanted) {
  return wanted.empty() ? 1 : std::ranges::max(wanted, {}, &PartsQuery::Wanted::group).group + 1;
}

// First it notes each part, with how to write it. Then it has the block made, and writes them.
class PartWriter {
 public:
  PartWriter(const Neighborhood& around, size_t hops, const PartsQuery& query,
             Checkpoint checkpoint)
      : around_(around),
        guests_(around.guests()),
        graph_(guests_.graph()),
        hops_(hops),
        query_(query),
        checkpoint_(checkpoint),
        nodes_(around.nodes().size(), GroupsAmong(query.features), GroupNodes()),
        edges_(around.edges().sources.size(),
               query.group_shift ? graph_.traits().type_names.size() : 1, GroupEdges()) {}

  SampleParts Write() && {
    const std::span vertices = nodes_.Sorted(around_.nodes(), sorted_vertices_);
    const std::span arcs = edges_.Sorted<ArcName>(
        query_.columns.empty() ? std::span<const ArcName>() : around_.edges().arcs, sorted_arcs_);
    if (query_.group_shift) {
      AddStructure();
    } else if (graph_.traits().typed()) {
      Add<int32_t>({PartKind::kTypes, "", 0, DType::kInt32, {edges_.SizeOf(0)}}, [&](int32_t* out) {
        std::ranges::transform(around_.edges().arcs, out, &ArcName::type);
      });
    }
    if (around_.rules().disjoint) AddByNode(PartKind::kBatch, around_.batches());
    for (const auto& [name, group] : query_.features)
      AddRows(name, group, nodes_.Part(vertices, group));
    for (const auto& [name, type] : query_.columns) AddColumn(name, type, edges_.Part(arcs, type));
    if (result_.parts.empty()) return std::move(result_);

    std::byte* const block =
        result_.block
            .emplace(DType::kInt64, Shape{static_cast<int64_t>(bytes_ / sizeof(int64_t))},
                     query_.room)
            .bytes.data();
    for (size_t i = 0; i < writers_.size(); ++i) {
      const SamplePart& part = result_.parts[i];
      const uint64_t size = ElementsOf(part.shape) * BytesOf(part.dtype);
      std::fill(block + part.offset + size, block + RoundUp(part.offset + size, kCacheLine),
                std::byte{});
      writers_[i](block + part.offset);
    }
    return std::move(result_);
  }

 private:
  Array<uint16_t> GroupNodes() {
    if (!query_.group_shift) return {};
    ids_.resize(around_.nodes().size());
    const Topology& topology = graph_.topology();
    const bool labelled = guests_.empty() && graph_.ids().labels_are_ids();
    std::ranges::transform(around_.nodes(), ids_.begin(), [&](Vertex one) -> int64_t {
      return labelled ? topology.LabelOf(one) : std::get<int64_t>(guests_.IdOf(one));
    });
    Array<uint16_t> groups(ids_.size());
    for (size_t node = 0; node < ids_.size(); ++node) {
      const uint64_t group = static_cast<uint64_t>(ids_[node]) >> *query_.group_shift;
      if (group >= kMostGroups) {
        Fail(ErrorCode::kInvalidArgument, "vertex {} is in group {}, and the last is {}",
             ids_[node], group, kMostGroups - 1);
      }
      groups[node] = static_cast<uint16_t>(group);
      ids_[node] ^= static_cast<int64_t>(group << *query_.group_shift);
    }
    return groups;
  }

  Array<uint16_t> GroupEdges() const {
    if (!query_.group_shift || !graph_.traits().typed()) return {};
    CheckNeighborhoodSize(around_.edges().arcs.size(), "edges");
    Array<uint16_t> types(around_.edges().arcs.size());
    std::ranges::transform(around_.edges().arcs, types.begin(), &ArcName::type);
    return types;
  }

  template <typename T>
  void Add(SamplePart part, const auto& write) {
    part.offset = bytes_;
    bytes_ = RoundUp(bytes_ + ElementsOf(part.shape) * BytesOf(part.dtype), kCacheLine);
    result_.parts.push_back(std::move(part));
    writers_.emplace_back([write](std::byte* out) { write(reinterpret_cast<T*>(out)); });
  }

  // Adds a part for each group. The last one's writer fills them all, by write(starts).
  void AddEach(PartKind kind, const Groups& groups, bool pairs, auto write) {
    const auto starts = std::make_shared<std::vector<int64_t*>>();
    for (uint32_t group = 0; group < groups.count(); ++group) {
      const Shape shape = pairs ? Shape{2, groups.SizeOf(group)} : Shape{groups.SizeOf(group)};
      Add<int64_t>({kind, "", group, DType::kInt64, shape},
                   [=, count = groups.count()](int64_t* out) {
                     starts->push_back(out);
                     if (starts->size() == count) write(starts->data());
                   });
    }
  }

  template <typename T>
  void AddByNode(PartKind kind, std::span<const T> values) {
    AddEach(kind, nodes_, /*pairs=*/false, [=, this](int64_t* const* out) {
      for (size_t node = 0; node < values.size(); ++node)
        out[nodes_.GroupOf(node)][nodes_.Within(node)] = values[node];
    });
  }

  void AddStructure() {
    AddByNode<int64_t>(PartKind::kNodes, ids_);
    AddEach(PartKind::kEdgeIndex, edges_, /*pairs=*/true, [this](int64_t* const* out) {
      ForEachSampledEdge(around_, [&](uint64_t entry, uint32_t from, uint32_t to) {
        const uint32_t type = edges_.GroupOf(entry);
        int64_t* const own = out[type] + edges_.Within(entry);
        own[0] = static_cast<int64_t>(nodes_.Within(from));
        own[edges_.SizeOf(type)] = static_cast<int64_t>(nodes_.Within(to));
      });
    });
    std::vector<uint64_t> node_ends;
    std::vector<uint64_t> edge_ends;
    for (size_t hop = 0; hop <= hops_; ++hop) {
      node_ends.push_back(around_.NodesWithin(hop));
      if (hop < hops_) edge_ends.push_back(around_.edges().offsets[node_ends.back()]);
    }
    Add<int64_t>(
        {PartKind::kNodeCounts, "", 0, DType::kInt64, {nodes_.count(), std::ssize(node_ends)}},
        [=, this](int64_t* out) { nodes_.Count(node_ends, out); });
    Add<int64_t>(
        {PartKind::kEdgeCounts, "", 0, DType::kInt64, {edges_.count(), std::ssize(edge_ends)}},
        [=, this](int64_t* out) { edges_.Count(edge_ends, out); });
  }

  void AddRows(const std::string& name, uint32_t group, std::span<const Vertex> vertices) {
    const auto features = graph_.features().Find(name);
    Add<std::byte>(
        {PartKind::kFeatures, name, group, features->matrix().dtype,
         features->ShapeOfRows(vertices.size())},
        [=, this](std::byte* out) {
          const auto frozen = features->Freeze(UpdateLock::Role::kShortReader, checkpoint_);
          guests_.ReadRows(name, vertices, {out, vertices.size() * features->matrix().row_bytes()},
                           checkpoint_);
        });
  }

  void AddColumn(const std::string& name, uint32_t type, std::span<const ArcName> arcs) {
    const EdgeColumn column = FindEdgeColumn(graph_, name, checkpoint_);
    const ColumnKind kind = column.type->kind;
    const auto cells = [=, this] { return guests_.CellsOf(arcs, column.index, checkpoint_); };
    SamplePart part{PartKind::kColumn, name, type, DType::kInt64, {std::ssize(arcs)}, 0, kind};
    if (kind == ColumnKind::kText) {
      ColumnValues& texts = result_.texts.emplace_back(ColumnValues{name, kind});
      for (const Cell cell : column.by_type.empty() ? cells() : Array<Cell>())
        column.type->AppendValue(cell, texts);
      for (const ArcName arc : column.by_type.empty() ? arcs.first(0) : arcs)
        column.type->AppendValue(column.by_type[arc.type], texts);
    } else if (kind == ColumnKind::kRows) {
      AddColumnOfRows(std::move(part), guests_.TypeOf(column.index), cells);
    } else if (kind == ColumnKind::kFloat64) {
      part.dtype = DType::kFloat64;
      Add<double>(std::move(part),
                  [=](double* out) { std::ranges::transform(cells(), out, RealOf); });
    } else {
      Add<Cell>(std::move(part), [=](Cell* out) { std::ranges::copy(cells(), out); });
    }
  }

  // A row that is missing has zeros.
  void AddColumnOfRows(SamplePart part, const ColumnType& type, auto cells) {
    const std::string_view first = type.text_count() > 0 ? type.TextOf(0) : "\1";
    part.dtype =
        static_cast<DType>(std::clamp<int>(first.front() - 1, 0, static_cast<int>(DType::kInt64)));
    part.shape.push_back(static_cast<int64_t>((first.size() - 1) / BytesOf(part.dtype)));
    const size_t bytes = part.shape.back() * BytesOf(part.dtype);
    Add<char>(std::move(part), [=, &type](char* out) {
      for (const Cell cell : cells()) {
        const std::string_view row = type.TextOf(cell);
        out = row.size() > bytes ? std::copy_n(row.data() + 1, bytes, out)
                                 : std::fill_n(out, bytes, '\0');
      }
    });
  }

  const Neighborhood& around_;
  const Guests& guests_;
  const Graph& graph_;
  const size_t hops_;
  const PartsQuery& query_;
  Checkpoint checkpoint_;
  Array<int64_t> ids_;  // By node, within its group.
  const Groups nodes_;
  const Groups edges_;
  Array<Vertex> sorted_vertices_;
  Array<ArcName> sorted_arcs_;

  SampleParts result_;
  uint64_t bytes_ = 0;
  std::vector<std::function<void(std::byte*)>> writers_;
};

}  // namespace

void CheckParts(const Graph& graph, const PartsQuery& query, Checkpoint checkpoint) {
  if (std::max(query.columns.size(), query.features.size()) > kMostWanted) {
    Fail(ErrorCode::kInvalidArgument,
         "a sample comes with at most {} columns, and as many matrices", kMostWanted);
  }
  const size_t types = std::max<size_t>(graph.traits().type_names.size(), 1);
  if (query.group_shift &&
      (*query.group_shift >= kWordBits || graph.ids().has_string_ids() || types > kMostGroups)) {
    Fail(ErrorCode::kInvalidArgument,
         "groups need a shift below 64, integer ids, and at most {} types of edge", kMostGroups);
  }
  const auto check = [&](const PartsQuery::Wanted& wanted, size_t groups) {
    if (wanted.group < (query.group_shift ? groups : 1)) return;
    Fail(ErrorCode::kInvalidArgument, "{} is wanted for group {}, and there is none",
         Quote(wanted.name), wanted.group);
  };
  for (const PartsQuery::Wanted& matrix : query.features) {
    graph.features().Find(matrix.name);
    check(matrix, kMostGroups);
  }
  for (const PartsQuery::Wanted& column : query.columns) {
    const bool is_text =
        FindEdgeColumn(graph, column.name, checkpoint).type->kind == ColumnKind::kText;
    check(column, is_text && query.group_shift ? 0 : types);
  }
}

SampleParts PartsOf(const Neighborhood& around, size_t hops, const PartsQuery& query,
                    Checkpoint checkpoint) {
  return PartWriter(around, hops, query, checkpoint).Write();
}

}  // namespace hopwave
