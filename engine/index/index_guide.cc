#include "engine/index/index_guide.h"

#include <algorithm>

#include "base/prefetch.h"

namespace hopwave {
namespace {

// An item's ends are judged pair by pair, if they make at most so many. Its search is pruned if
// neither has more than a few.
constexpr size_t kMostPairsOfEnds = 4096;
constexpr size_t kMostPruningEnd = 8;

// Asking about a vertex costs a cache miss. Where that seldom helps, few are asked about.
constexpr int32_t kFullPatience = 32;
constexpr int32_t kPatiencePerHelp = 8;
constexpr int32_t kSkippedWhenImpatient = 31;

// What a search costs before it has read any.
constexpr uint64_t kEdgesPerStart = 32;

}  // namespace

IndexGuide::IndexGuide(const Graph& graph, const Rules& rules, Direction direction,
                       bool yes_will_do)
    : graph_(graph),
      keeper_(direction != Direction::kBoth || graph.info().undirected ? &IndexKeeper::Of(graph)
                                                                       : nullptr),
      first_end_(direction == Direction::kIn ? 1 : 0),
      yes_will_do_(yes_will_do),
      has_budget_(rules.max_edges != kNoLimit),
      lookup_(graph.topology()) {
  Refresh();
}

void IndexGuide::Refresh() {
  if (keeper_ == nullptr) return;
  if (use_.pairs + use_.settled + use_.edges > 0) keeper_->Note(graph_, std::exchange(use_, {}));
  if (auto latest = keeper_->For(graph_)) index_ = std::move(latest);
}

bool IndexGuide::SettleEach(const Lookup::Ends& sources, const Lookup::Ends& targets,
                            ReachStatus miss, std::span<ReachStatus> statuses) {
  if (!index_) return false;
  index_->Read([&](const ReachLabels& labels) {
    lookup_.Judge(labels, first_end_ == 0 ? sources : targets, first_end_ == 0 ? targets : sources,
                  statuses.size());
    if (yes_will_do_) lookup_.Refine(labels);
  });
  const auto if_no = static_cast<uint8_t>(miss);
  const auto if_yes = yes_will_do_ ? static_cast<uint8_t>(ReachStatus::kReachable) : uint8_t{0};
  const std::array<Verdict, Lookup::kMostPairs> verdicts = lookup_.verdicts();
  uint16_t settled = 0;
  for (size_t i = 0; i < statuses.size(); ++i) {  // With no branch.
    const uint8_t status = uint8_t{verdicts[i] == Verdict::kNo} * if_no +
                           uint8_t{verdicts[i] == Verdict::kYes} * if_yes;
    statuses[i] = ReachStatus{status};
    settled += uint8_t{status != 0};
  }
  use_.pairs += statuses.size();
  use_.settled += settled;
  return true;
}

Verdict IndexGuide::Between(const ReachLabels& labels, SortedVertices from,
                            SortedVertices to) const {
  Verdict all = Verdict::kNo;
  for (const Vertex source : from) {
    for (const Vertex target : to) {
      const Verdict one = labels.Judge(source, target);
      if (one == Verdict::kNo) continue;
      if (!yes_will_do_) return Verdict::kOpen;
      if (one == Verdict::kYes) return one;
      all = Verdict::kOpen;
    }
  }
  return all;
}

Verdict IndexGuide::Start(Selected& sources, Selected& targets) {
  prunes_ = false;
  if (!index_) return Verdict::kOpen;

  const auto [fewer, more] = std::minmax({sources.most_size(), targets.most_size()});
  if (fewer == 0 || fewer * more > kMostPairsOfEnds) return Verdict::kOpen;
  ends_[first_end_] = sources.Merged();
  ends_[1 - first_end_] = targets.Merged();
  return index_->Read([&](const ReachLabels& labels) {
    const Verdict verdict = Between(labels, ends_[0], ends_[1]);
    use_.settled += verdict != Verdict::kOpen ? 1 : 0;
    // A budget is spent on whole levels, so that pruning one could change where it runs out.
    prunes_ = !has_budget_ && more <= kMostPruningEnd &&
              (yes_will_do_ || !labels.has_large_core ||
               !labels.MayGoThroughCore(ends_[0][0], ends_[1][0]));
    patience_ = kFullPatience;
    return verdict;
  });
}

Verdict IndexGuide::Start(Selected& sources, Selected& targets, size_t pair) {
  prunes_ = false;
  return lookup_.GoesThroughCore(pair) ? Verdict::kOpen : Start(sources, targets);
}

void IndexGuide::NoteSearch(std::optional<ReachStatus> status, uint64_t edges) {
  const bool missed = status == ReachStatus::kUnreachable || status == ReachStatus::kNotWithinDepth;
  if (missed || yes_will_do_) use_.edges += kEdgesPerStart + edges;
}

bool IndexGuide::IsWorthAsking() {
  if (patience_ >= 0) return true;
  ++patience_;
  return false;
}

void IndexGuide::NoteAnswer(bool helped) {
  patience_ = helped ? std::min(patience_ + kPatiencePerHelp, kFullPatience) : patience_ - 1;
  if (patience_ < 0) patience_ = -kSkippedWhenImpatient;
}

bool IndexGuide::Judge(uint32_t end, std::span<const Vertex> found, std::span<Verdict> verdicts) {
  constexpr size_t kAhead = 12;
  std::ranges::fill(verdicts, Verdict::kOpen);
  bool any = false;
  index_->Read([&](const ReachLabels& labels) {
    for (size_t i = 0, fetched = 0; i < found.size(); ++i) {
      if (!IsWorthAsking()) continue;
      const size_t horizon = std::min(found.size(), i + (patience_ > 0 ? kAhead : 0));
      for (fetched = std::max(fetched, i); fetched < horizon; ++fetched) {
        Prefetch(&labels.sketches[found[fetched]]);
        Prefetch(&labels.lines[found[fetched]]);
      }
      verdicts[i] = end == first_end_ ? Between(labels, found.subspan(i, 1), ends_[1])
                                      : Between(labels, ends_[0], found.subspan(i, 1));
      any |= verdicts[i] != Verdict::kOpen;
      if (verdicts[i] == Verdict::kYes) return;
      NoteAnswer(yes_will_do_ || verdicts[i] == Verdict::kNo);
    }
  });
  return any;
}

bool IndexGuide::RulesOut(Vertex vertex) {
  if (!IsWorthAsking()) return false;
  const bool ruled_out = index_->Read([&](const ReachLabels& labels) {
    return Between(labels, {&vertex, 1}, ends_[1]) == Verdict::kNo ||
           Between(labels, ends_[0], {&vertex, 1}) == Verdict::kNo;
  });
  NoteAnswer(ruled_out);
  return ruled_out;
}

}  // namespace hopwave
