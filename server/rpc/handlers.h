// The handler of each RPC, file by file. served.h says what a handler takes.
#pragma once

#include "graph/readers/read_graph.h"
#include "server/rpc/served.h"

namespace hopwave::server {

// The handlers that describe the server and its graphs, and activate and remove versions.
void EstimateLoad(Served& served, Call& call, const v1::EstimateLoadRequest& request,
                  v1::EstimateLoadResponse& response);
void ActivateGraph(Served& served, Call& call, const v1::ActivateGraphRequest& request,
                   v1::ActivateGraphResponse& response);
void DiscardGraph(Served& served, Call& call, const v1::DiscardGraphRequest& request,
                  v1::DiscardGraphResponse& response);
void ListGraphs(Served& served, Call& call, const v1::ListGraphsRequest& request,
                v1::ListGraphsResponse& response);
void DescribeGraph(Served& served, Call& call, const v1::DescribeGraphRequest& request,
                   v1::DescribeGraphResponse& response);
void UnloadGraph(Served& served, Call& call, const v1::UnloadGraphRequest& request,
                 v1::UnloadGraphResponse& response);
void ListVertices(Served& served, Call& call, const v1::ListVerticesRequest& request,
                  Send<v1::ListVerticesResponse> send);
void DescribeServer(Served& served, Call& call, const v1::DescribeServerRequest& request,
                    v1::DescribeServerResponse& response);

// A load that no client has asked for.
v1::LoadGraphResponse LoadStream(Engine& engine, Receive<v1::LoadGraphRequest> receive,
                                 const DataDir* data_dir, Checkpoint checkpoint);

void LoadGraph(Served& served, Call& call, Receive<v1::LoadGraphRequest> receive,
               v1::LoadGraphResponse& response);
void ChangeEdges(Served& served, Call& call, Receive<v1::ChangeEdgesRequest> receive,
                 v1::ChangeEdgesResponse& response);

// Tables that a client reads itself, and sends as arrays.
void ChooseColumns(Served& served, Call& call, const v1::ChooseColumnsRequest& request,
                   v1::ChooseColumnsResponse& response);

ColumnNames DecodeNames(const v1::ColumnNames& names);

// How the tables of a batch are read, before the user's own choices.
ReadOptions OptionsForBatch(const Graph& graph, bool removes);

// The handlers of search.proto and reach.proto.
void Bfs(Served& served, Call& call, const v1::BfsRequest& request, Send<v1::BfsResponse> send);
void BfsBatch(Served& served, Call& call, const v1::BfsBatchRequest& request,
              Send<v1::BfsBatchResponse> send);
void Reach(Served& served, Call& call, const v1::ReachRequest& request,
           v1::ReachResponse& response);
void ReachStream(Served& served, Call& call, const v1::ReachRequest& request,
                 Send<v1::ReachResponse> send);
void ExpandFrontier(Served& served, Call& call, Receive<v1::ExpandFrontierRequest> receive,
                    Send<v1::ExpandFrontierResponse> send);

// The handlers of vertex_sets.proto.
void PutVertexSet(Served& served, Call& call, Receive<v1::PutVertexSetRequest> receive,
                  v1::PutVertexSetResponse& response);
void GetVertexSet(Served& served, Call& call, const v1::GetVertexSetRequest& request,
                  Send<v1::GetVertexSetResponse> send);
void DropVertexSet(Served& served, Call& call, const v1::DropVertexSetRequest& request,
                   v1::DropVertexSetResponse& response);

// The handlers of tensor.proto and features.proto.
void ScatterAdd(Served& served, Call& call, Receive<v1::ScatterAddRequest> receive,
                Send<v1::TensorResponse> send);
void Scatter(Served& served, Call& call, Receive<v1::ScatterRequest> receive,
             Send<v1::TensorResponse> send);
void ScatterReduce(Served& served, Call& call, Receive<v1::ScatterReduceRequest> receive,
                   Send<v1::TensorResponse> send);
void Gather(Served& served, Call& call, Receive<v1::GatherRequest> receive,
            Send<v1::TensorResponse> send);
void PutFeatures(Served& served, Call& call, Receive<v1::PutFeaturesRequest> receive,
                 v1::PutFeaturesResponse& response);
void DropFeatures(Served& served, Call& call, const v1::DropFeaturesRequest& request,
                  v1::DropFeaturesResponse& response);
void GetFeatures(Served& served, Call& call, Receive<v1::GetFeaturesRequest> receive,
                 Send<v1::GetFeaturesResponse> send);
void Aggregate(Served& served, Call& call, Receive<v1::AggregateRequest> receive,
               Send<v1::AggregateResponse> send);
void Sample(Served& served, Call& call, Receive<v1::SampleRequest> receive,
            Send<v1::SampleResponse> send);

}  // namespace hopwave::server
