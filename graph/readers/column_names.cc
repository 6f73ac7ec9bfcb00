#include "graph/readers/column_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "graph/ids.h"

namespace hopwave {
namespace {

// As PlainName() spells them. Where a header has several pairs, the earliest here counts.
constexpr std::pair<std::string_view, std::string_view> kEndNames[] = {
    {"startid", "endid"},
    {"source", "target"},
    {"src", "dst"},
    {"from", "to"},
    {"fromnodeid", "tonodeid"},
    {"fromnode", "tonode"},
    {"fromid", "toid"},
    {"sourceid", "targetid"},
    {"srcid", "dstid"},
    {"sourcenode", "targetnode"},
    {"source", "destination"},
    {"src", "dest"},
    {"origin", "destination"},
    {"head", "tail"},
    {"node1", "node2"},
    {"id1", "id2"},
};

class PlainNames {
 public:
  explicit PlainNames(const Row& row) : row_(row) {
    for (size_t i = 0; i < row.size(); ++i) names_.push_back(PlainName(row[i]));
  }

  // The column of the earliest of `wanted` that there is. Gremlin's "~from" and Neo4j's ":TYPE" go
  // before a property that is merely called from or type.
  std::optional<size_t> Find(std::initializer_list<std::string_view> wanted) const {
    for (const bool marked : {true, false}) {
      for (const std::string_view name : wanted) {
        for (size_t i = 0; i < names_.size(); ++i) {
          if (names_[i] == name && (!marked || IsMarked(i))) return i;
        }
      }
    }
    return std::nullopt;
  }

  bool IsMarked(size_t i) const { return row_[i].find_first_of("~:") == 0; }

 private:
  const Row& row_;
  std::vector<std::string> names_;
};

std::string LettersOf(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    if (IsWordByte(c)) letters += absl::ascii_tolower(c);
  }
  return letters;
}

}  // namespace

std::string PlainName(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) return LettersOf(name);
  std::string role = LettersOf(name.substr(colon, name.find('(', colon) - colon));
  if (role == "id" || role == "startid" || role == "endid" || role == "type") return role;
  const bool number = role == "int" || role == "long" || role == "float" || role == "double";
  return LettersOf(number ? name.substr(0, colon) : name);
}

std::optional<Columns> FindEdgeColumns(const Row& names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (IsNumber(names[i]) && !IsYear(names[i])) return std::nullopt;
  }
  const PlainNames plain(names);
  for (const auto& [source_name, target_name] : kEndNames) {
    const auto source = plain.Find({source_name});
    const auto target = plain.Find({target_name});
    if (!source || !target) continue;
    // "Flights from Paris to Rome" is no header.
    const size_t apart = std::max(*source, *target) - std::min(*source, *target);
    const auto label = plain.Find({"label"});
    const auto type =
        label && plain.IsMarked(*label) ? label : plain.Find({"type", "edgetype", "relation"});
    const auto weight = plain.Find({"weight"});
    const auto between = (*source + *target) / 2;
    if (names.separator() == ' ' && apart > (type == between || weight == between ? 2 : 1))
      continue;
    return Columns{*source, *target, type, weight};
  }
  return std::nullopt;
}

std::optional<size_t> FindIdColumn(const Row& names) {
  return PlainNames(names).Find({"id", "nodeid", "vertexid", "node", "vertex", "name"});
}

std::string_view IdSpaceOf(std::string_view name) {
  const size_t open = name.find('(', name.find(':'));
  if (open == std::string_view::npos || !name.ends_with(')')) return {};
  return name.substr(open + 1, name.size() - open - 2);
}

bool IsYear(std::string_view text) {
  const int64_t year = ParseIntegerId(text).value_or(0);
  return year >= 1900 && year <= 2100;
}

}  // namespace hopwave
