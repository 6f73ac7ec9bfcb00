// The command line of `hopwave`, parsed and checked.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "client/cli/id_files.h"
#include "client/cli/table_file.h"
#include "client/cpp/inference.h"
#include "client/cpp/traversal.h"
#include "client/explorer/explorer.h"

namespace hopwave::cli {

// A mistake in how the command was called: exit status 2, where an Error gives 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct AccessOptions {
  std::optional<std::string> token_file;
  bool tls = false;
  std::optional<std::string> tls_ca;
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
};

struct Arguments {
  std::string command;
  bool json = false;

  std::string server;                     // Empty for a private one.
  std::vector<std::string> server_flags;  // For a private one.
  AccessOptions access;                   // For any other.

  std::optional<std::string> graph;  // A loaded graph's name, or the one that `files` are to get.
  client::Paths files;               // To load first, or with the edges to add.
  client::Paths removals;
  std::vector<Condition> remove_where;
  client::FileOptions file_options;
  client::LoadOptions load_options;
  client::GraphSize size;
  bool force = false;

  client::BfsQuery query;
  bool each = false;         // A search from each source.
  client::ReachQuery reach;  // Without its items, which are one of the next three.
  std::vector<std::string> pair;
  PairsFile pairs_file;
  client::SetPair sets;
  std::optional<std::string> sources_file;  // More ids for `query` or `sets`, or those of a set.
  std::optional<std::string> targets_file;
  std::string set_name;
  client::ComponentsQuery components;
  client::PathsQuery paths;
  client::CheapestQuery cheapest;

  std::optional<std::chrono::milliseconds> timeout;
  std::optional<std::string> output;
  OutputFormat output_format = OutputFormat::kCsv;
  std::optional<std::string> edge_output;
  OutputFormat edge_output_format = OutputFormat::kCsv;

  std::optional<std::string> values_file;  // SRC.npy, or FEATURES if that is a file.
  std::optional<std::string> index_file;
  std::optional<int64_t> dim_size;
  client::AggregateQuery aggregate;

  explorer::Address listen;
  bool insecure = false;

  std::string generator;
  uint64_t seed = 1;
};

// Returns nothing if the arguments asked for the help or the version, which it has then printed.
// Raises UsageError, also for an option that would have no effect.
std::optional<Arguments> ParseArguments(int argc, const char* const* argv);

}  // namespace hopwave::cli
