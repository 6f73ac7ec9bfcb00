#include "graph/readers/read_graph.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/decompressor.h"
#include "graph/readers/edge_list_reader.h"
#include "graph/readers/line_reader.h"
#include "graph/readers/matrix_market_reader.h"
#include "graph/readers/other_formats.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

// In lower case, and under any ".gz".
std::string ExtensionOf(const std::string& file_name) {
  const std::filesystem::path path = absl::AsciiStrToLower(file_name);
  return path.extension() == ".gz" ? path.stem().extension() : path.extension();
}

FileFormat ChooseFormat(const std::string& file_name, LineReader& lines) {
  lines.Load();
  for (auto ahead = lines.ahead(); !ahead.empty();) {
    const auto line = TakeLine(ahead);
    if (IsMatrixMarketBanner(line)) return FileFormat::kMatrixMarket;
    if (IsRow(line)) break;
  }
  const std::string extension = ExtensionOf(file_name);
  RefuseOtherExtension(extension);
  return extension == ".mtx" ? FileFormat::kMatrixMarket : FileFormat::kEdgeList;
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
    const auto format = options.format ? *options.format : ChooseFormat(options.file_name, lines);
    return format == FileFormat::kMatrixMarket ? ReadMatrixMarket(lines, options.ignore_weights)
                                               : ReadEdgeList(lines, options, check_in);
  } catch (const Error& error) {
    if (in_caller) throw;
    const std::string damage =
        error.code() == ErrorCode::kInvalidArgument ? input.FindDamage() : "";
    Fail(error.code(), "{}, line {}: {}",
         options.file_name.empty() ? "the file" : Quote(options.file_name),
         std::max<uint64_t>(lines.number(), 1), damage.empty() ? error.what() : damage.c_str());
  }
}

}  // namespace hopwave
