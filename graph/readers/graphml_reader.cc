#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

#include "graph/readers/graphml_attributes.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/text_formats.h"
#include "graph/readers/xml.h"
#include "graph/type_collector.h"
#include "graph/vertex_collector.h"
#include "graph/weights.h"

namespace hopwave {
namespace {

constexpr std::string_view kGraphmlSpace = "http://graphml.graphdrawing.org/xmlns";
constexpr size_t kMaxKeys = 1024;

void RefuseChoice(const std::string& name) {
  if (name.empty()) return;
  Fail(ErrorCode::kInvalidArgument, "no value has the attribute {}; give a key's attr.name",
       Quote(name));
}

// The edges of a file, and what their attributes make: weights, types and columns.
class GraphmlEdges {
 public:
  explicit GraphmlEdges(const ReadOptions& options)
      : options_(options), types_(options.store), columns_(options.store) {
    graph_.chunks = Chunks<Edge>(options.store);
    graph_.weights = Chunks<double>(options.store);
  }

  void Add(Edge edge, GraphmlValues& values) {
    const uint64_t before = graph_.chunks.entries();
    graph_.chunks.Append(edge);
    std::string weight = Take(options_.columns.weight, "weight", values);
    absl::StripAsciiWhitespace(&weight);
    const std::string type = Take(options_.columns.type, "type", values);
    if (!options_.ignore_weights && (!weight.empty() || !graph_.weights.empty())) {
      while (graph_.weights.entries() < before) graph_.weights.Append(1);
      AppendWeight(weight.empty() ? 1 : ParseValue(weight), graph_.weights);
    }
    if (!options_.ignore_types && (!type.empty() || typed_ > 0)) {
      for (; typed_ <= before; ++typed_) types_.Add(typed_ < before ? "" : type);
    }

    columns_.Add(values);
  }

  EdgeList Finish() && {
    std::move(types_).AttachTo(graph_);
    graph_.edge_columns = std::move(columns_).Finish();
    if (!options_.ignore_weights && graph_.weights.empty()) RefuseChoice(options_.columns.weight);
    if (!options_.ignore_types && typed_ == 0) RefuseChoice(options_.columns.type);
    return std::move(graph_);
  }

 private:
  static std::string Take(const std::string& chosen, const char* usual, GraphmlValues& values) {
    const auto taken = values.extract(chosen.empty() ? usual : chosen);
    return taken ? taken.mapped().text : "";
  }

  const ReadOptions& options_;
  EdgeList graph_;
  TypeCollector types_;
  uint64_t typed_ = 0;  // Edges.
  GraphmlColumns columns_;
};

class GraphmlReader final : public XmlHandler {
 public:
  explicit GraphmlReader(const ReadOptions& options) : options_(options), edges_(options) {}

  void Open(const XmlElement& element) override {
    const Tag tag = TagOf(element);
    Frame frame{tag};
    if (tag == Tag::kKey) frame.key = &AddKey(element);
    if (tag == Tag::kDefault) frame.key = open_.back().key;
    if (tag == Tag::kGraph) OpenGraph(element);
    if (tag == Tag::kNode) frame.ends.from = Declare(element.Require("id"));
    if (tag == Tag::kEdge) frame.ends = EndsOf(element);
    if (tag == Tag::kData) frame.key = &FindKey(element.Require("key"));
    if (tag == Tag::kNode || tag == Tag::kEdge) frame.values = Defaults(tag);
    if (frame.key != nullptr && tag != Tag::kKey && !Keeps(frame.key->name))
      frame.tag = Tag::kOther;
    open_.push_back(std::move(frame));
  }

  void Text(std::string_view piece) override {
    Frame& frame = open_.back();
    if (frame.tag != Tag::kData && frame.tag != Tag::kDefault) return;
    if (frame.text.append(piece).size() <= kMaxIdBytes) return;
    Fail(ErrorCode::kInvalidArgument, "a value of {} is longer than {} bytes; shorten it, {}",
         Quote(frame.key->name), kMaxIdBytes, kOrChooseAttributes);
  }

  void Close() override {
    Frame frame = std::move(open_.back());
    open_.pop_back();
    if (frame.tag == Tag::kDefault) frame.key->usual = std::move(frame.text);
    if (frame.tag == Tag::kData) {
      open_.back().values[frame.key->name] = {frame.key->kind, std::move(frame.text)};
    }
    if (frame.tag == Tag::kEdge) edges_.Add(frame.ends, frame.values);
    if (frame.tag == Tag::kNode) {
      positions_.push_back(Position{frame.ends.from});
      node_columns_.Add(frame.values);
    }
  }

  EdgeList Finish() && {
    if (!undirected_) Fail(ErrorCode::kInvalidArgument, "the file has no <graph>; export it again");
    for (const std::string& name : options_.edge_columns) {
      const auto names_it = [&](const auto& key) { return key.second.name == name; };
      if (std::ranges::none_of(keys_, names_it)) RefuseChoice(name);
    }
    EdgeList graph = std::move(edges_).Finish();

    graph.ids = std::move(vertices_).Finish();
    graph.undirected = *undirected_;
    graph.vertex_values = {std::move(positions_), std::move(node_columns_).Finish()};
    return graph;
  }

 private:
  enum class Tag { kRoot, kKey, kDefault, kGraph, kNode, kEdge, kData, kOther };

  struct Key {
    std::string name;
    std::string domain;
    ColumnKind kind;
    std::string usual;
  };

  // An element that is open.
  struct Frame {
    Tag tag;
    Key* key = nullptr;
    Edge ends = {};  // A node is the first.
    GraphmlValues values;
    std::string text;
  };

