#include "graph/readers/vertex_list_reader.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/column_names.h"
#include "graph/readers/comments.h"
#include "graph/readers/id_checks.h"
#include "graph/readers/odd_rows.h"
#include "graph/readers/row.h"
#include "graph/readers/table_layout.h"
#include "graph/spellings.h"

namespace hopwave {
namespace {

// No line holds it, so it splits none: the ids of a plain list may have spaces.
constexpr char kWholeLine = '\n';

Comments::Table VertexTable() {
  return {"a vertex", [](const Row& names) { return FindIdColumn(names.Texts()).has_value(); },
          [](const Row& names, Rows /*below*/) {
            return names.separator() != ' ' && FindIdColumn(names.Texts()).value_or(0) > 0;
          }};
}

struct ListLayout {
  char separator = kWholeLine;
  size_t heading_rows = 0;
  size_t id_column = 0;
  std::string header;
};

// A list may be of names with commas, pipes or spaces in them. So a separator must split every row,
// and be neither of the last two, unless each row starts with an integer or a quoted field.
char ChooseListSeparator(Rows rows) {
  Row row;
  for (const char separator : kSeparators) {
    const auto splits = [&](auto line) { return row.Split(line, separator) && row.size() > 1; };
    const auto starts_plainly = [&](auto line) {
      return row.Split(line, separator) && (row.quoted(0) || ParseIntegerId(row[0]));
    };
    if (std::ranges::all_of(rows, starts_plainly)
            ? std::ranges::any_of(rows, splits)
            : separator != ' ' && separator != '|' && std::ranges::all_of(rows, splits)) {
      return separator;
    }
  }
  return kWholeLine;
}

// A well-known header, perhaps below titles.
std::optional<ListLayout> FindHeader(Rows rows, std::optional<char> delimiter) {
  Row names;
  for (size_t index = 0; index < std::min(rows.size(), kMostTitles + 1); ++index) {
    const std::string_view line = rows[index];
    const Rows below = rows.subspan(index + 1);
    const auto splits = [&](char separator, std::string_view row) {
      return names.Split(row, separator) && names.size() > 1;
    };
    for (const char separator : {delimiter.value_or('\t'), '\t', '|', ';', ',', ' ', kWholeLine}) {
      if (separator != kWholeLine && !splits(separator, line)) continue;
      // "Node list" is no header over single ids.
      if (separator == ' ' && (below.empty() || !splits(' ', below[0]))) continue;
      if (!names.Split(line, separator) || StartsWithNumber(line)) continue;
      const auto column = FindIdColumn(names.Texts());
      if (!column) continue;
      // The other names are plain words, which may be in a title or an id.
      const bool sure = FindKnown(names.Texts(), {"id"}) == column;
      if (!sure && (index > 0 || separator == ' ')) continue;
      return ListLayout{separator, index + 1, *column, std::string(line)};
    }
    // A title is a phrase, and not an id or a row of the table.
    if (TrimBlanks(line).find(' ') == std::string_view::npos || StartsWithNumber(line)) break;
  }
  return std::nullopt;
}

// Whether the first row has text in a column where all the others have numbers.
bool LooksLikeHeader(Rows rows, char separator) {
  Row first;
  first.Split(rows[0], separator);
  Row row;
  for (size_t i = 0; i < std::min<size_t>(first.size(), 8) && rows.size() > 1; ++i) {
    const auto has_number = [&](auto line) {
      return row.Split(line, separator) && IsNumber(row[i]);
    };
    if (!first[i].empty() && !IsNumber(first[i]) &&
        std::ranges::all_of(rows.subspan(1), has_number)) {
      return true;
    }
  }
  return false;
}

class VertexListReader {
 public:
  VertexListReader(Input& input, Repeats repeats, std::optional<char> delimiter)
      : input_(input), repeats_(repeats), delimiter_(delimiter), comments_(input, VertexTable()) {}

