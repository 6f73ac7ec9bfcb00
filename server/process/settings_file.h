// Reading the small files that configure the server.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace hopwave::server {

// The text of the file that `flag` names, less any byte-order mark. Raises kInvalidArgument.
std::string ReadSettingsFile(std::string_view flag, const std::string& path);

// The `key = value` lines of --config's TOML file, with '-' for any '_' in a key. Raises
// kInvalidArgument for any other line, and for a key that is repeated.
std::map<std::string, std::string> ReadConfig(const std::string& path);

}  // namespace hopwave::server
