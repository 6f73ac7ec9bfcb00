#include "server/process/settings_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <CLI/Config.hpp>
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave::server {
namespace {

bool IsKeyLetter(char c) { return absl::ascii_isalpha(c) || c == '-' || c == '_'; }

// CLI11 takes a lone word for `word = true`, and cuts a value at '#' even between quotes.
bool WouldBeMisread(std::string_view line) {
  const std::string_view code = line.substr(0, line.find('#'));
  const size_t quote = code.find_first_of("\"'");
  return code.find('=') == code.npos ||
         (quote != code.npos && code.find(code[quote], quote + 1) == code.npos);
}

}  // namespace

std::string ReadSettingsFile(std::string_view flag, const std::string& path) {
  constexpr std::streamsize kMostBytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text(kMostBytes, '\0');
  if (file.read(text.data(), kMostBytes)) {
    Fail(ErrorCode::kInvalidArgument, "{} is too large for {}, at 1 MiB or more", Quote(path),
         flag);
  }
  if (!file.eof()) {
    const std::string cause = std::generic_category().message(errno);
    Fail(ErrorCode::kInvalidArgument, "cannot read {} for {}: {}", Quote(path), flag, cause);
  }
  text.resize(file.gcount());
  if (text.find('\0') != text.npos)
    Fail(ErrorCode::kInvalidArgument, "{} must be saved as UTF-8 text", Quote(path));
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::map<std::string, std::string> ReadConfig(const std::string& path) {
  const std::string text =
      absl::StrReplaceAll(ReadSettingsFile("--config", path), {{"\r\n", "\n"}, {"\r", "\n"}});
  std::map<std::string, std::string> values;
  int number = 0;
  for (const absl::string_view piece : absl::StrSplit(text, '\n')) {
    ++number;
    const std::string line(absl::StripAsciiWhitespace(piece));
    if (line.empty() || line.starts_with('#')) continue;
    std::istringstream input(line);
    const std::vector<CLI::ConfigItem> items = CLI::ConfigTOML().from_config(input);
    // Any other key may be a line of a token file, which no message may repeat.
    if (WouldBeMisread(line) || items.size() != 1 || items[0].inputs.size() != 1 ||
        !std::ranges::all_of(items[0].fullname(), IsKeyLetter)) {
      Fail(ErrorCode::kInvalidArgument,
           "{}, line {}: write one setting as key = \"value\", with no section, list or # in the "
           "value",
           Quote(path), number);
    }
    std::string key = items[0].fullname();
    std::ranges::replace(key, '_', '-');
    if (!values.emplace(key, items[0].inputs[0]).second) {
      Fail(ErrorCode::kInvalidArgument, "{}, line {}: {} is set a second time", Quote(path), number,
           Quote(key));
    }
  }
  return values;
}

}  // namespace hopwave::server
