// The options that say what a traversal may use, and what it is to return.
#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/arguments.h"

namespace hopwave::cli {

inline constexpr const char* kFilterGroup = "Filters and limits";

CLI::Option* AddConditions(CLI::App& app, const char* name, const char* help,
                           std::vector<Condition>& place);
void AddEdgeFilterOptions(CLI::App& app, client::Filter& filter);  // All but --max-degree.
void AddFilterOptions(CLI::App& app, client::Filter& filter);
void AddWalkOptions(CLI::App& app, client::Filter& filter);  // --ordered-by and --pattern.
void AddDirectionOptions(CLI::App& app, client::Direction& direction,
                         std::optional<uint64_t>& max_edges);
void AddColumnOption(CLI::App& app, std::vector<std::string>& columns);
void AddCostOption(CLI::App& app, const char* help, std::string& cost);
void AddPairsOptions(CLI::App& app, PairsFile& file);

}  // namespace hopwave::cli
