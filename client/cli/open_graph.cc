#include "client/cli/commands.h"

#include <fmt/format.h>

#include "base/text.h"
#include "client/cli/progress.h"

namespace hopwave::cli {
namespace {

std::string Describe(const client::LoadProgress& progress) {
  if (progress.building) return "Building the graph";
  if (progress.total_bytes == 0) return "Reading: " + FormatBytes(progress.sent_bytes);
  return fmt::format("Reading: {}% of {}", 100 * progress.sent_bytes / progress.total_bytes,
                     FormatBytes(progress.total_bytes));
}

}  // namespace

client::GraphInfo OpenGraph(const client::Client& client, const Arguments& args) {
  if (args.files.empty()) return client.DescribeGraph(*args.graph, {.timeout = args.timeout});
  ProgressLine line;
  client::LoadOptions options = args.load_options;
  options.progress = [&](const client::LoadProgress& progress) { line.Set(Describe(progress)); };
  return client.LoadFiles(*args.graph, args.files, args.file_options, options);
}

}  // namespace hopwave::cli
