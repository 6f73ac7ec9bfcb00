// Sound requests, in protobuf's text format, from which the request fuzzer starts.

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/text_format.h>

#include <cstdint>
#include <cstdlib>

#include "proto/wire.h"
#include "tests/fuzz/call_script.h"

namespace hopwave::testing {
namespace {

struct Seed {
  const char* rpc;
  std::vector<const char*> requests;
};

template <typename T>
std::string Bytes(const std::vector<T>& numbers) {
  return '"' + absl::CEscape(wire::Pack<T>(numbers)) + '"';
}

std::string Expand(const char* text) {
  const auto ids = [](const std::vector<uint32_t>& list) {
    return "{uint32s: " + Bytes(list) + "}";
  };
  return absl::StrReplaceAll(
      text, {{"$ONE", ids({1})},
             {"$PAIR", ids({0, 3})},
             {"$FROM", ids({0, 1, 2, 2, 3, 4})},
             {"$TO", ids({1, 2, 0, 3, 4, 4})},
             {"$TYPES", Bytes<uint32_t>({0, 1, 0, 1, 0, 0}) + " type_names: ['a', 'b']"},
             {"$WEIGHTS", Bytes<double>({1, 2, 0.5, 1, 3, 1})},
             {"$COLUMN", "{name: 'c' kind: COLUMN_KIND_TEXT text: ['p', 'q', '', 'p', 'r', 'q']}"},
             {"$OFFSETS", Bytes<uint64_t>({0, 2, 3, 3, 5, 6})},
             {"$WORD", Bytes<uint32_t>({5})},
             {"$FLOATS", Bytes<float>({1, 2, 3, 4, 5, 6})},
             {"$INDEX", "dtype: DTYPE_INT64 data: " + Bytes<int64_t>({1, 0, 1})}});
}

Script ScriptOf(const std::vector<Seed>& seeds) {
  Script script;
  for (const Seed& seed : seeds) {
    ScriptedCall& call = script.emplace_back(ScriptedCall{Api().FindMethodByName(seed.rpc)});
    for (const char* text : seed.requests) {
      if (!google::protobuf::TextFormat::ParseFromString(Expand(text), &call.AddRequest())) {
        std::abort();
      }
    }
  }
  return script;
}

}  // namespace

// "g" has integer ids, types, weights, the features "x", the set "s" and a staged version. "t" has
// string ids.
Script Fixtures() {
  return ScriptOf({
      {"LoadGraph",
       {"header {graph: 'g' edges {vertex_count: 6}} last: true "
        "edges {sources $FROM targets $TO weights: $WEIGHTS types: $TYPES columns $COLUMN}"}},
      {"PutVertexColumn", {"graph: 'g' count: 6 values $COLUMN"}},
      {"PutFeatures",
       {"graph: 'g' features: 'x' rows {dtype: DTYPE_FLOAT32 shape: [6, 1] data: $FLOATS}"}},
      {"PutVertexSet", {"graph: 'g' name: 's' vertices $PAIR"}},
      {"LoadGraph",
       {"header {graph: 'g' edges {} stage: true} edges {sources $TO targets $FROM} last: true"}},
      {"LoadGraph",
       {"header {graph: 't' edges {} undirected: true} last: true "
        "edges {sources {text: ['a', 'b', '7']} targets {text: ['b', 'x', 'a']}}"}},
  });
}

Script Seeds() {
  return ScriptOf({
      {"LoadGraph",
       {"header {graph: 't' edges {lists_vertices: true} deduplicate: true}",
        "vertices {text: ['a', 'b']}", "edges {sources {text: 'b'} targets {text: 'a'}}",
        "last: true"}},
      {"LoadGraph",
       {"header {graph: 'g' csr {vertex_count: 5}} csr {offsets: $OFFSETS}",
        "csr {neighbors $TO weights: $WEIGHTS} last: true"}},
      {"LoadGraph",
       {"header {graph: 'g' file {parts: ['a.csv', 'b.csv'] vertex_list: 'v.txt'}}",
        R"(file {data: '0\n1\n3\n' end_of_file: true})",
        R"(file {data: 'source,target,type\n0,1,a\n' end_of_file: true})",
        R"(file {data: 'source,target,type\n1,3,b\n'} last: true)"}},
      {"LoadGraph", {"header {graph: 't' file {name: 'payments.csv' on_server: true}} last: true"}},
      {"ChooseColumns",
       {"names: ['a', 'b', 'Type'] first_row: ['1', '2', 'x'] graph: 'g' removes: true"}},
      {"EstimateLoad", {"vertices: 100 edges: 1000 id_bytes: 8 feature_bytes: 16"}},
      {"ActivateGraph", {"graph: 'g'"}},
      {"DiscardGraph", {"graph: 'g'"}},
      {"ChangeEdges",
       {"header {graph: 'g' remove_where {column: 'weight' comparison: COMPARISON_LESS values "
        "{real: 2}}} last: true"}},
      {"RemoveVertices", {"graph: 't' count: 1 vertices {text: 'a'}"}},
      {"CompactGraph", {"graph: 'g'"}},
      {"BuildIndex", {"graph: 'g'"}},
      {"HoldSnapshot", {"graph: 'g' lease_seconds: 0.001"}},
      {"RenewSnapshot", {"snapshot: 'g@snapshot-0'"}},
      {"ReleaseSnapshot", {"snapshot: 'g@snapshot-0'"}},
      {"ChangeEdges",
       {"header {graph: 'g'} remove {sources $FROM targets $TO}",
        "add {sources $TO targets $FROM weights: $WEIGHTS types: $TYPES columns $COLUMN} last: "
        "true"}},
      {"ChangeEdges",
       {"header {graph: 't' add_files {name: 'a.txt' has_header: false}}",
        R"(file {data: 'a s\n'} last: true)"}},
      {"ListGraphs", {""}},
      {"DescribeGraph", {"graph: 'g@staged'"}},
      {"UnloadGraph", {"graph: 'g'"}},
      {"ListVertices", {"graph: 't'"}},
      {"DescribeServer", {""}},
      {"Bfs", {"graph: 'g' sources $ONE output: BFS_OUTPUT_PARENTS subgraph: SUBGRAPH_INDUCED"}},
      {"Bfs",
       {"graph: 'g' source_sets: 's' target $ONE direction: DIRECTION_BOTH max_results: 4 "
        "filter {edge_types: 'a' avoid_sets: 's' max_degree: 3}"}},
      {"Bfs", {"graph: 't' sources {text: 'a'} max_depth: 1 output: BFS_OUTPUT_DISTANCES"}},
      {"BfsBatch", {"searches {graph: 'g' sources $FROM output: BFS_OUTPUT_DISTANCES}"}},
      {"Reach", {"graph: 'g' sources $FROM targets $TO paths: true filter {avoid $ONE}"}},
      {"Reach", {"graph: 'g' sources $FROM targets $TO omit_hops: true"}},
      {"Reach", {"graph: 'g' sources $FROM target_set: 's' paths: true"}},
      {"Reach", {"graph: 't' sources {text: 'x'} targets {text: '7'} paths: true max_edges: 9"}},
      {"ReachStream",
       {"graph: 'g' set_pairs {sources {ids $ONE} targets {sets: 's'}} paths: true"}},
      {"Bfs",
       {"graph: 'g' sources $ONE filter {pattern: '(a|^b)+/a?' vertex_where {column: 'c' values "
        "{text: 'q'}}}"}},
      {"Reach",
       {"graph: 'g' sources $FROM targets $TO columns: ['c', 'type'] filter {ordered_by: "
        "'weight'}"}},
      {"Reach", {"graph: 'g' sources $FROM targets $TO columns: 'weight'"}},
      {"Reach", {"graph: 'g' sources $FROM target_set: 's' cost: 'weight' paths: true"}},
      {"Paths",
       {"graph: 'g' source $ONE target $ONE max_depth: 4 columns: 'c' direction: DIRECTION_BOTH "
        "filter {where {column: 'c' comparison: COMPARISON_NOT_IN values [{text: 'r'}, {literal: "
        "'z'}]}}"}},
      {"Cheapest",
       {"graph: 'g' sources {ids $PAIR} parents: true max_cost: 4 "
        "filter {where {column: 'weight' comparison: COMPARISON_LESS values {integer: 3}}}"}},
      {"PutVertexColumn",
       {"graph: 'g' count: 6 lists_vertices: true values $COLUMN", "vertices $TO"}},
      {"DropVertexColumn", {"graph: 'g' name: 'c'"}},
      {"ExpandFrontier", {"graph: 'g'", "frontier: $WORD"}},
      {"Components", {"graph: 'g' filter {avoid $ONE avoid_sets: 's' max_degree: 2}"}},
      {"Components", {"graph: 'g' strong: true filter {max_degree: 3}"}},
      {"PutVertexSet", {"graph: 'g' name: 's' count: 3 vertices $ONE", "vertices $PAIR"}},
      {"GetVertexSet", {"graph: 'g' name: 's'"}},
      {"DropVertexSet", {"graph: 'g' name: 's'"}},
      {"ScatterAdd",
       {"src {dtype: DTYPE_FLOAT32 shape: [3, 2]} index {$INDEX shape: 3} dim_size: 4",
        "src {data: $FLOATS}"}},
      {"Scatter",
       {"src {dtype: DTYPE_FLOAT32 shape: [2, 3] strides: [1, 2] data: $FLOATS} "
        "index {$INDEX shape: [1, 3]} dim: -1 reduce: REDUCE_MAX return_arg: true"}},
      {"ScatterReduce",
       {"input {dtype: DTYPE_INT32 shape: [2, 3] data: $FLOATS} index {$INDEX shape: [1, 3]} "
        "src {dtype: DTYPE_INT32 shape: [2, 3] data: $FLOATS} reduce: REDUCE_MEAN"}},
      {"Gather",
       {"input {dtype: DTYPE_FLOAT16 shape: [4, 3] data: $FLOATS} index {$INDEX shape: [1, 3]}"}},
      {"PutFeatures",
       {"graph: 'g' features: 'x' rows {dtype: DTYPE_FLOAT64 shape: 6}", "rows {data: $WEIGHTS}"}},
      {"PutFeatures",
       {"graph: 'g' features: 'x' vertices $TO "
        "rows {dtype: DTYPE_FLOAT32 shape: [6, 1] data: $FLOATS}"}},
      {"GetFeatures", {"graph: 'g' features: 'x' vertices $ONE", "vertices $PAIR"}},
      {"DropFeatures", {"graph: 'g' features: 'x'"}},
      {"Aggregate",
       {"graph: 'g' aggregation {features: 'x' norm: NORM_GCN hops: 2} store_as: 's'"}},
      {"Aggregate", {"graph: 'g' aggregation {features: 'x' own_rows: true} vertices $PAIR"}},
      {"Sample", {"graph: 'g' seeds $PAIR fanouts: [1, -1] aggregation {features: 'x'}"}},
      {"Sample",
       {"graph: 'g' seeds $PAIR type_fanouts {type: 'a' fanouts: [1, 2]} weight: 'weight' "
        "group_shift: 1 features {name: 'x' group: 1} columns {name: 'weight'} disjoint: true"}},
      {"Sample",
       {"graph: 'g' seeds $ONE fanouts: 1 direction: DIRECTION_BOTH time: 'weight' latest: true "
        "until {kind: COLUMN_KIND_FLOAT64 numbers: '12345678'} columns {name: 'type'}"}},
      {"Aggregate",
       {"graph: 'g' aggregation {features: 'x' norm: NORM_GCN} filter {edge_types: 'a'} "
        "guests {sources $ONE targets {text: '9'} types: 'a' weights: 2}"}},
  });
}

}  // namespace hopwave::testing
