#include "graph/readers/column_names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <set>
#include <vector>

#include "base/terms.h"
#include "graph/ids.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

// Where a header has several of these pairs, the earliest here comes first.
constexpr NamePair kEndNames[] = {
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

constexpr size_t kSurePairs =
    3;  // Side by side, the first few are the ends whatever else is there.

// Words that tell the ends apart. The first few, before or after a word for a vertex, make a
// well-known pair too. With any other word they may not: from_date and to_date are no ends.
constexpr NamePair kEndWords[] = {
    {"from", "to"},           {"source", "target"},      {"src", "dst"},
    {"src", "dest"},          {"source", "destination"}, {"origin", "destination"},
    {"start", "end"},         {"orig", "tgt"},           {"payer", "payee"},
    {"sender", "receiver"},   {"sender", "recipient"},   {"caller", "callee"},
    {"follower", "followee"}, {"citing", "cited"},       {"originator", "beneficiary"},
};
constexpr size_t kPairingWords = 7;
constexpr std::string_view kVertexWords[] = {"node", "vertex", "account", "acct",
                                             "user", "entity", "address", "addr",
                                             "ip",   "wallet", "key",     "name"};

std::string LettersOf(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    if (IsWordByte(c)) letters += absl::ascii_tolower(c);
  }
  return letters;
}

std::string PlainName(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) return LettersOf(name);
  std::string role = LettersOf(name.substr(colon, name.find('(', colon) - colon));
  if (role == "id" || role == "startid" || role == "endid" || role == "type") return role;
  const bool of_value =
      role == "int" || role == "long" || role == "float" || role == "double" || role == "string";
  return LettersOf(of_value ? name.substr(0, colon) : name);
}

// "from" for "fromaccountid" and "accountfrom".
std::set<std::pair<std::string, std::string>> SplitsOf(const std::string& plain) {
  std::set<std::pair<std::string, std::string>> splits;
  for (const std::string_view word : kVertexWords) {
    for (const std::string& stem : {std::string(word), std::string(word) + "id"}) {
      if (plain.starts_with(stem)) splits.emplace(plain.substr(stem.size()), stem);
      if (plain.ends_with(stem)) splits.emplace(plain.substr(0, plain.size() - stem.size()), stem);
    }
  }
  return splits;
}

using EndColumns = std::pair<size_t, size_t>;

std::vector<EndColumns> PairsNamed(Names names, std::span<const NamePair> pairs) {
  std::vector<EndColumns> found;
  for (const auto& [source_name, target_name] : pairs) {
    const auto source = FindKnown(names, {source_name});
    const auto target = source ? FindKnown(names, {target_name}) : std::nullopt;
    if (target) found.emplace_back(*source, *target);
  }
  return found;
}

std::vector<EndColumns> PairsWithVertexWords(Names names) {
  std::set<EndColumns> pairs;
  for (size_t source = 0; source < std::min(names.size(), kMaxReportedColumns); ++source) {
    for (const auto& [word, stem] : SplitsOf(PlainName(names[source]))) {
      for (const auto& [from, to] : std::span(kEndWords).first(kPairingWords)) {
        if (word != from) continue;
        const auto target = FindKnown(names, {std::string(to) + stem, stem + std::string(to)});
        if (target) pairs.emplace(source, *target);
      }
    }
  }
  return {pairs.begin(), pairs.end()};
}

}  // namespace

std::optional<size_t> FindKnown(Names names, std::initializer_list<std::string_view> wanted) {
  for (const bool marked : {true, false}) {
    for (const std::string_view name : wanted) {
      for (size_t i = 0; i < names.size(); ++i) {
        if (marked && names[i].find_first_of("~:") != 0) continue;
        if (PlainName(names[i]) == name || absl::EqualsIgnoreCase(names[i], std::string(name)))
          return i;
      }
    }
  }
  return std::nullopt;
}

std::optional<size_t> FindNamed(Names names, const std::string& name) {
  const auto find = [&](auto spell) -> std::optional<size_t> {
    const auto found = std::ranges::find(names, spell(name), spell);
    return name.empty() || found == names.end() ? std::nullopt
                                                : std::optional<size_t>(found - names.begin());
  };
  const auto bare = [](const std::string& text) {
    const size_t start = text.starts_with('#') ? 1 : 0;
    return absl::AsciiStrToLower(text.substr(start, text.find(':', start + 1) - start));
  };
  if (const auto exact = find(std::identity())) return exact;
  const auto any_case = find([](const std::string& text) { return absl::AsciiStrToLower(text); });
  return any_case || name.find(':') != std::string::npos ? any_case : find(bare);
}

std::optional<std::pair<size_t, size_t>> FindEnds(Names names) {
  const std::vector<EndColumns> listed = PairsNamed(names, kEndNames);
  if (!listed.empty()) return listed.front();
  const std::vector<EndColumns> made = PairsWithVertexWords(names);
  return made.size() == 1 ? std::optional(made.front()) : std::nullopt;
}

bool HasRivalEnds(Names names) {
  const EndColumns ends = FindEnds(names).value();
  const std::vector<EndColumns> sure = PairsNamed(names, std::span(kEndNames).first(kSurePairs));
  const bool is_marked = names[ends.first].find_first_of("~:") != std::string::npos;
  if (is_marked || (!sure.empty() && ends.first + 1 == ends.second)) return false;
  const auto has_rival = [&](const std::vector<EndColumns>& pairs) {
    return std::ranges::any_of(pairs, [&](EndColumns other) { return other != ends; });
  };
  return has_rival(PairsNamed(names, kEndNames)) || has_rival(PairsWithVertexWords(names)) ||
         has_rival(PairsNamed(names, std::span(kEndWords).subspan(kPairingWords)));
}

std::optional<size_t> FindIdColumn(Names names) {
  const auto known = FindKnown(names, {"id", "nodeid", "vertexid", "node", "vertex", "name"});
  if (known || names.size() < 2) return known;
  const auto splits = SplitsOf(PlainName(names[0]));
  return !splits.empty() && splits.begin()->first.empty() ? std::optional<size_t>(0) : std::nullopt;
}

std::optional<End> EndSuggestedBy(std::string_view name) {
  std::set<End> ends;
  for (size_t begin = 0, end = 1; begin < name.size(); begin = end++) {
    while (end < name.size() && absl::ascii_isalpha(name[end - 1]) &&
           absl::ascii_isalpha(name[end]) &&
           !(absl::ascii_islower(name[end - 1]) && absl::ascii_isupper(name[end]))) {
      ++end;
    }
    const std::string word = LettersOf(name.substr(begin, end - begin));
    for (const auto& [from, to] : kEndWords) {
      if (word == from || word == to) ends.insert(word == from ? End::kSource : End::kTarget);
    }
  }
  return ends.size() == 1 ? std::optional(*ends.begin()) : std::nullopt;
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
