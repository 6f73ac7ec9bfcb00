// The handler of each RPC, file by file. served.h gives their shapes.
#pragma once

#include "graph/readers/read_graph.h"
#include "server/rpc/served.h"

namespace hopwave::server {

// The handlers that describe the server and its graphs, and activate and remove versions.
Unary<v1::EstimateLoadRequest, v1::EstimateLoadResponse> EstimateLoad;
Unary<v1::ActivateGraphRequest, v1::ActivateGraphResponse> ActivateGraph;
Unary<v1::DiscardGraphRequest, v1::DiscardGraphResponse> DiscardGraph;
Unary<v1::ListGraphsRequest, v1::ListGraphsResponse> ListGraphs;
Unary<v1::DescribeGraphRequest, v1::DescribeGraphResponse> DescribeGraph;
Unary<v1::UnloadGraphRequest, v1::UnloadGraphResponse> UnloadGraph;
Download<v1::ListVerticesRequest, v1::ListVerticesResponse> ListVertices;
Unary<v1::DescribeServerRequest, v1::DescribeServerResponse> DescribeServer;

// A load that no client has asked for.
v1::LoadGraphResponse LoadStream(Engine& engine, Receive<v1::LoadGraphRequest> receive,
                                 const DataDir* data_dir, Checkpoint checkpoint);

Upload<v1::LoadGraphRequest, v1::LoadGraphResponse> LoadGraph;
Upload<v1::ChangeEdgesRequest, v1::ChangeEdgesResponse> ChangeEdges;

// The handlers of changes.proto.
Upload<v1::RemoveVerticesRequest, v1::RemoveVerticesResponse> RemoveVertices;
Unary<v1::CompactGraphRequest, v1::CompactGraphResponse> CompactGraph;
Unary<v1::BuildIndexRequest, v1::BuildIndexResponse> BuildIndex;
Unary<v1::HoldSnapshotRequest, v1::HoldSnapshotResponse> HoldSnapshot;
Unary<v1::RenewSnapshotRequest, v1::RenewSnapshotResponse> RenewSnapshot;
Unary<v1::ReleaseSnapshotRequest, v1::ReleaseSnapshotResponse> ReleaseSnapshot;

// Tables that a client reads itself, and sends as arrays.
Unary<v1::ChooseColumnsRequest, v1::ChooseColumnsResponse> ChooseColumns;

ColumnNames DecodeNames(const v1::ColumnNames& names);

// How the tables of a batch are read, before the user's own choices.
ReadOptions OptionsForBatch(const Graph& graph, bool removes);

// The handlers of search.proto, reach.proto and paths.proto.
Download<v1::BfsRequest, v1::BfsResponse> Bfs;
Download<v1::BfsBatchRequest, v1::BfsBatchResponse> BfsBatch;
Unary<v1::ReachRequest, v1::ReachResponse> Reach;
Download<v1::ReachRequest, v1::ReachResponse> ReachStream;
Download<v1::PathsRequest, v1::ReachResponse> Paths;
Download<v1::CheapestRequest, v1::CheapestResponse> Cheapest;
Exchange<v1::ExpandFrontierRequest, v1::ExpandFrontierResponse> ExpandFrontier;

// The handlers of vertex_sets.proto.
Upload<v1::PutVertexSetRequest, v1::PutVertexSetResponse> PutVertexSet;
Download<v1::GetVertexSetRequest, v1::GetVertexSetResponse> GetVertexSet;
Unary<v1::DropVertexSetRequest, v1::DropVertexSetResponse> DropVertexSet;

// The handlers of columns.proto.
Upload<v1::PutVertexColumnRequest, v1::PutVertexColumnResponse> PutVertexColumn;
Unary<v1::DropVertexColumnRequest, v1::DropVertexColumnResponse> DropVertexColumn;

// The handlers of tensor.proto and features.proto.
Exchange<v1::ScatterAddRequest, v1::TensorResponse> ScatterAdd;
Exchange<v1::ScatterRequest, v1::TensorResponse> Scatter;
Exchange<v1::ScatterReduceRequest, v1::TensorResponse> ScatterReduce;
Exchange<v1::GatherRequest, v1::TensorResponse> Gather;
Upload<v1::PutFeaturesRequest, v1::PutFeaturesResponse> PutFeatures;
Unary<v1::DropFeaturesRequest, v1::DropFeaturesResponse> DropFeatures;
Exchange<v1::GetFeaturesRequest, v1::GetFeaturesResponse> GetFeatures;
Exchange<v1::AggregateRequest, v1::AggregateResponse> Aggregate;
Exchange<v1::SampleRequest, v1::SampleResponse> Sample;

}  // namespace hopwave::server
