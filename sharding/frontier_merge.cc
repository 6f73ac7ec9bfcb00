#include "sharding/frontier_merge.h"

namespace hopwave {

FrontierMerge::FrontierMerge(Rank& rank, size_t words, MergeChoice choice)
    : rank_(rank),
      choice_(choice),
      lanes_(Lanes::For(rank.count)),
      words_(words),
      slice_words_(words_ / rank.count),
      tallies_(*rank.device, rank.count),
      host_tallies_(*rank.device, tallies_.size(), Placement::kPinned) {
  if (alone()) return;
  scratch_ = DeviceArray<Word>(*rank.device, choice.lanes ? words_ * lanes_.width : words_);
  const size_t packet_words = rank.count * Packets{.capacity = choice.packet_capacity}.words_each();
  outbox_ = DeviceArray<Word>(*rank.device, packet_words);
  inbox_ = DeviceArray<Word>(*rank.device, packet_words);
}

Tally* FrontierMerge::Open(bool vote_to_pause) {
  Tally* const own = tallies_.data() + rank_.index;
  rank_.device->Fill(own, 0, sizeof(Tally));
  if (vote_to_pause) rank_.device->Fill(&own->pause, 1, sizeof(own->pause));
  return own;
}

Packets FrontierMerge::Outbox(uint32_t capacity) {
  const Packets outbox{outbox_.data(), rank_.count, capacity};
  rank_.device->Fill(outbox.words, 0, outbox.ranks * outbox.words_each() * sizeof(Word));
  return outbox;
}

Packets FrontierMerge::Deliver(Packets outbox) {
  rank_.communicator->AllToAll({outbox.words, outbox.words_each() * sizeof(Word)}, inbox_.data());
  return {inbox_.data(), outbox.ranks, outbox.capacity};
}

bool FrontierMerge::OrMarks(Word* marks, const Word* visited) {
  if (alone()) return false;
  MergeKernels& kernels = rank_.device->merge_kernels();
  if (choice_.lanes) {
    kernels.Widen(lanes_, scratch_.data(), marks, visited, words_);
    rank_.communicator->AllReduceSum(scratch_.data(), scratch_.size());
    kernels.Narrow(lanes_, marks, scratch_.data(), words_);
  } else {
    rank_.communicator->AllToAll(Slices(marks), scratch_.data());
    kernels.Fold(FoldOp::kOr, marks + rank_.index * slice_words_, scratch_.data(), slice_words_,
                 rank_.count);
  }
  return choice_.lanes;
}

void FrontierMerge::Refresh(Word* bits) {
  if (!alone()) rank_.communicator->AllGather({Slices(bits)});
}

std::span<const Tally> FrontierMerge::Close() {
  if (!alone()) rank_.communicator->AllGather({Tallies()});
  return ReadTallies();
}

std::span<const Tally> FrontierMerge::CloseSharing(Word* bits) {
  if (alone()) return Close();
  if (choice_.sum_disjoint) {
    rank_.communicator->AllReduceSum(bits, words_);
    return Close();
  }
  rank_.communicator->AllGather({Slices(bits), Tallies()});
  return ReadTallies();
}

std::span<const Tally> FrontierMerge::ReadTallies() {
  rank_.device->Copy(host_tallies_.data(), tallies_.data(), tallies_.bytes());
  rank_.communicator->Wait();
  return {host_tallies_.data(), rank_.count};
}

size_t WarmUpWords(const Rank& rank) { return 2 * size_t{rank.count}; }

void WarmUp(Rank& rank, Word* scratch) {
  rank.device->Fill(scratch, 0, WarmUpWords(rank) * sizeof(Word));
  const Parts parts{scratch, sizeof(Word)};
  rank.communicator->AllReduceSum(scratch, rank.count);
  rank.communicator->AllGather({parts});
  rank.communicator->AllToAll(parts, scratch + rank.count);
  rank.communicator->Wait();
}

}  // namespace hopwave
