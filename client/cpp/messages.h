// Between the client's types and the API's messages. Not part of the library's interface.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "client/cpp/types.h"
#include "hopwave/v1/hopwave.pb.h"
#include "proto/records.h"
#include "proto/wire.h"

namespace hopwave::client {

// For arguments that are not worth sending.
[[noreturn]] inline void Refuse(const std::string& cause) {
  throw Error(ErrorCode::kInvalidArgument, cause);
}

// `fault` completes "the server sent ...".
inline void CheckReply(bool well_formed, const char* fault) {
  if (!well_formed) throw Error(ErrorCode::kInternal, std::string("the server sent ") + fault);
}

// Both raise kInvalidArgument for text that is not UTF-8, which no message can carry.
std::string CheckedText(const std::string& text, const char* what);
inline std::string CheckedGraphName(const std::string& name) {
  return CheckedText(name, "the graph's name");
}

void PutTexts(std::span<const std::string> texts, const char* what, auto* list) {
  for (const std::string& text : texts) list->Add(CheckedText(text, what));
}

// Raises kInvalidArgument for a list of both integers and strings.
void CheckOneKind(const VertexIds& ids);

// Raises kInvalidArgument unless the values are in the vector that suits their kind, and are UTF-8.
void CheckValues(const ColumnValues& values);

v1::VertexIds ToMessage(const IdSpan& ids);
void PutIds(const VertexIds& ids, size_t begin, size_t end, v1::VertexIds& message);
v1::LoadHeader ToMessage(const std::string& graph, const LoadOptions& options);
v1::FileInput ToMessage(const Paths& parts, const FileOptions& options);

GraphInfo FromMessage(const v1::LoadGraphResponse& message);
inline EdgeChange FromMessage(const v1::ChangeEdgesResponse& message) {
  return wire::Read<EdgeChange>(message);
}

// Each adds the next piece of a streamed reply. They raise kInternal if it is malformed.
void AppendIds(const v1::VertexIds& piece, VertexIds& ids);
void Append(const auto& piece, VertexIds& vertices) { AppendIds(piece.vertices(), vertices); }

template <typename T>
void AppendNumbers(const std::string& bytes, std::vector<T>& numbers) {
  CheckReply(wire::Unpack(bytes, numbers), "an array that ends inside a number");
}

}  // namespace hopwave::client
