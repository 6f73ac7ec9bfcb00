// What the commands print: text for a person, or one JSON object for a program.
#pragma once

#include <span>
#include <string>

#include "client/cli/arguments.h"
#include "client/cpp/types.h"

namespace hopwave::cli {

struct Search {
  const Arguments& arguments;
  client::ServerInfo server;
  client::GraphInfo graph;
  client::BfsResult result;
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

// Each ends in a newline.
std::string ToText(const Search& search);
std::string ToText(const Computation& computation);
std::string ToText(const client::GraphInfo& graph);
std::string ToText(std::span<const client::GraphInfo> graphs);
std::string ToText(const client::ServerInfo& server);
std::string ToText(const client::Estimate& estimate);
std::string ToText(const client::EdgeChange& change);
std::string ToText(const Removed& removed);

std::string ToJson(const Search& search);
std::string ToJson(const Computation& computation);
std::string ToJson(const client::GraphInfo& graph);
std::string ToJson(std::span<const client::GraphInfo> graphs);
std::string ToJson(const client::ServerInfo& server);
std::string ToJson(const client::Estimate& estimate);
std::string ToJson(const client::EdgeChange& change);
std::string ToJson(const Removed& removed);

// As --format has it: "mtx".
std::string_view NameOf(client::FileFormat format);
// "source". Empty for a column that was ignored.
std::string_view NameOf(client::ColumnRole role);

// "1 edge", "103,689 edges".
std::string Count(uint64_t count, std::string_view one, std::string_view many);

// "[2708, 16]".
std::string FormatShape(const client::Shape& shape);

}  // namespace hopwave::cli
