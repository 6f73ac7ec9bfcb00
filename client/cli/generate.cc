#include "client/cli/commands.h"

#include <fmt/compile.h>

#include <vector>

#include "base/text.h"
#include "client/cli/output_file.h"
#include "client/cli/progress.h"
#include "client/cli/text.h"
#include "graph/generators.h"

namespace hopwave::cli {
namespace {

GeneratorSpec ParseSpec(const Arguments& arguments) {
  try {
    return ParseGeneratorSpec(arguments.generator, arguments.seed);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

std::string WriteGeneratedGraph(const Arguments& arguments) {
  const GeneratorSpec spec = ParseSpec(arguments);
  OutputFile file(*arguments.output);
  ProgressLine progress;

  constexpr std::string_view kLongestLine = "4294967295 4294967295\n";
  std::vector<char> text(kEntriesPerChunk * kLongestLine.size());
  uint64_t chunks = 0;
  uint64_t edges = 0;
  Generate(spec, [&](std::span<const Edge> chunk) {
    char* end = text.data();
    for (const Edge& edge : chunk) {
      end = fmt::format_to(end, FMT_COMPILE("{} {}\n"), edge.from, edge.to);
    }
    file.Write({text.data(), end});
    edges += chunk.size();
    progress.Set(fmt::format("Writing: {}%", 100 * ++chunks / ChunkCount(spec)));
  });
  file.Commit();
  return fmt::format("Wrote {} to {}\n", Count(edges, "edge", "edges"), Quote(*arguments.output));
}

}  // namespace hopwave::cli
