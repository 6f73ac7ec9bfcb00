// What the commands print: text for a person, or one JSON object for a program.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "client/cli/arguments.h"
#include "client/cpp/traversal.h"

namespace hopwave::cli {

struct Traversal {
  const Arguments& arguments;
  client::ServerInfo server;
  client::GraphInfo graph;  // The version that answered.
};

// In these three, the query has the ids from files too.
struct Search : Traversal {
  client::BfsQuery query;
  client::BfsResult result;
};

struct Searches : Traversal {
  client::BfsQuery query;
  std::vector<std::optional<client::BfsResult>> results;
};

struct Reachability : Traversal {
  client::ReachQuery query;
  client::ReachResult result;
};

struct PathList : Traversal {
  client::PathsResult result;
};

struct CostList : Traversal {
  client::CheapestResult result;
};

struct Connectivity : Traversal {
  client::ComponentsResult result;
  client::VertexIds vertices;  // If they are to be written.

  // The labels of the ten largest components, or of all, by falling size and then by label.
  std::vector<uint32_t> Largest() const;
};

struct StoredSet {
  const Arguments& arguments;
  client::Versioned<client::VertexSetInfo> set;
};

struct ListedSet {
  const Arguments& arguments;
  client::Versioned<client::VertexIds> vertices;
};

struct DroppedSet {
  const Arguments& arguments;
  uint64_t version = 0;
};

// A scatter or an aggregation, whose result has been written.
struct Computation {
  const Arguments& arguments;
  client::ServerInfo server;
  client::DType dtype = client::DType::kFloat32;
  client::Shape shape;
  client::Timing timing;
  double call_ms = 0;               // The one call that computed it, as the client saw it.
  std::optional<uint64_t> version;  // Of an aggregation's graph.
};

struct Removed {
  std::string graph;
  uint64_t version = 0;
  bool staged = false;  // It was discarded, rather than unloaded.
};

using Report = std::variant<Search, Searches, Reachability, PathList, CostList, Connectivity,
                            StoredSet, ListedSet, DroppedSet, Computation, client::GraphInfo,
                            std::vector<client::GraphInfo>, client::ServerInfo, client::Estimate,
                            client::EdgeChange, client::VertexRemoval, Removed>;

// Each ends in a newline.
std::string ToText(const Search& search);
std::string ToText(const Searches& searches);
std::string ToText(const Reachability& reach);
std::string ToText(const PathList& found);
std::string ToText(const CostList& found);
std::string ToText(const Connectivity& found);
std::string ToText(const StoredSet& stored);
std::string ToText(const ListedSet& listed);
std::string ToText(const DroppedSet& dropped);
std::string ToText(const Computation& computation);
std::string ToText(const client::GraphInfo& graph);
std::string ToText(std::span<const client::GraphInfo> graphs);
std::string ToText(const client::ServerInfo& server);
std::string ToText(const client::Estimate& estimate);
std::string ToText(const client::EdgeChange& change);
std::string ToText(const client::VertexRemoval& removal);
std::string ToText(const Removed& removed);

std::string ToJson(const Report& report);

// As --format has it: "mtx".
std::string_view NameOf(client::FileFormat format);
// "source". Empty for a column that was ignored.
std::string_view NameOf(client::ColumnRole role);
// "ready".
std::string_view NameOf(IndexState state);

inline constexpr std::array kReachStatuses = {
    client::ReachStatus::kReachable, client::ReachStatus::kUnreachable,
    client::ReachStatus::kNotWithinDepth, client::ReachStatus::kTruncated,
    client::ReachStatus::kUnknownVertex};

// The graph's size and version and, if it was just loaded, what was understood of its files.
std::string Introduce(const client::GraphInfo& graph);

// "[2708, 16]".
std::string FormatShape(const client::Shape& shape);

}  // namespace hopwave::cli