  VertexList Read() && {
    while (const auto line = input_.lines().Next()) {
      if (IsRow(*line)) {
        ReadRow(*line);
      } else if (const auto header = rows_ == 0 ? comments_.AsHeader(*line) : std::nullopt) {
        ReadRow(*header);
      } else {
        input_.Skip(IsComment(*line));
        if (IsComment(*line)) comments_.Skip(TrimBlanks(*line));
      }
    }
    if (vertices_.size() == 0)
      Fail(ErrorCode::kInvalidArgument, "the vertex list holds no ids; write one a line");
    list_.ids = std::move(vertices_).Finish();
    return std::move(list_);
  }

 private:
  void Survey(std::string_view first_row) {
    const std::vector<std::string_view> rows = SampleRows(first_row, input_.lines().ahead());
    layout_ = FindHeader(rows, delimiter_)
                  .value_or(ListLayout{delimiter_.value_or(ChooseListSeparator(rows))});
    list_.has_columns = layout_.separator != kWholeLine;
    list_.has_header = layout_.heading_rows > 0;
    if (layout_.heading_rows > 0) {
      input_.report().title_rows += layout_.heading_rows - 1;
    } else if (LooksLikeHeader(rows, layout_.separator)) {
      list_.doubtful_place = input_.place();
      list_.doubtful_row = first_row;
    }
  }

  void ReadRow(std::string_view line) {
    if (++rows_ == 1) Survey(line);
    if (rows_ == std::max<size_t>(layout_.heading_rows, 1)) {
      row_.Split(line, layout_.separator);
      comments_.StartRows(layout_.separator, row_.size(), layout_.heading_rows > 0);
    }
    if (rows_ <= layout_.heading_rows) return;
    if (line == layout_.header)
      Fail(ErrorCode::kInvalidArgument, "the header is repeated; remove this row");
    if (!row_.Split(line, layout_.separator))
      Fail(ErrorCode::kInvalidArgument, "{}", DescribeOpenQuote(line));
    std::string_view id = row_[layout_.id_column];
    const bool quoted = row_.quoted(layout_.id_column);
    if (quoted && !layout_.header.empty() && !layout_.header.starts_with('"')) id = Unguarded(id);
    if (std::exchange(after_integer_, ParseIntegerId(id).has_value()) && IsLabelOfTotals(id) &&
        !quoted) {
      Fail(ErrorCode::kInvalidArgument,
           "{} seems to be a row of totals; remove it, or put the id in double quotes",
           Quote(line));
    }
    if (id.empty()) {
      Fail(ErrorCode::kInvalidArgument, "{} lacks an id; put it first, or in a column named id",
           Quote(line));
    }
    if (!ParseIntegerId(id)) {
      if (const auto fault = FindIdFault(row_, layout_.id_column))
        Fail(ErrorCode::kInvalidArgument, "{}", *fault);
      comments_.NoteTextId();
    }
    vertices_.AddVertex(id, repeats_);
  }

  Input& input_;
  Repeats repeats_;
  std::optional<char> delimiter_;
  bool after_integer_ = false;
  ListLayout layout_;
  Comments comments_;
  Row row_;
  uint64_t rows_ = 0;
  VertexCollector vertices_;
  VertexList list_;
};

}  // namespace

VertexList ReadVertexList(Input& input, Repeats repeats, std::optional<char> delimiter) {
  return VertexListReader(input, repeats, delimiter).Read();
}

void CheckFirstVertex(Input& input, const VertexList& list, const EdgeList& graph) {
  if (!list.doubtful_place) return;
  for (const ChunkView<Edge>& chunk : graph.chunks.views()) {
    if (std::ranges::any_of(chunk, [](Edge edge) { return edge.from == 0 || edge.to == 0; }))
      return;
  }
  input.Blame(list.doubtful_place);
  Fail(ErrorCode::kInvalidArgument,
       "{} may be a header or a vertex; start the list with a header that names its column of ids "
       "\"id\"",
       Quote(list.doubtful_row));
}

}  // namespace hopwave
