#include "client/cli/traversal_tables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <type_traits>

#include "base/fail.h"
#include "base/text.h"
#include "client/cli/output_file.h"
#include "graph/readers/npy_header.h"

namespace hopwave::cli {
namespace {

// Graphviz takes minutes to lay out many more, and no one could read the picture.
constexpr size_t kMostDrawnVertices = 1000;

// The reached vertices, on their way into a file.
template <typename Id>
class Rows {
 public:
  struct Row {
    const Id& vertex;
    int64_t distance;
    const Id* parent;  // Null if the result has none.
  };

  Rows(const std::vector<Id>& vertices, const std::vector<uint32_t>& distances,
       const std::vector<Id>& parents, const std::filesystem::path& path)
      : vertices_(vertices), distances_(distances), parents_(parents), path_(path) {}

  const std::vector<Id>& vertices() const { return vertices_; }
  bool has_parents() const { return !parents_.empty(); }

  void WriteTable(OutputFormat format) const {
    std::vector<std::string> columns = {"vertex", "distance"};
    if (has_parents()) columns.emplace_back("parent");
    TableFile table(path_, format, columns, /*string_ids=*/std::is_same_v<Id, std::string>);
    ForEach([&](const Row& row) {
      table.AddId(row.vertex);
      table.AddNumber(row.distance);
      if (row.parent) table.AddId(*row.parent);
    });
    table.Commit();
  }

  // append(row, block) adds one row to the bytes that are to be written.
  template <typename Append>
  void Write(std::string_view head, Append append, std::string_view tail = "") const {
    OutputFile file(path_);
    std::string block(head);
    ForEach([&](const Row& row) {
      append(row, block);
      file.WriteIfLong(block);
    });
    file.Write(block.append(tail));
    file.Commit();
  }

 private:
  template <typename Visit>
  void ForEach(Visit visit) const {
    std::vector<uint32_t> order(vertices_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t i) { return std::tie(distances_[i], vertices_[i]); });
    for (const uint32_t i : order) {
      visit(Row{vertices_[i], distances_[i], has_parents() ? &parents_[i] : nullptr});
    }
  }

  const std::vector<Id>& vertices_;
  const std::vector<uint32_t>& distances_;
  const std::vector<Id>& parents_;
  const std::filesystem::path& path_;
};

template <typename T>
std::string_view BytesOf(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

void WriteNpy(const Rows<int64_t>& rows) {
  const client::Shape shape = {std::ssize(rows.vertices()), rows.has_parents() ? 3 : 2};
  rows.Write(FormatNpyHeader("'<i8'", shape), [](const auto& row, std::string& block) {
    block.append(BytesOf(&row.vertex)).append(BytesOf(&row.distance));
    if (row.parent) block.append(BytesOf(row.parent));
  });
}

std::u32string CodePoints(const std::string& utf8) {
  return std::filesystem::path(utf8).u32string();
}

// A matrix has one type, so text goes into records, which NumPy loads with no pickle. Its text has
// a fixed width and is padded with zeros.
void WriteNpy(const Rows<std::string>& rows) {
  size_t width = 0;
  for (const std::string& id : rows.vertices()) {
    if (id.ends_with('\0')) {
      Fail(ErrorCode::kInvalidArgument, "NumPy would drop the end of the id {}; write .jsonl",
           Quote(id));
    }
    width = std::max(width, CodePoints(id).size());
  }
  std::string fields = fmt::format("('vertex', '<U{}'), ('distance', '<i8')", width);
  if (rows.has_parents()) fields += fmt::format(", ('parent', '<U{}')", width);

  const std::string head = FormatNpyHeader("[" + fields + "]", {{std::ssize(rows.vertices())}});
  rows.Write(head, [width](const auto& row, std::string& block) {
    const auto append_id = [&](const std::string& id) {
      std::u32string text = CodePoints(id);
      text.resize(width);
      block.append(BytesOf(text.data(), width));
    };
    append_id(row.vertex);
    block.append(BytesOf(&row.distance));
    if (row.parent) append_id(*row.parent);
  });
}

std::string Label(int64_t id) { return std::to_string(id); }

// Graphviz expands backslashes and HTML entities in a label.
std::string Label(const std::string& id) {
  std::string label;
  for (const char c : absl::StrReplaceAll(id, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}})) {
    label += absl::ascii_iscntrl(c) ? fmt::format("\\\\x{:02x}", c) : std::string(1, c);
  }
  return label;
}

template <typename Id>
void WriteGraphviz(const Rows<Id>& rows, client::Direction direction) {
  if (rows.vertices().size() > kMostDrawnVertices) {
    Fail(ErrorCode::kInvalidArgument,
         "the search reached {} vertices, and a drawing holds at most {}; bound it with "
         "--max-depth, or write .csv, .jsonl or .npy",
         rows.vertices().size(), kMostDrawnVertices);
  }
  std::string head = "digraph bfs {\n  rankdir=LR;\n";
  if (direction == client::Direction::kIn) head += "  edge [dir=back];\n";
  if (direction == client::Direction::kBoth) head += "  edge [dir=none];\n";

  std::map<Id, size_t> nodes;
  const auto append = [&](const auto& row, std::string& block) {
    const size_t node = nodes.size();
    nodes.emplace(row.vertex, node);
    block += fmt::format("  n{} [label=\"{}\"{}];\n", node, Label(row.vertex),
                         row.distance == 0 ? ", peripheries=2" : "");
    if (row.distance > 0) block += fmt::format("  n{} -> n{};\n", nodes.at(*row.parent), node);
  };
  rows.Write(head, append, "}\n");
}

}  // namespace

void WriteSearch(const client::BfsResult& result, client::Direction direction, OutputFormat format,
                 const std::filesystem::path& path) {
  const auto write = [&](const auto& vertices, const auto& parents) {
    const Rows rows(vertices, result.distances, parents, path);
    if (format == OutputFormat::kGraphviz) return WriteGraphviz(rows, direction);
    format == OutputFormat::kNpy ? WriteNpy(rows) : rows.WriteTable(format);
  };
  if (result.vertices.strings.empty()) {
    write(result.vertices.integers, result.parents.integers);
  } else {
    write(result.vertices.strings, result.parents.strings);
  }
}

}  // namespace hopwave::cli
