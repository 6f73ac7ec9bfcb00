#include "engine/bfs/multi_search.h"

#include <algorithm>
#include <bit>

namespace hopwave {
namespace {

uint32_t PlanesFor(const MultiSpec& spec) {
  return spec.distances ? std::bit_width(spec.most_levels + 1) : 0;
}

Array<MultiMark> MarkForAll(SortedVertices vertices) {
  Array<MultiMark> marks;
  marks.reserve(vertices.size());
  for (const Vertex vertex : vertices) marks.push_back({~Word{0}, vertex});
  return marks;
}

}  // namespace

MultiSearch::MultiSearch(Rank& rank, const ShardView& shard, const Tuning& tuning,
                         const MultiSpec& spec)
    : rank_(rank),
      device_(*rank.device),
      kernels_(device_.kernels<MultiKernels>()),
      shard_(shard),

      tuning_(tuning),
      spec_(spec),
      merge_(rank, shard.ownership.padded_vertices(), PlanMultiMerges(tuning, shard.ownership)),
      seen_(device_, shard.ownership.rows()),
      frontier_(device_, shard.ownership.padded_vertices()),
      next_(device_, frontier_.size()),
      distances_(device_, PlanesFor(spec) * MultiView::PlaneWords(shard.ownership.rows())),
      filter_(device_),
      avoided_(device_,
               MarkForAll(Within(spec.rules.filter.avoid, shard.ownership.BaseOf(rank.index),
                                 shard.ownership.rows()))),
      sources_(device_, kMultiSearches),
      reports_(rank),
      cursors_(device_, size_t{spec.most_levels} + 1),
      exported_(device_, spec.distances && !device_.shares_host_memory() ? seen_.size() : 0) {
  view_ = {.forward = shard.edges().Along(spec.rules.direction),
           .backward = shard.edges().Along(Opposite(spec.rules.direction)),
           .filter = filter_.Set(spec.rules.filter),
           .base = shard.ownership.BaseOf(rank.index),
           .rows = shard.ownership.rows(),
           .seen = seen_.data(),
           .frontier = frontier_.data(),
           .next = next_.data(),
           .distances = distances_.data()};
  device_.Fill(frontier_.data(), 0, frontier_.bytes());
  device_.Fill(next_.data(), 0, next_.bytes());
  device_.Wait();
}

void MultiSearch::Start(std::span<const Vertex> sources) {
  std::array<MultiMark, kMultiSearches> marks{};
  auto end = marks.begin();
  for (uint32_t search = 0; search < sources.size(); ++search) {
    if (sources[search] - view_.base >= view_.rows) continue;
    const auto mark = std::ranges::find(marks.begin(), end, sources[search], &MultiMark::vertex);
    if (mark == end) (end++)->vertex = sources[search];
    mark->searches |= BitOf(search);
  }
  running_ = ~Word{0};
  open_edges_ = shard_.arcs * view_.backward.sides;
  history_.clear();
  outcome_ = {.work = {.shared_by = static_cast<uint32_t>(sources.size())}};

  device_.Fill(seen_.data(), 0, seen_.bytes());
  view_.planes = 0;
  device_.Copy(sources_.data(), marks.data(), sizeof(marks));
  kernels_.Put(view_.next, 0, sources_.data(), static_cast<uint32_t>(end - marks.begin()));
  Commit(false);
  kernels_.Put(view_.seen, view_.base, avoided_.data(), static_cast<uint32_t>(avoided_.size()));
}

bool MultiSearch::TakeLevel(const TimeSlice& slice) {
  Spread();
  return Commit(slice.over());
}

bool MultiSearch::Done() {
  const size_t depth = outcome_.level_sizes.size() - 1;
  if (level_edges_ == 0 || spec_.rules.AtDepthLimit(depth)) return true;
  if (depth < spec_.most_levels) return false;
  outcome_.unfinished = running_;
  return true;
}

// Leaves in `next` the searches that come to each of this rank's vertices.
void MultiSearch::Spread() {
  outcome_.work.edges += level_edges_;
  if (PlanMultiLevel(tuning_, level_edges_, open_edges_) == Step::kPull) {
    ++outcome_.work.pull_levels;
    merge_.Refresh(view_.frontier);
    kernels_.Pull(view_, running_);
  } else {
    ++outcome_.work.push_levels;
    if (rank_.count > 1) device_.Fill(next_.data(), 0, next_.bytes());
    kernels_.Push(view_);
    merge_.OrMarks(view_.next, view_.next);
  }
}

// Makes a level of what is new in `next`. Returns whether any rank voted to pause.
bool MultiSearch::Commit(bool vote_to_pause) {
  const auto distance = static_cast<uint32_t>(outcome_.level_sizes.size());
  if (spec_.distances && std::has_single_bit(distance + 1)) {
    const size_t words = MultiView::PlaneWords(view_.rows);
    device_.Fill(view_.distances + view_.planes++ * words, 0, words * sizeof(Word));
  }
  kernels_.Commit(view_, {distance, running_}, reports_.Open(vote_to_pause));
  const std::span<const MultiReport> reports = reports_.Close();

  auto& sizes = outcome_.level_sizes.emplace_back();
  running_ = 0;
  level_edges_ = 0;
  for (const MultiReport& report : reports) {
    history_.push_back(report);
    for (uint32_t search = 0; search < kMultiSearches; ++search) {
      sizes[search] += report.vertices[search];
      if (report.vertices[search] > 0) running_ |= BitOf(search);
    }
    level_edges_ += report.edges;
    open_edges_ -= report.closed_edges;
  }
  return AnyVoted(reports);
}

// In the result, each level has the ranks' parts end to end.
void MultiSearch::Export(uint32_t search, std::span<Label> vertices) {
  std::vector<IndexRange> parts;
  for (size_t i = 0, first = 0; i < history_.size(); first += history_[i++].vertices[search]) {
    if (i % rank_.count == rank_.index)
      parts.push_back({first, first + history_[i].vertices[search]});
  }
  // The deeper levels of other searches need not be looked for, nor their digits read.
  while (!parts.empty() && outcome_.level_sizes[parts.size() - 1][search] == 0) parts.pop_back();
  MultiView view = view_;
  view.planes = std::bit_width(parts.size());

  const bool in_place = device_.shares_host_memory();
  std::vector<uint64_t> starts;
  for (uint64_t listed = 0; const IndexRange part : parts) {
    starts.push_back(in_place ? part.begin : listed);
    listed += part.size();
  }

  const auto levels = static_cast<uint32_t>(parts.size());
  device_.Copy(cursors_.data(), starts.data(), levels * sizeof(uint64_t));
  kernels_.List(view, search, levels, shard_.labels, cursors_.data(),
                in_place ? vertices.data() : exported_.data());
  for (uint32_t distance = 0; !in_place && distance < levels; ++distance) {
    const IndexRange part = parts[distance];
    if (part.size() == 0) continue;
    device_.Copy(&vertices[part.begin], exported_.data() + starts[distance],
                 part.size() * sizeof(Label));
  }
  device_.Wait();
}

}  // namespace hopwave
