#include "client/cli/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <string_view>

#include "client/cli/output_file.h"

namespace hopwave::cli {
namespace {

bool LooksLikeFormula(std::string_view id) {
  id.remove_prefix(std::min(id.find_first_not_of(' '), id.size()));
  if (id.starts_with('-')) return !std::ranges::all_of(id.substr(1), absl::ascii_isdigit);
  return id.find_first_of("=+@\t\r") == 0;
}

void AppendField(int64_t number, std::string& row) {
  const fmt::format_int digits(number);
  row.append(digits.data(), digits.size());
}

void AppendField(const std::string& id, std::string& row) {
  const bool formula = LooksLikeFormula(id);
  // Some spreadsheets split at semicolons and tabs, and some readers drop blanks around a field.
  const bool plain = !formula && id.find_first_of("\",;\t\r\n") == std::string::npos &&
                     absl::StripAsciiWhitespace(id).size() == id.size();
  if (plain) {
    row += id;
  } else {
    row += (formula ? "\"'" : "\"") + absl::StrReplaceAll(id, {{"\"", "\"\""}}) + '"';
  }
}

template <typename Id>
void WriteRows(const std::vector<Id>& vertices, const std::vector<uint32_t>& distances,
               const std::vector<Id>& parents, OutputFile& file) {
  std::vector<uint32_t> order(vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t i) { return std::tie(distances[i], vertices[i]); });

  constexpr size_t kBlockBytes = size_t{1} << 20;
  std::string block = parents.empty() ? "vertex,distance\n" : "vertex,distance,parent\n";
  for (const uint32_t i : order) {
    AppendField(vertices[i], block);
    block += ',';
    AppendField(distances[i], block);
    if (!parents.empty()) {
      block += ',';
      AppendField(parents[i], block);
    }
    block += '\n';
    if (block.size() >= kBlockBytes) {
      file.Write(block);
      block.clear();
    }
  }
  file.Write(block);
}

}  // namespace

void WriteCsv(const client::BfsResult& result, const std::filesystem::path& path) {
  OutputFile file(path);
  if (result.vertices.strings.empty()) {
    WriteRows(result.vertices.integers, result.distances, result.parents.integers, file);
  } else {
    WriteRows(result.vertices.strings, result.distances, result.parents.strings, file);
  }
  file.Commit();
}

}  // namespace hopwave::cli
