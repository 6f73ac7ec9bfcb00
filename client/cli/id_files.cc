#include "client/cli/id_files.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>

#include <string_view>
#include <utility>

#include "base/text.h"
#include "client/cli/system.h"
#include "graph/readers/input.h"
#include "graph/readers/read_graph.h"
#include "graph/readers/vertex_list_reader.h"

namespace hopwave::cli {
namespace {

// The file may be a pipe, and is parsed more than once.
std::string ReadBytes(const std::string& path) {
  constexpr size_t kBlockBytes = size_t{1} << 16;
  const std::string action = "read " + Quote(path);
  const Descriptor file(Checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), action));
  std::string bytes;
  std::string block(kBlockBytes, '\0');
  while (const size_t count = Checked(read(file.get(), block.data(), kBlockBytes), action)) {
    bytes.append(block, 0, count);
  }
  return bytes;
}

VertexList ParseList(const std::string& path, std::string_view bytes) {
  const auto whole = [&] { return std::exchange(bytes, {}); };
  OneFile file({.name = path, .lists_vertices = true}, whole);
  Input input(file, NeverStop);
  try {
    input.NextFile();
    return ReadVertexList(input, Repeats::kSkip);
  } catch (const Error& error) {
    throw input.Locate(error);
  }
}

void Add(const VertexId& id, client::VertexIds& ids) {
  if (const auto* integer = std::get_if<int64_t>(&id)) return ids.integers.push_back(*integer);
  ids.strings.emplace_back(std::get<std::string_view>(id));
}

Pairs ParsePairs(const PairsFile& file, std::string_view bytes, std::optional<bool> header) {
  const ReadOptions options{.file_name = *file.path,
                            .header = header,
                            .ignore_weights = true,
                            .columns = {.source = file.source_column, .target = file.target_column},
                            .ignore_types = true,
                            .lists_pairs = true};
  const EdgeList rows = ReadGraph([&] { return std::exchange(bytes, {}); }, options);
  Pairs pairs;
  for (const ChunkView<Edge>& chunk : rows.chunks.views()) {
    for (const Edge row : chunk) {
      Add(rows.ids.IdAt(Position{row.from}), pairs.sources);
      Add(rows.ids.IdAt(Position{row.to}), pairs.targets);
    }
  }
  return pairs;
}

// The reader's remedies name the options for a graph's file.
Error AboutPairs(const Error& error) {
  return {error.code(),
          absl::StrReplaceAll(error.what(), {{"--header", "--pairs-header"},
                                             {"--no-header", "--pairs-no-header"},
                                             {"--source-column", "--pairs-source-column"},
                                             {"--target-column", "--pairs-target-column"},
                                             {"--type-column 2 ", ""},
                                             {"pass --delimiter, or ", ""},
                                             {"--format edgelist", "--pairs-source-column 1"},
                                             {" an edge", " a pair"}})};
}

}  // namespace

Pairs ReadPairs(const PairsFile& file) {
  const std::string bytes = ReadBytes(*file.path);
  try {
    return ParsePairs(file, bytes, file.header);
  } catch (const Error& refusal) {
    if (file.header.has_value()) throw AboutPairs(refusal);
    // The ids of pairs, unlike those of edges, seldom recur, which leaves the first row in doubt.
    try {
      Pairs pairs = ParsePairs(file, bytes, /*header=*/false);
      pairs.doubt = AboutPairs(refusal);
      return pairs;
    } catch (const Error&) {
      throw AboutPairs(refusal);
    }
  }
}

Vertices ReadVertices(const std::string& path) {
  const VertexList list = ParseList(path, ReadBytes(path));
  client::VertexIds ids;
  for (uint32_t i = 0; i < list.ids.size(); ++i) Add(list.ids.IdAt(Position{i}), ids);
  for (const int64_t id : ids.integers) ids.strings.push_back(std::to_string(id));
  return {std::move(ids.strings), list.has_columns, list.has_header};
}

}  // namespace hopwave::cli
