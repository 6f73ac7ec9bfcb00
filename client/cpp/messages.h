// Between the client's types and the API's messages. Not part of the library's interface.
#pragma once

#include <string>

#include "client/cpp/types.h"
#include "hopwave/v1/hopwave.pb.h"

namespace hopwave::client {

// These raise kInvalidArgument for text that is not UTF-8, which no message can carry.
std::string CheckedGraphName(const std::string& graph);
std::string CheckedFeaturesName(const std::string& features);
std::string CheckedTypeName(const std::string& type);
v1::VertexIds ToMessage(const IdSpan& ids);
v1::BfsRequest ToMessage(const std::string& graph, const BfsQuery& query);
v1::LoadHeader ToMessage(const std::string& graph, const LoadOptions& options);
v1::FileInput ToMessage(const Paths& parts, const FileOptions& options);
v1::EstimateLoadRequest ToMessage(const GraphSize& size);

GraphInfo FromMessage(const v1::GraphInfo& message);
GraphInfo FromMessage(const v1::LoadGraphResponse& message);
EdgeChange FromMessage(const v1::ChangeEdgesResponse& message);
Estimate FromMessage(const v1::EstimateLoadResponse& message);
ServerInfo FromMessage(const v1::DescribeServerResponse& message);

// Each adds the next piece of a streamed reply. They raise kInternal if it is malformed.
void AppendIds(const v1::VertexIds& piece, VertexIds& ids);
void Append(const v1::ListVerticesResponse& piece, VertexIds& vertices);
void Append(const v1::BfsResponse& piece, BfsResult& result);
void Append(const v1::ExpandFrontierResponse& piece, Expansion& expansion);

}  // namespace hopwave::client
