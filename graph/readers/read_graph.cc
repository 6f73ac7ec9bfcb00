#include "graph/readers/read_graph.h"

#include <absl/strings/ascii.h>

#include <filesystem>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/edge_collector.h"
#include "graph/readers/input.h"
#include "graph/readers/npy_edges.h"
#include "graph/readers/npy_header.h"
#include "graph/readers/numbered_edges.h"
#include "graph/readers/other_formats.h"
#include "graph/readers/row.h"
#include "graph/readers/text_formats.h"
#include "graph/readers/vertex_list_reader.h"

namespace hopwave {
namespace {

// In lower case, and under any ".gz".
std::string ExtensionOf(const std::string& file_name) {
  const std::filesystem::path path = absl::AsciiStrToLower(file_name);
  return path.extension() == ".gz" ? path.stem().extension() : path.extension();
}

bool IsNpy(const Input& input) {
  return input.signature().starts_with(kNpyMagic) || ExtensionOf(input.file_name()) == ".npy";
}

bool IsXml(const Input& input) {
  const std::string_view start = input.signature();
  return start.starts_with("<?xml") || start == "\xef\xbb\xbf<?xml" || start == "<graphml";
}

FileFormat ChooseFormat(Input& input, const ReadOptions& options) {
  if (options.format != FileFormat::kDetect) return options.format;
  const std::string extension = ExtensionOf(input.file_name());
  if (input.signature().starts_with("PK\x03\x04")) return FileFormat::kNpz;
  if (IsNpy(input)) return FileFormat::kNpy;
  if (extension == ".npz") return FileFormat::kNpz;
  if (extension == ".graphml" || IsXml(input)) return FileFormat::kGraphml;

  LineReader& lines = input.lines();
  lines.Load();
  for (auto ahead = lines.ahead(); !ahead.empty();) {
    const auto line = TakeLine(ahead);
    if (IsMatrixMarketBanner(line)) return FileFormat::kMatrixMarket;
    if (IsRow(line)) break;
  }
  if (StartsAsDimacs(lines.ahead())) return FileFormat::kDimacs;
  if (options.columns.has_ends()) return FileFormat::kEdgeList;
  if (extension == ".mtx") return FileFormat::kMatrixMarket;
  if (extension == ".graph" || extension == ".metis") return FileFormat::kMetis;
  if (extension == ".gr" || extension == ".dimacs") return FileFormat::kDimacs;
  RefuseOtherExtension(extension);
  return FileFormat::kEdgeList;
}

// A file that declares its vertices and edges, from as many parts as it takes to reach its counts.
EdgeList ReadNumbered(Input& input, FileFormat format, bool ignore_weights) {
  if (format == FileFormat::kMetis) return ReadMetis(input, ignore_weights);
  if (format == FileFormat::kDimacs) return ReadDimacs(input, ignore_weights);
  if (format == FileFormat::kNpz) return ReadNpz(input, ignore_weights);
  return ReadMatrixMarket(input, ignore_weights);
}

EdgeList ReadParts(Input& input, std::optional<VertexList> vertices, const ReadOptions& options) {
  const FileFormat format = input.report().format;
  const ColumnNames& columns = options.columns;
  const bool lays_out = columns.has_ends() || options.delimiter || options.skip_incomplete ||
                        !options.time_format.empty();
  const bool chooses =
      !columns.weight.empty() || !columns.type.empty() || !options.edge_columns.empty();
  if (format != FileFormat::kEdgeList &&
      (lays_out || (chooses && format != FileFormat::kGraphml))) {
    Fail(ErrorCode::kInvalidArgument,
         "only an edge list has columns to choose, a delimiter or incomplete rows; drop those "
         "options, or pass --format edgelist");
  }
  if (format != FileFormat::kEdgeList && format != FileFormat::kNpy) {
    if (vertices)
      Fail(ErrorCode::kInvalidArgument, "this format declares its own vertices; drop --vertices");
    if (format == FileFormat::kGraphml) return ReadGraphml(input, options);
    EdgeList graph = ReadNumbered(input, format, options.ignore_weights);
    while (input.NextFile()) AddPart(ReadNumbered(input, format, options.ignore_weights), graph);
    return graph;
  }

  EdgeCollector edges = vertices ? EdgeCollector(vertices->ids) : EdgeCollector();
  edges.HoldIn(input.store());
  EdgeList graph = format == FileFormat::kNpy ? ReadNpyEdges(input, std::move(edges))
                                              : ReadEdgeList(input, std::move(edges), options);
  if (vertices) CheckFirstVertex(input, *vertices, graph);
  if (graph.ids.size() == 0 && !options.lists_pairs) {
    Fail(ErrorCode::kInvalidArgument,
         "the file holds no {}edges; write one \"source target\" row an edge",
         input.report().incomplete_rows > 0 ? "complete " : "");
  }
  return graph;
}

EdgeList ReadFiles(Input& input, const ReadOptions& options) {
  bool has_contents = input.NextFile();
  std::optional<VertexList> vertices;
  if (input.lists_vertices()) {
    vertices = IsNpy(input) ? VertexList{ReadNpyVertices(input)}
                            : ReadVertexList(input, Repeats::kRefuse, options.delimiter);
    has_contents = input.NextFile();
  }
  if (input.report().parts == 0)
    Fail(ErrorCode::kInvalidArgument, "no file of edges came; give one, even if it is empty");
  if (!has_contents && options.lists_pairs && !vertices) return {};
  input.report().format = ChooseFormat(input, options);
  return ReadParts(input, std::move(vertices), options);
}

}  // namespace

std::optional<char> ParseDelimiter(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() == 1 && !IsWordByte(text[0]) && !IsLineEnd(text[0]) && text[0] != '"' &&
      text[0] != '\0') {
    return text[0];
  }
  Fail(ErrorCode::kInvalidArgument,
       "a delimiter is \"tab\", or one ASCII character that is no letter, digit or double quote, "
       "and "
       "not {}",
       Quote(text));
}

ReadResult ReadGraph(FileSequence& files, const ReadOptions& options, Checkpoint checkpoint) {
  Input input(files, checkpoint, options.store);
  try {
    ReadResult read{ReadFiles(input, options), std::move(input.report())};
    read.report.edges_read = read.edges.chunks.entries();
    return read;
  } catch (const Error& error) {
    if (input.in_caller()) throw;
    throw input.Locate(error);
  }
}

EdgeList ReadGraph(ByteSource bytes, const ReadOptions& options, Checkpoint checkpoint) {
  OneFile file({options.file_name}, bytes);
  return ReadGraph(file, options, checkpoint).edges;
}

}  // namespace hopwave
