// The C++ client of a Hopwave server.
//
//   hopwave::client::Client client("127.0.0.1:50051");
//   client.LoadFile("votes", "wiki-Vote.txt.gz");
//   const auto result = client.Bfs("votes", {.sources = {30}, .max_depth = 2});
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "client/cpp/credentials.h"
#include "client/cpp/inference.h"
#include "client/cpp/snapshot.h"
#include "client/cpp/traversal.h"
#include "client/cpp/types.h"

namespace hopwave::client {

struct Connection;

// Thread-safe, and copies share one connection. Each call blocks until it has its whole answer, of
// any size, or raises hopwave::Error with the server's code and message.
//
// A loaded graph is named as "NAME" for the version that is serving, as "NAME@staged", or as
// "NAME@7" for that version alone.
class Client {
 public:
  // `address` is HOST:PORT or unix:PATH. The first call connects, never through an HTTP proxy, and
  // raises kUnavailable if no server is there. A URL, as http://HOST, raises kInvalidArgument here,
  // as do credentials that do not go together. A TLS file that is no use raises
  // kFailedPrecondition.
  explicit Client(const std::string& address, const Credentials& credentials = {});

  // For a server that may still be starting. Returns whether it was reached in time.
  bool WaitForServer(std::chrono::milliseconds limit) const;

  // Each load replaces any graph of that name, and keeps its features and vertex sets. One that is
  // refused or broken off changes nothing.
  // `file` is read here, not by the server, and may be a pipe.
  GraphInfo LoadFile(const std::string& graph, const std::filesystem::path& file,
                     const FileOptions& file_options = {}, const LoadOptions& options = {},
                     const CallOptions& call_options = {}) const;
  // The edges of all the parts, in order.
  GraphInfo LoadFiles(const std::string& graph, const Paths& parts,
                      const FileOptions& file_options = {}, const LoadOptions& options = {},
                      const CallOptions& call_options = {}) const;
  GraphInfo LoadEdges(const std::string& graph, const Edges& edges, const LoadOptions& options = {},
                      const CallOptions& call_options = {}) const;
  GraphInfo LoadCsr(const std::string& graph, const Csr& csr, const LoadOptions& options = {},
                    const CallOptions& call_options = {}) const;

  Estimate EstimateLoad(const GraphSize& size, const CallOptions& call_options = {}) const;

  // For a staged version. The first raises kFailedPrecondition where the second loses a batch of
  // edges that the active version has taken meanwhile. The third returns its number.
  GraphInfo ActivateGraph(const std::string& graph, const CallOptions& call_options = {}) const;
  GraphInfo ForceActivateGraph(const std::string& graph,
                               const CallOptions& call_options = {}) const;
  uint64_t DiscardGraph(const std::string& graph, const CallOptions& call_options = {}) const;

  // Each makes one new version, which keeps the features and vertex sets, or else changes nothing.
  EdgeChange ChangeEdges(const std::string& graph, const EdgeBatch& batch,
                         const CallOptions& call_options = {}) const;
  EdgeChange ChangeEdgesFromFiles(const std::string& graph, const FileBatch& batch,
                                  const CallOptions& call_options = {}) const;

  // With their edges, rows, values and places in sets. Later vertices close up in the public order.
  VertexRemoval RemoveVertices(const std::string& graph, const VertexIds& vertices,
                               const CallOptions& call_options = {}) const;

  // Folds the pending changes in now. No file of the graph then holds what was removed.
  GraphInfo CompactGraph(const std::string& graph, const CallOptions& call_options = {}) const;

  // Returns once the reachability index is ready. The server also builds it by itself.
  GraphInfo BuildIndex(const std::string& graph, const CallOptions& call_options = {}) const;

  Snapshot HoldSnapshot(const std::string& graph, const CallOptions& call_options = {}) const;

  // By name.
  std::vector<GraphInfo> ListGraphs(const CallOptions& call_options = {}) const;
  std::vector<GraphInfo> ListStagedGraphs(const CallOptions& call_options = {}) const;
  GraphInfo DescribeGraph(const std::string& graph, const CallOptions& call_options = {}) const;
  // Returns the version that it removed. A staged one goes too.
  uint64_t UnloadGraph(const std::string& graph, const CallOptions& call_options = {}) const;
  ServerInfo DescribeServer(const CallOptions& call_options = {}) const;

  // In public order: as declared, or else ascending.
  Versioned<VertexIds> ListVertices(const std::string& graph,
                                    const CallOptions& call_options = {}) const;

  BfsResult Bfs(const std::string& graph, const BfsQuery& query,
                const CallOptions& call_options = {}) const;

  // The next two split a batch that is too large for one request. All its items are answered by one
  // version of the graph, which a snapshot holds meanwhile.

