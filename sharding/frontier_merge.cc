#include "sharding/frontier_merge.h"

namespace hopwave {

FrontierMerge::FrontierMerge(Rank& rank, size_t words, MergeChoice choice)
    : rank_(rank),
      kernels_(rank.device->kernels<MergeKernels>()),
      choice_(choice),
      lanes_(Lanes::For(rank.count)),
      words_(words),
      slice_words_(words_ / rank.count) {
  if (alone()) return;
  scratch_ = DeviceArray<Word>(*rank.device, choice.lanes ? words_ * lanes_.width : words_);
  const size_t packet_words = rank.count * Packets{.capacity = choice.packet_capacity}.words_each();
  outbox_ = DeviceArray<Word>(*rank.device, packet_words);
  inbox_ = DeviceArray<Word>(*rank.device, packet_words);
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
  if (choice_.lanes) {
    kernels_.Widen(lanes_, scratch_.data(), marks, visited, words_);
    rank_.communicator->AllReduceSum(scratch_.data(), scratch_.size());
    kernels_.Narrow(lanes_, marks, scratch_.data(), words_);
  } else {
    rank_.communicator->AllToAll(Slices(marks), scratch_.data());
    kernels_.Fold(FoldOp::kOr, marks + rank_.index * slice_words_, scratch_.data(), slice_words_,
                  rank_.count);
  }
  return choice_.lanes;
}

void FrontierMerge::Refresh(Word* bits) {
  if (!alone()) rank_.communicator->AllGather({Slices(bits)});
}

std::span<const LevelReport> FrontierMerge::CloseSharing(LevelReports<LevelReport>& reports,
                                                         Word* bits) {
  if (alone() || !choice_.sum_disjoint) return reports.Close(Slices(bits));
  rank_.communicator->AllReduceSum(bits, words_);
  return reports.Close();
}

}  // namespace hopwave
