#include "engine/index/lookup.h"

#include "base/prefetch.h"

namespace hopwave {
namespace {

// Nothing notes what has been asked before, so past this many arcs a search is the better way.
constexpr uint32_t kArcsPerRefinement = 256;

}  // namespace

[[gnu::flatten]] void Lookup::Judge(const ReachLabels& labels, const Ends& sources,
                                    const Ends& targets, size_t count) {
  const uint8_t* const sketches = labels.sketches.data();
  const auto last = static_cast<Vertex>(labels.sketches.size() - 1);
  const Trust trust = labels.trust;
  std::array<std::array<uint8_t, kMostPairs>, 2> read;
  std::array<Verdict, kMostPairs> first;
  for (size_t i = 0; i < count; ++i) {
    const bool plain = sources[i] != targets[i] && std::max(sources[i], targets[i]) <= last;
    read[0][i] = plain ? sketches[sources[i]] : ReachLabels::kSilentSketch;
    read[1][i] = plain ? sketches[targets[i]] : ReachLabels::kSilentSketch;
  }
  for (size_t i = 0; i < count; ++i)
    first[i] = ReachLabels::BySketches(read[0][i], read[1][i], trust);
  sketched_ = labels.has_large_core ? first : decltype(first){};

  std::array<uint8_t, kMostPairs + 1> left;
  size_t lefts = 0;
  for (size_t i = 0; i < count; ++i) {
    left[lefts] = static_cast<uint8_t>(i);
    lefts += first[i] == Verdict::kOpen ? 1 : 0;
  }
  for (const size_t i : std::span(left).first(lefts)) {
    Prefetch(&labels.lines[std::min(sources[i], last)]);
    Prefetch(&labels.lines[std::min(targets[i], last)]);
  }
  open_.clear();
  for (const uint32_t i : std::span(left).first(lefts)) {
    if (std::max(sources[i], targets[i]) > last) continue;
    first[i] = sources[i] == targets[i] ? Verdict::kYes : labels.ByLines(sources[i], targets[i]);
    if (first[i] == Verdict::kOpen) open_.push_back({{sources[i], targets[i]}, i});
  }
  verdicts_ = first;
}

// A pair counts as a no for as long as all its questions are being followed up.
void Lookup::Refine(const ReachLabels& labels) {
  if (open_.empty() || topology_.host() == nullptr) return;
  std::array<uint32_t, kMostPairs> allowances;
  for (const Question& question : open_) {
    verdicts_[question.pair] = Verdict::kNo;
    allowances[question.pair] = kArcsPerRefinement;
  }
  while (!open_.empty()) {
    ChooseEnds(allowances);
    open_.clear();
    for (const Side side : kBothWays) AskOfNeighbors(labels, side);
  }
}

void Lookup::ChooseEnds(std::span<uint32_t> allowances) {
  const HostRows& out = topology_.host()->Along(Direction::kOut);
  const HostRows& in = topology_.host()->Along(Direction::kIn);
  for (const Side side : kBothWays) {
    chosen_[side].clear();
    rows_[side].clear();
  }
  for (const Question& question : open_) {
    out.PrefetchDegree(question.ends.from);
    in.PrefetchDegree(question.ends.to);
  }
  for (const Question& question : open_) {
    if (verdicts_[question.pair] != Verdict::kNo) continue;
    const uint64_t forward = out.Degree(question.ends.from);
    const uint64_t fewer = std::min(forward, in.Degree(question.ends.to));
    if (fewer > allowances[question.pair]) {
      verdicts_[question.pair] = Verdict::kOpen;
      continue;
    }
    allowances[question.pair] -= fewer;
    const Side side = fewer == forward ? Side::kOut : Side::kIn;
    chosen_[side].push_back(question);
    rows_[side].push_back(side == Side::kOut ? question.ends.from : question.ends.to);
  }
}

[[gnu::flatten]] void Lookup::AskOfNeighbors(const ReachLabels& labels, Side side) {
  constexpr size_t kAhead = 16;
  const auto end = side == Side::kOut ? &Edge::from : &Edge::to;
  next_.clear();
  ArcReader(topology_, {}, kNoColumn, NeverStop)
      .AnyArc(rows_[side], side, [&](size_t i, const ListedArc& arc) {
        next_.emplace_back(chosen_[side][i]).ends.*end = arc.to;
        return false;
      });
  for (size_t i = 0, fetched = 0; i < next_.size(); ++i) {
    for (; fetched < std::min(i + kAhead, next_.size()); ++fetched) {
      Prefetch(&labels.sketches[next_[fetched].ends.*end]);
      Prefetch(&labels.lines[next_[fetched].ends.*end]);
    }
    const Question& question = next_[i];
    if (verdicts_[question.pair] == Verdict::kYes) continue;
    const Verdict verdict = labels.Judge(question.ends.from, question.ends.to);
    if (verdict == Verdict::kYes) verdicts_[question.pair] = verdict;
    if (verdict == Verdict::kOpen) open_.push_back(question);
  }
}

}  // namespace hopwave
