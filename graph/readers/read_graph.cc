#include "graph/readers/read_graph.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/decompressor.h"
#include "graph/readers/dimacs_reader.h"
#include "graph/readers/edge_list_reader.h"
#include "graph/readers/line_reader.h"
#include "graph/readers/matrix_market_reader.h"
#include "graph/readers/metis_reader.h"
#include "graph/readers/other_formats.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

// In lower case, and under any ".gz".
std::string ExtensionOf(const std::string& file_name) {
  const std::filesystem::path path = absl::AsciiStrToLower(file_name);
  return path.extension() == ".gz" ? path.stem().extension() : path.extension();
}

FileFormat ChooseFormat(const ReadOptions& options, LineReader& lines) {
  lines.Load();
  for (auto ahead = lines.ahead(); !ahead.empty();) {
    const auto line = TakeLine(ahead);
    if (IsMatrixMarketBanner(line)) return FileFormat::kMatrixMarket;
    if (IsRow(line)) break;
  }
  if (StartsAsDimacs(lines.ahead())) return FileFormat::kDimacs;
  if (options.columns.has_ends()) return FileFormat::kEdgeList;
  const std::string extension = ExtensionOf(options.file_name);
  if (extension == ".mtx") return FileFormat::kMatrixMarket;
  if (extension == ".graph" || extension == ".metis") return FileFormat::kMetis;
  if (extension == ".gr" || extension == ".dimacs") return FileFormat::kDimacs;
  RefuseOtherExtension(extension);
  return FileFormat::kEdgeList;
}

EdgeList ReadLines(LineReader& lines, const ReadOptions& options, Checkpoint checkpoint) {
  const FileFormat format = options.format ? *options.format : ChooseFormat(options, lines);
  if (format == FileFormat::kEdgeList) return ReadEdgeList(lines, options, checkpoint);
  if (options.columns.has_ends() || !options.columns.weight.empty()) {
    Fail(ErrorCode::kInvalidArgument,
         "only an edge list has columns to choose; drop those options, or pass --format edgelist");
  }
  if (format == FileFormat::kMetis) return ReadMetis(lines, options.ignore_weights);
  if (format == FileFormat::kDimacs) return ReadDimacs(lines, options.ignore_weights);
  return ReadMatrixMarket(lines, options.ignore_weights);
}

}  // namespace

EdgeList ReadGraph(ByteSource bytes, const ReadOptions& options, Checkpoint checkpoint) {
  // Stays set when the caller's own code throws, which is no fault of the file.
  bool in_caller = false;
  const auto next_piece = [&] {
    in_caller = true;
    const std::string_view piece = bytes();
    in_caller = false;
    return piece;
  };
  const auto check_in = [&] {
    in_caller = true;
    checkpoint();
    in_caller = false;
  };

  Decompressor input(next_piece);
  LineReader lines(input, check_in);
  try {
    return ReadLines(lines, options, check_in);
  } catch (const Error& error) {
    if (in_caller) throw;
    const std::string damage =
        error.code() == ErrorCode::kInvalidArgument ? input.FindDamage() : "";
    Fail(error.code(), "{}, line {}: {}",
         options.file_name.empty() ? "the file" : Quote(options.file_name),
         std::max<uint64_t>(lines.number(), 1), damage.empty() ? error.what() : damage.c_str());
  }
}

ReadResult ReadGraph(FileSequence& files, const ReadOptions& options, Checkpoint checkpoint) {
  ReadOptions named = options;
  named.file_name = files.NextFile().value_or(FileStart()).name;
  ReadResult result{ReadGraph([&] { return files.NextBytes(); }, named, checkpoint), {.parts = 1}};
  if (files.NextFile()) Fail(ErrorCode::kInvalidArgument, "give the graph as one file");
  return result;
}

}  // namespace hopwave
