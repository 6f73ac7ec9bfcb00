#include "tests/fuzz/reader_checks.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>

#include "base/error.h"
#include "graph/names.h"
#include "tests/graph/binary_files.h"
#include "tests/graph/helpers.h"
#include "tests/support/chunks.h"

namespace hopwave::testing {
namespace {

constexpr uint64_t kBudgetBytes = uint64_t{64} << 20;
constexpr uint32_t kMostRewrittenVertices = 1000;

void Require(bool holds, std::string_view property) {
  if (holds) return;
  fmt::print(stderr, "broken: {}\n", property);
  std::abort();
}

template <typename T>
void CheckOneEach(const Chunks<T>& entries, const Chunks<Edge>& edges) {
  Require(entries.empty() || entries.entries() == edges.entries(),
          "weights and types come one an edge");
}

void CheckWellFormed(const EdgeList& graph) {
  for (const ChunkView<Edge>& chunk : graph.chunks.views()) {
    for (const Edge edge : chunk) {
      Require(std::max(edge.from, edge.to) < graph.ids.size(), "an edge's ends are vertices");
    }
  }
  CheckOneEach(graph.weights, graph.chunks);
  CheckOneEach(graph.types, graph.chunks);
  for (const ChunkView<EdgeType>& chunk : graph.types.views()) {
    Require(std::ranges::max(chunk) < graph.type_names.size(), "every type has a name");
  }
  const std::set<std::string> names(graph.type_names.begin(), graph.type_names.end());
  Require(names.size() == graph.type_names.size() && std::ranges::all_of(names, IsUtf8),
          "the names of types are distinct UTF-8");
  const IdMap ids = IdMap::FromArrays(graph.ids.arrays());
  for (uint32_t i = 0; i < std::min(ids.size(), kMostRewrittenVertices); ++i) {
    Require(ids.Find(graph.ids.IdAt(Position{i})) == Position{i}, "an id is found at its position");
  }
}

bool AreSame(const EdgeList& a, const EdgeList& b) {
  const IdArrays& x = a.ids.arrays();
  const IdArrays& y = b.ids.arrays();
  const auto bits = [](double weight) { return std::bit_cast<uint64_t>(weight); };
  return x.size == y.size && x.first == y.first && x.integers == y.integers && x.text == y.text &&
         x.text_offsets == y.text_offsets && Joined(a.chunks) == Joined(b.chunks) &&
         Joined(a.types) == Joined(b.types) && a.type_names == b.type_names &&
         a.undirected == b.undirected && a.skew == b.skew &&
         std::ranges::equal(Joined(a.weights), Joined(b.weights), {}, bits, bits);
}

struct Outcome {
  std::optional<ReadResult> result;
  std::string refusal;
  bool out_of_memory = false;

  // Where the budget runs out depends on what else is held.
  bool Matches(const Outcome& other) const {
    if (out_of_memory || other.out_of_memory) return true;
    if (!result || !other.result) return refusal == other.refusal;
    return result->report == other.result->report && AreSame(result->edges, other.result->edges);
  }
};

Outcome Try(const std::vector<File>& files, const ReadOptions& options, uint32_t longest) {
  try {
    return {.result = ReadFiles(files, options, longest)};
  } catch (const Error& error) {
    const std::string message = error.what();
    const bool exhausted = error.code() == ErrorCode::kResourceExhausted;
    Require(exhausted || error.code() == ErrorCode::kInvalidArgument, "a file is the user's fault");
    Require(
        IsUtf8(message) && std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }),
        "a message is one line of UTF-8");
    return {.refusal = message, .out_of_memory = exhausted};
  }
}

void CheckRewriting(const EdgeList& graph) {
  if (graph.ids.size() == 0 || graph.ids.size() > kMostRewrittenVertices) return;
  std::vector<std::string> ids = IdsOf(graph.ids);
  std::string vertices = "note,id\n";
  for (std::string& id : ids) {
    id = '"' + absl::StrReplaceAll(id, {{"\"", "\"\""}}) + '"';
    vertices += fmt::format("0,{}\n", id);
  }
  std::string edges = "source,target\n";
  for (const ChunkView<Edge>& chunk : graph.chunks.views()) {
    for (const Edge edge : chunk) edges += fmt::format("{},{}\n", ids[edge.from], ids[edge.to]);
  }
  const Outcome again = Try({Vertices(vertices), {edges}}, {}, UINT32_MAX);
  Require(again.result.has_value(), again.refusal);
  Require(Joined(again.result->edges.chunks) == Joined(graph.chunks) &&
              IdsOf(again.result->edges.ids) == IdsOf(graph.ids),
          "the graph is the same when read from clean CSV");
}

void CheckOutcomes(const std::vector<File>& files, const ReadOptions& options) {
  const Outcome whole = Try(files, options, UINT32_MAX);
  // A file that is gzipped already is only cut. The others are cut or gzipped, by turns.
  std::vector<File> changed = files;
  for (File& file : changed) {
    if (file.bytes.size() % 2 == 0 && !file.bytes.starts_with('\x1f')) {
      file.bytes = Gzip(file.bytes, Z_NO_COMPRESSION);
    }
  }
  const Outcome in_pieces = Try(changed, options, 7);
  Require(whole.Matches(in_pieces), fmt::format("pieces and gzip change nothing ({} against {})",
                                                whole.refusal, in_pieces.refusal));
  if (!whole.result) return;
  CheckWellFormed(whole.result->edges);
  CheckRewriting(whole.result->edges);
  for (const ColumnReport& column : whole.result->report.columns) {
    Require(IsUtf8(column.name), "a reported name is UTF-8");
  }
}

}  // namespace

FuzzInput::FuzzInput(const uint8_t* data, size_t size) : flags(size > 0 ? data[0] : 0) {
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  rest.remove_prefix(std::min<size_t>(size, 1));
  for (size_t end = 0; end != std::string_view::npos;) {
    end = rest.find(kNextFile);
    files.push_back({std::string(rest.substr(0, end))});
    if (end != std::string_view::npos) rest.remove_prefix(end + kNextFile.size());
  }
}

std::string MakeSeed(uint8_t flags, const std::vector<std::string>& files) {
  return fmt::format("{}{}", static_cast<char>(flags), fmt::join(files, kNextFile));
}

int StartFuzzing(std::span<char*> arguments, const std::vector<std::string>& seeds) {
  HostBudget().set_limit(kBudgetBytes);
  for (const std::filesystem::path folder : arguments.subspan(1)) {
    if (!std::filesystem::is_directory(folder)) continue;
    for (size_t i = 0; i < seeds.size(); ++i) {
      std::ofstream(folder / fmt::format("seed-{}", i), std::ios::binary) << seeds[i];
    }
    break;
  }
  return 0;
}

void CheckReading(const std::vector<File>& files, const ReadOptions& options) {
  CheckOutcomes(files, options);
  Require(HostBudget().used() == 0, "all memory goes back to the budget");
}

}  // namespace hopwave::testing