  // What a key with no name has is some editor's drawing.
  bool Keeps(const std::string& name) const {
    const ColumnNames& roles = options_.columns;
    return !name.empty() && (options_.all_edge_columns || options_.edge_columns.empty() ||
                             std::ranges::count(options_.edge_columns, name) > 0 ||
                             name == (roles.weight.empty() ? "weight" : roles.weight) ||
                             name == (roles.type.empty() ? "type" : roles.type));
  }

  Tag TagOf(const XmlElement& element) const {
    using enum Tag;
    const bool ours = element.space.empty() || element.space.starts_with(kGraphmlSpace);
    const std::string_view name = ours ? element.name : "";
    if (open_.empty()) {
      if (name == "graphml") return kRoot;
      Fail(ErrorCode::kInvalidArgument,
           "this XML starts with {}, and so is not GraphML; export it as that, or as CSV",
           Quote(element.name));
    }
    const Tag parent = open_.back().tag;
    const bool in_element = parent == kNode || parent == kEdge;
    if (name == "key" && parent == kRoot) return kKey;
    if (name == "default" && parent == kKey) return kDefault;
    if (name == "graph" && (parent == kRoot || in_element)) return kGraph;
    if (name == "node" && parent == kGraph) return kNode;
    if (name == "edge" && parent == kGraph) return kEdge;
    if (name == "data" && in_element) return kData;
    if (name == "hyperedge" || name == "locator" || name == "node" || name == "edge") {
      Fail(ErrorCode::kInvalidArgument,
           "this <{}> cannot be read; give nodes and edges of two ends, all inside the <graph>",
           name);
    }
    return kOther;
  }

  Key& AddKey(const XmlElement& element) {
    if (keys_.size() == kMaxKeys) {
      Fail(ErrorCode::kInvalidArgument, "there are more than {} keys; export fewer", kMaxKeys);
    }
    const auto [place, is_new] =
        keys_.emplace(element.Require("id"),
                      Key{.name = std::string(element.Find("attr.name").value_or("")),
                          .domain = std::string(element.Find("for").value_or("all")),
                          .kind = KindOfGraphmlType(element.Find("attr.type").value_or("string"))});
    if (!place->second.name.empty()) CheckColumnName(place->second.name);
    if (is_new) return place->second;
    Fail(ErrorCode::kInvalidArgument, "two keys have the id {}; rename one", Quote(place->first));
  }

  Key& FindKey(std::string_view id) {
    if (const auto found = keys_.find(id); found != keys_.end()) return found->second;
    Fail(ErrorCode::kInvalidArgument, "no <key> before this has the id {}; declare it", Quote(id));
  }

  GraphmlValues Defaults(Tag tag) const {
    GraphmlValues values;
    for (const auto& [id, key] : keys_) {
      const bool applies =
          key.domain == "all" || key.domain == (tag == Tag::kNode ? "node" : "edge");
      if (applies && !key.usual.empty()) values[key.name] = {key.kind, key.usual};
    }
    return values;
  }

  // One that is inside a node, as a group of yEd's is, joins the graph around it.
  void OpenGraph(const XmlElement& element) {
    if (open_.back().tag == Tag::kRoot && undirected_) {
      Fail(ErrorCode::kInvalidArgument, "this is a second graph; give each a file of its own");
    }
    const auto direction = element.Find("edgedefault");
    if (!direction && undirected_) return;
    if (direction != "directed" && direction != "undirected") {
      Fail(ErrorCode::kInvalidArgument,
           "the <graph> does not say whether its edges have a direction; give it "
           R"(edgedefault="directed" or "undirected")");
    }
    Agree(direction == "undirected");
  }

  void Agree(bool undirected) {
    if (std::exchange(undirected_, undirected).value_or(undirected) == undirected) return;
    Fail(ErrorCode::kInvalidArgument,
         "the graph mixes directed and undirected edges; export it as the one or the other");
  }

  Edge EndsOf(const XmlElement& element) {
    if (const auto directed = element.Find("directed"))
      Agree(directed != "true" && directed != "1");
    return {Number(element.Require("source")), Number(element.Require("target"))};
  }

  uint32_t Number(std::string_view id) {
    if (std::ranges::any_of(id, absl::ascii_iscntrl)) {
      Fail(ErrorCode::kInvalidArgument, "the id {} has a control character; remove it", Quote(id));
    }

    const uint32_t number = vertices_.AddVertex(id, Repeats::kSkip);
    if (number == declared_.size()) declared_.push_back(0);
    return number;
  }

  uint32_t Declare(std::string_view id) {
    const uint32_t number = Number(id);
    if (std::exchange(declared_[number], 1) == 0) return number;
    Fail(ErrorCode::kInvalidArgument, "two nodes have the id {}; remove one", Quote(id));
  }

  const ReadOptions& options_;
  std::vector<Frame> open_;
  std::map<std::string, Key, std::less<>> keys_;
  std::optional<bool> undirected_;
  GraphmlEdges edges_;

  VertexCollector vertices_;  // As they are first named.
  Array<uint8_t> declared_;
  Array<Position> positions_;  // Of the rows of `node_columns_`.
  GraphmlColumns node_columns_{nullptr};
};

}  // namespace

EdgeList ReadGraphml(Input& input, const ReadOptions& options) {
  GraphmlReader reader(options);
  ReadXml(input, reader);
  EdgeList graph = std::move(reader).Finish();
  if (input.NextFile()) Fail(ErrorCode::kInvalidArgument, "a GraphML graph is one file; give one");
  return graph;
}

}  // namespace hopwave
