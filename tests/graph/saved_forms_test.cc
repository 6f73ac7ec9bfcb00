// Every way in which people save a text file, alone and in pairs, for every format that it suits.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <functional>

#include "tests/graph/files.h"

namespace hopwave::testing {
namespace {

using Fields = std::vector<std::string>;

enum Trait : unsigned {
  kTable = 1,           // Has any separator, quotes, extra columns and titles.
  kSkipsEmptyRows = 2,  // In METIS an empty row is a vertex.
};

struct Sample {
  std::string name;
  unsigned traits;
  std::vector<Fields> rows;
  std::string edges;
  std::string comment = "% a comment, \"here";
  std::vector<std::string> ids = {};  // Set where the sample is the vertex list for `edges`.
};

constexpr unsigned kEveryTrait = kTable | kSkipsEmptyRows;

const Sample kSamples[] = {
    {"a.csv", kEveryTrait, {{"Source", "Target"}, {"1", "2"}, {"2", "30"}}, "1>2 2>30"},
    {"a.tsv",
     kEveryTrait,
     {{"~TO", "~label", "~from"}, {"São Paulo", "x", "007"}, {"7", "y", "Lee, \"Al\""}},
     "007>São Paulo Lee, \"Al\">7"},
    {"a.txt", kEveryTrait, {{"1", "2"}, {"2", "-30"}, {"2", "2"}}, "1>2 2>-30 2>2"},
    {"a.txt", kEveryTrait, {{"Zoë B", "4"}, {"4", "Zoë B"}}, "Zoë B>4 4>Zoë B"},
    {"a.v", kEveryTrait, {{"3"}, {"1"}, {"2"}}, "1>2", "# a comment", {"3", "1", "2"}},
    {"nodes.csv",
     kEveryTrait,
     {{"age", "Name:ID"}, {"5", "Zoë, B"}, {"6", "2"}, {"7", "1"}},
     "1>2",
     "# a comment",
     {"Zoë, B", "2", "1"}},
    {"a.mtx",
     kSkipsEmptyRows,
     {{"%%MatrixMarket", "matrix", "coordinate", "real", "general"},
      {"3", "3", "2"},
      {"1", "2", "0.5"},
      {"3", "1", "0"}},
     "1>2 3>1"},
    {"a.graph", 0, {{"4", "2"}, {"3"}, {}, {"1", "4"}, {"3"}}, "1>3 3>4"},
    {"a.gr",
     kSkipsEmptyRows,
     {{"p", "sp", "3", "2"}, {"a", "1", "2", "5"}, {"a", "3", "1", "0"}},
     "1>2 3>1",
     "c a comment, \"here"},
};

struct Style {
  std::string separator = " ";
  std::string ending = "\n";
  std::string padding;
  bool mark = false;
  bool empty_rows = false;
  bool comments = false;
  bool title = false;
  bool quotes = false;
  bool extra_column = false;
  bool final_ending = true;
  bool gzip = false;
  bool parts = false;
};

struct Form {
  const char* name;
  unsigned needs;
  std::function<void(Style&)> apply;
};

const Form kForms[] = {
    {"commas", kTable, [](Style& style) { style.separator = ","; }},
    {"semicolons", kTable, [](Style& style) { style.separator = ";"; }},
    {"tabs", 0, [](Style& style) { style.separator = "\t"; }},
    {"runs of spaces", 0, [](Style& style) { style.separator = "   "; }},
    {"CRLF", 0, [](Style& style) { style.ending = "\r\n"; }},
    {"CR", 0, [](Style& style) { style.ending = "\r"; }},
    {"a byte-order mark", 0, [](Style& style) { style.mark = true; }},
    {"empty rows", kSkipsEmptyRows, [](Style& style) { style.empty_rows = true; }},
    {"comments", 0, [](Style& style) { style.comments = true; }},
    {"a title", kTable, [](Style& style) { style.title = true; }},
    {"quotes", kTable, [](Style& style) { style.quotes = true; }},
    {"blanks around fields", 0, [](Style& style) { style.padding = " "; }},
    {"an extra column", kTable, [](Style& style) { style.extra_column = true; }},
    {"no final newline", 0, [](Style& style) { style.final_ending = false; }},
    {"gzip", 0, [](Style& style) { style.gzip = true; }},
    {"parts", 0, [](Style& style) { style.parts = true; }},
};

bool HasHeader(const Sample& sample) { return sample.name.ends_with("sv"); }

std::string WriteRow(Fields row, const Style& style) {
  for (std::string& field : row) {
    const std::string needs_quotes = "\"" + style.separator;
    if (style.quotes || field.find_first_of(needs_quotes) != std::string::npos) {
      field = '"' + absl::StrReplaceAll(field, {{"\"", "\"\""}}) + '"';
    }
    field = fmt::format("{0}{1}{0}", style.padding, field);
  }
  return absl::StrJoin(row, style.separator);
}

std::vector<File> Write(const Sample& sample, const Style& style) {
  const bool lists_vertices = !sample.ids.empty();
  std::vector<Fields> parts(1);
  if (style.title && HasHeader(sample)) parts[0].emplace_back("Links of March, as exported");
  for (size_t i = 0; i < sample.rows.size(); ++i) {
    if (style.parts && !lists_vertices && i + 1 == sample.rows.size()) parts.emplace_back();
    Fields& lines = parts.back();
    if (style.comments) lines.push_back(sample.comment);
    if (style.empty_rows) lines.insert(lines.end(), {"", style.separator});
    Fields row = sample.rows[i];
    if (style.extra_column) row.emplace_back(i == 0 && HasHeader(sample) ? "km" : "0.5");
    lines.push_back(WriteRow(row, style));
  }

  std::vector<File> files;
  for (const Fields& lines : parts) {
    const std::string text = (style.mark ? "\ufeff" : "") + absl::StrJoin(lines, style.ending) +
                             (style.final_ending ? style.ending : "");
    files.push_back({style.gzip ? Gzip(text) : text, {sample.name, lists_vertices}});
  }
  if (lists_vertices) files.push_back({"1 2\n"});
  return files;
}

void ExpectTheCleanGraph(const Sample& sample, const Form& first, const Form& second) {
  if (((first.needs | second.needs) & ~sample.traits) != 0) return;
  Style style;
  first.apply(style);
  second.apply(style);
  const std::vector<File> files = Write(sample, style);
  try {
    const EdgeList graph = ReadFiles(files, {}, 5).edges;
    if (EdgesOf(graph) == sample.edges && (sample.ids.empty() || IdsOf(graph.ids) == sample.ids)) {
      return;
    }
    ADD_FAILURE() << first.name << " and " << second.name << " misread " << sample.name << " as "
                  << EdgesOf(graph) << " among " << absl::StrJoin(IdsOf(graph.ids), "|");
  } catch (const Error& error) {
    ADD_FAILURE() << first.name << " and " << second.name << ": " << error.what();
  }
}

TEST(SavedForms, AloneOrInPairsGiveTheSameGraphAsACleanFile) {
  for (const Sample& sample : kSamples) {
    for (size_t first = 0; first < std::size(kForms); ++first) {
      for (size_t second = first; second < std::size(kForms); ++second) {
        ExpectTheCleanGraph(sample, kForms[first], kForms[second]);
      }
    }
  }
}

}  // namespace
}  // namespace hopwave::testing