  // Entry i is the search from query.sources[i] alone, or nothing if the graph has no such vertex.
  std::vector<std::optional<BfsResult>> BfsBatch(const std::string& graph, const BfsQuery& query,
                                                 const CallOptions& call_options = {}) const;
  // With no paths, a few items cost one unary call.
  ReachResult Reach(const std::string& graph, const ReachQuery& query,
                    const CallOptions& call_options = {}) const;

  PathsResult AllPaths(const std::string& graph, const PathsQuery& query,
                       const CallOptions& call_options = {}) const;

  CheapestResult Cheapest(const std::string& graph, const CheapestQuery& query,
                          const CallOptions& call_options = {}) const;

  // Which vertices are joined by edges, whichever way those point.
  ComponentsResult Components(const std::string& graph, const ComponentsQuery& query = {},
                              const CallOptions& call_options = {}) const;

  // Stores the set in place of any of that name. An id that the graph lacks counts once it has it.
  Versioned<VertexSetInfo> PutVertexSet(const std::string& graph, const std::string& name,
                                        const VertexIds& vertices,
                                        const CallOptions& call_options = {}) const;
  // In public order.
  Versioned<VertexIds> GetVertexSet(const std::string& graph, const std::string& name,
                                    const CallOptions& call_options = {}) const;
  // Returns the graph's version.
  uint64_t DropVertexSet(const std::string& graph, const std::string& name,
                         const CallOptions& call_options = {}) const;

  // Stores a value for each vertex in public order, in place of any column of that name, or else
  // sets those of `vertices`. Both return the graph's version.
  uint64_t PutVertexColumn(const std::string& graph, const ColumnValues& values,
                           const std::optional<VertexIds>& vertices = std::nullopt,
                           const CallOptions& call_options = {}) const;
  uint64_t DropVertexColumn(const std::string& graph, const std::string& name,
                            const CallOptions& call_options = {}) const;

  // One step along out-edges, with no visited set. The vertex at position v of the public order is
  // bit v % 32 of word v / 32, and there are ceil(vertices / 32) words.
  Expansion ExpandFrontier(const std::string& graph, std::span<const uint32_t> frontier,
                           const CallOptions& call_options = {}) const;

  // Whether large tensors and results go through memory that is shared with the server, as they do
  // over a unix socket.
  bool SharesMemory() const;
  // Uninitialised. A server that shares memory reads it, or any part of it, in place.
  Buffer Empty(DType dtype, Shape shape) const;

  // Row i of the result is the sum of the rows e of `src`, [E, D], with index[e] = i. It has
  // `dim_size` rows, or else the greatest index plus one.
  TensorResult ScatterAdd(const TensorView& src, const TensorView& index,
                          std::optional<int64_t> dim_size = std::nullopt,
                          const CallOptions& call_options = {}) const;
  // As `scatter` in torch_scatter.
  TensorResult Scatter(const TensorView& src, const TensorView& index,
                       const ScatterOptions& options = {},
                       const CallOptions& call_options = {}) const;
  // As `scatter_reduce` in PyTorch or, with Reduce::kAssign, its `scatter`.
  TensorResult ScatterReduce(const TensorView& input, int64_t dim, const TensorView& index,
                             const TensorView& src, const ScatterReduceOptions& options = {},
                             const CallOptions& call_options = {}) const;
  // As `gather` in PyTorch.
  TensorResult Gather(const TensorView& input, int64_t dim, const TensorView& index,
                      const CallOptions& call_options = {}) const;

  // Stores a row for each vertex, in public order, in place of any matrix of that name.
  Versioned<FeatureInfo> PutFeatures(const std::string& graph, const std::string& features,
                                     const TensorView& rows,
                                     const CallOptions& call_options = {}) const;
  // The same, but kept out of the server's state directory.
  Versioned<FeatureInfo> PutTemporaryFeatures(const std::string& graph, const std::string& features,
                                              const TensorView& rows,
                                              const CallOptions& call_options = {}) const;
  // Overwrites some rows of a stored matrix, or makes a new one from a row for every vertex. A
  // query sees all of the change or none of it.
  Versioned<FeatureInfo> UpdateFeatures(const std::string& graph, const std::string& features,
                                        const VertexIds& vertices, const TensorView& rows,
                                        const CallOptions& call_options = {}) const;
  // The rows of `vertices`, or else of every vertex in public order.
  Versioned<Tensor> GetFeatures(const std::string& graph, const std::string& features,
                                const std::optional<VertexIds>& vertices = std::nullopt,
                                const CallOptions& call_options = {}) const;
  // Returns the graph's version.
  uint64_t DropFeatures(const std::string& graph, const std::string& features,
                        const CallOptions& call_options = {}) const;

  AggregateResult Aggregate(const std::string& graph, const AggregateQuery& query,
                            const CallOptions& call_options = {}) const;
  // Samples edges hop by hop. The result depends on the graph and the query alone.
  SampleResult Sample(const std::string& graph, const SampleQuery& query,
                      const CallOptions& call_options = {}) const;

 private:
  std::shared_ptr<const Connection> connection_;
};

}  // namespace hopwave::client
