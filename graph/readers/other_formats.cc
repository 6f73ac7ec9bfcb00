#include "graph/readers/other_formats.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "base/fail.h"
#include "graph/ids.h"
#include "graph/readers/npy_header.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

using Sign = std::pair<std::string_view, std::string_view>;

constexpr std::string_view kUtf16 = "UTF-16 or UTF-32 text; save it as UTF-8";
constexpr Sign kSignatures[] = {
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
    {"\x1f\x8b", "gzipped twice; unpack it once"},
    {"BZh91AY", "compressed with bzip2; unpack it, or use gzip"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it, or use gzip"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"},
    {"PK\x03\x04",
     "a zip archive, .npz or workbook, where text is expected; export it as text, or load an .npz "
     "apart from text files"},
    {kNpyMagic,
     "a NumPy array, where text is expected; pass --format npy, and give all the parts in one "
     "format"},
};

constexpr Sign kExtensions[] = {
    {".adjlist", "an adjacency list"},
    {".dot", "a Graphviz file"},
    {".gv", "a Graphviz file"},
    {".gml", "a GML file"},
};

constexpr std::string_view kNumberedTable = "a table whose first column numbers the edges";
constexpr std::string_view kConvert = "convert it to one \"source target\" row an edge";
constexpr std::string_view kChooseColumns = "choose with --source-column and --target-column";

[[noreturn]] void RefuseAs(std::string_view evidence, std::string_view kind,
                           std::string_view remedy = kConvert) {
  Fail(ErrorCode::kInvalidArgument,
       "by {} this is {}; {}, or pass --format edgelist if each row starts with an edge", evidence,
       kind, remedy);
}

bool Overlap(const std::set<std::string>& some, const std::set<std::string>& others) {
  return std::ranges::any_of(some, [&](const std::string& id) { return others.contains(id); });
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

// A short list has too few lengths for that. But no two rows start alike, no row repeats a
// neighbour, and some vertex is met again past the second column.
bool IsShortAdjacencyList(Rows rows, char separator) {
  std::set<size_t> lengths;
  std::set<std::string> heads;
  std::set<std::string> ends;
  std::set<std::string> further;
  Row row;
  for (const auto line : rows) {
    row.Split(line, separator);
    // Such rows get a closer message of their own.
    if (row[0].empty() || row[1].empty() || (separator == ' ' && !IsNumber(row[0]))) return false;
    row.DropEmptyFields();
    std::set<std::string_view> neighbors;
    for (size_t i = 0; i < row.size(); ++i) {
      if (i > 0 && !neighbors.insert(row[i]).second) return false;
      if (IsNumber(row[i]) != IsNumber(row[0]) || (IsNumber(row[i]) && !ParseIntegerId(row[i])))
        return false;
      (i < 2 ? ends : further).emplace(row[i]);
    }
    if (!heads.emplace(row[0]).second) return false;
    lengths.insert(row.size());
  }
  return lengths.size() > 1 && Overlap(further, ends);
}

// The first column counts the rows from 0, as pandas' index does, and the next two share ids. With
// integers there, a few rows or a chain could as well be edges with weights.
bool IsNumberedByRow(Rows rows, char separator) {
  constexpr size_t kManyRows = 16;
  std::set<std::string> second;
  std::set<std::string> third;
  bool chain = true;
  bool text = false;
  Row row;
  for (size_t i = 0; i < rows.size(); ++i) {
    row.Split(rows[i], separator);
    if (row[0] != std::to_string(i) || row[2].empty()) return false;
    chain = chain && row[1] == std::to_string(i + 1);
    text = text || !IsNumber(row[1]);
    second.emplace(row[1]);
    third.emplace(row[2]);
  }
  const bool many_ids = rows.size() >= kManyRows && 2 * third.size() >= second.size();
  return Overlap(second, third) && (text || (many_ids && !chain && separator != ' '));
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
  return relations.size() < tails.size() && Overlap(tails, heads) && !Overlap(relations, heads);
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
    RefuseAs("its name", kNumberedTable, kChooseColumns);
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
    RefuseAs(kEvidence, "a table of head, relation and tail",
             "pass --source-column 1 --type-column 2 --target-column 3");
  }
  if (IsNumberedByRow(rows, separator)) RefuseAs(kEvidence, kNumberedTable, kChooseColumns);
  if (IsShortAdjacencyList(rows, separator)) RefuseAs(kEvidence, "an adjacency list");
}

}  // namespace hopwave
