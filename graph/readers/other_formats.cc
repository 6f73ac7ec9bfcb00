#include "graph/readers/other_formats.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "base/fail.h"
#include "graph/ids.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

using Rows = std::span<const std::string_view>;
using Sign = std::pair<std::string_view, std::string_view>;

constexpr std::string_view kUtf16 = "UTF-16 or UTF-32 text; save it as UTF-8";
constexpr Sign kSignatures[] = {
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
    {"\x1f\x8b", "gzipped twice; unpack it once"},
    {"BZh91AY", "compressed with bzip2; unpack it, or use gzip"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it, or use gzip"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"},
    {"PK\x03\x04", "a zip archive, .npz or workbook; unpack it, or export an edge list as text"},
    {"\x93NUMPY", "a NumPy array; export it as text, with numpy.savetxt and fmt='%d'"},
};

constexpr Sign kExtensions[] = {
    {".adjlist", "an adjacency list"},
    {".dot", "a Graphviz file"},
    {".gv", "a Graphviz file"},
    {".gml", "a GML file"},
};

constexpr std::string_view kConvert = "convert it to one \"source target\" row an edge";
constexpr std::string_view kChooseColumns = "choose with --source-column and --target-column";

[[noreturn]] void RefuseAs(std::string_view evidence, std::string_view kind,
                           std::string_view remedy = kConvert) {
  Fail(ErrorCode::kInvalidArgument,
       "by {} this is {}; {}, or pass --format edgelist if each row starts with an edge", evidence,
       kind, remedy);
}

// Optional columns give rows of two or three lengths. Lists of neighbours give more.
bool IsAdjacencyList(Rows rows, char separator) {
  std::set<size_t> lengths;
  Row row;
  for (const auto line : rows) {
    row.Split(line, separator);
    for (size_t i = 0; i < row.size(); ++i) {
      if (!ParseIntegerId(row[i])) return false;
    }
    lengths.insert(row.size());
  }
  return lengths.size() > 3;
}

// Numbers alone, in a table at least as wide as it is long: an adjacency matrix, or a row of
// sources above a row of targets. A narrow one may be a few edges with attributes, unless it is all
// bits.
bool IsDenseArray(Rows rows, char separator) {
  constexpr size_t kWide = 7;
  bool bits = true;
  Row row;
  for (const auto line : rows) {
    row.Split(line, separator);
    if (row.size() < rows.size()) return false;
    for (size_t i = 0; i < row.size(); ++i) {
      if (!IsNumber(row[i])) return false;
      bits = bits && (row[i] == "0" || row[i] == "1");
    }
  }
  return rows.size() > 1 && (row.size() >= kWide || (bits && rows.size() > 2));
}

// The third column, and never the second, names what the first does, and has more to name.
bool IsTriples(Rows rows, char separator) {
  std::set<std::string> heads;
  std::set<std::string> relations;
  std::set<std::string> tails;
  Row row;
  for (const auto line : rows) {
    if (!row.Split(line, separator) || row.CountFilled() != 3 || IsNumber(row[1])) return false;
    heads.emplace(row[0]);
    relations.emplace(row[1]);
    tails.emplace(row[2]);
  }
  const auto is_head = [&](const std::string& id) { return heads.contains(id); };
  return relations.size() < tails.size() && std::ranges::any_of(tails, is_head) &&
         std::ranges::none_of(relations, is_head);
}

}  // namespace

void RefuseBinary(std::string_view start) {
  for (const auto& [signature, kind] : kSignatures) {
    if (start.starts_with(signature)) Fail(ErrorCode::kInvalidArgument, "the file is {}", kind);
  }
  if (start.substr(0, 1024).find('\0') != std::string_view::npos) {
    Fail(ErrorCode::kInvalidArgument,
         "the file is binary, an archive or UTF-16; give the graph as "
         "UTF-8 text, plain or gzipped");
  }
}

void RefuseOtherExtension(std::string_view extension) {
  if (extension == ".cedge") {
    RefuseAs("its name", "a table whose first column numbers the edges", kChooseColumns);
  }
  for (const auto& [known, kind] : kExtensions) {
    if (extension == known) RefuseAs("its name", kind);
  }
}

void RefuseOtherText(Rows rows, char separator) {
  constexpr std::string_view kEvidence = "its first rows";
  if (TrimBlanks(rows[0]).find_first_of("<{[(*") == 0 || TrimBlanks(rows[0]).ends_with('{')) {
    RefuseAs(kEvidence, "XML, JSON or another structured text");
  }
  if (IsAdjacencyList(rows, separator)) {
    RefuseAs(kEvidence, "an adjacency list", "pass --format metis if it is a METIS file");
  }
  if (IsDenseArray(rows, separator)) RefuseAs(kEvidence, "a dense matrix or a 2 x E array");
  if (IsTriples(rows, separator)) {
    RefuseAs(kEvidence, "a table of head, relation and tail", kChooseColumns);
  }
}

}  // namespace hopwave
