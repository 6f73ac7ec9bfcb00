// What follows from a command's arguments as a whole, and which of them do not go together.
#pragma once

#include <optional>
#include <string>

#include "client/cli/arguments.h"

namespace hopwave::cli {

// What was typed, where Arguments does not show it.
struct Typed {
  bool may_run_alone = false;  // The command can start a private server.
  bool server = false;
  bool parents = false;
  std::optional<std::string> load_option;     // One of those for reading a file.
  std::optional<std::string> private_option;  // One of those for a private server.
  std::optional<std::string> access_option;   // One of those for any other.
  std::optional<std::string> set_option;      // One of those that name a stored set.
};

// Raises UsageError.
void Resolve(const Typed& typed, Arguments& args);

}  // namespace hopwave::cli
