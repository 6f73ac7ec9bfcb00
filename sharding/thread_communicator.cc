#include "sharding/thread_communicator.h"

#include <algorithm>
#include <vector>

#include "base/barrier.h"
#include "base/fail.h"
#include "kernels/merge_kernels.h"

namespace hopwave {
namespace {

constexpr size_t kStagingWords = 8192;

// Where the ranks meet, and show each other their buffers.
struct Table {
  explicit Table(size_t ranks) : barrier(static_cast<int>(ranks)), offers(ranks) {}

  Barrier barrier;
  std::vector<std::span<const Parts>> offers;
};

class ThreadCommunicator final : public Communicator {
 public:
  ThreadCommunicator(std::shared_ptr<Table> table, uint32_t rank, Device& device)
      : table_(std::move(table)),
        rank_(rank),
        device_(device),
        kernels_(device.kernels<MergeKernels>()),
        staging_(device, kStagingWords) {}

  void AllReduceSum(Word* words, size_t count) override { AllReduce(FoldOp::kSum, words, count); }

  void AllReduceMin(uint32_t* numbers, size_t count) override {
    AllReduce(FoldOp::kMinOfHalves, reinterpret_cast<Word*>(numbers), count / 2);
  }

  void AllGather(std::initializer_list<Parts> arrays) override {
    const std::span<const Parts> own(arrays);
    ReadPeers(own, [&](size_t peer, std::span<const Parts> offer) {
      for (size_t i = 0; peer != rank_ && i < own.size(); ++i) {
        device_.Copy(own[i].of(peer), offer[i].of(peer), own[i].bytes_each);
      }
    });
  }

  void AllToAll(Parts send, void* receive) override {
    const Parts inbox{receive, send.bytes_each};
    ReadPeers({&send, 1}, [&](size_t peer, std::span<const Parts> offer) {
      device_.Copy(inbox.of(peer), offer.front().of(rank_), inbox.bytes_each);
    });
  }

  // The offer has a part for each rank.
  void Exchange(UnevenParts send, UnevenParts receive) override {
    std::vector<Parts> own(ranks());
    for (size_t peer = 0; peer < ranks(); ++peer) own[peer].data = send.of(peer).data();
    ReadPeers(own, [&](size_t peer, std::span<const Parts> offer) {
      const std::span<std::byte> to = receive.of(peer);
      if (peer != rank_ && !to.empty()) device_.Copy(to.data(), offer[rank_].data, to.size());
    });
  }

  void Wait() override { device_.Wait(); }
  void Interrupt() override { table_->barrier.Break(); }
  void Abandon() override { Interrupt(); }

 private:
  size_t ranks() const { return table_->offers.size(); }

  // Each rank reduces one share of the words, and then copies the other shares.
  void AllReduce(FoldOp op, Word* words, size_t count) {
    const Parts whole{words, count * sizeof(Word)};
    const auto words_of = [](std::span<const Parts> offer) {
      return static_cast<const Word*>(offer.front().data);
    };
    const IndexRange own = ShareOf(count, rank_, ranks());
    ReadPeers({&whole, 1}, [&](size_t peer, std::span<const Parts> offer) {
      for (size_t at = own.begin; peer != rank_ && at < own.end; at += kStagingWords) {
        const size_t piece = std::min(kStagingWords, own.end - at);
        device_.Copy(staging_.data(), words_of(offer) + at, piece * sizeof(Word));
        kernels_.Fold(op, words + at, staging_.data(), piece, 1);
      }
    });
    ReadPeers({&whole, 1}, [&](size_t peer, std::span<const Parts> offer) {
      const IndexRange share = ShareOf(count, peer, ranks());
      if (peer == rank_ || share.size() == 0) return;
      device_.Copy(words + share.begin, words_of(offer) + share.begin, share.size() * sizeof(Word));
    });
  }

  // Shows `own` to the others, and calls read(rank, its offer) for every rank. No rank goes on
  // until all have finished reading.
  template <typename Read>
  void ReadPeers(std::span<const Parts> own, Read read) {
    offer_.assign(own.begin(), own.end());
    table_->offers[rank_] = offer_;
    Meet();
    for (size_t peer = 0; peer < ranks(); ++peer) read(peer, table_->offers[peer]);
    Meet();
  }

  void Meet() {
    device_.Wait();
    if (!table_->barrier.Meet()) Fail(ErrorCode::kUnavailable, "another rank has failed");
  }

  std::shared_ptr<Table> table_;
  uint32_t rank_;
  Device& device_;
  MergeKernels& kernels_;
  DeviceArray<Word> staging_;  // A copy can read any GPU's memory, and a kernel may not.
  std::vector<Parts> offer_;   // A copy, which peers can still read after this rank has raised.
};

}  // namespace

void ConnectThreads(std::span<Rank> ranks) {
  const auto table = std::make_shared<Table>(ranks.size());
  for (Rank& rank : ranks) {
    rank.device->Bind();
    rank.communicator = std::make_unique<ThreadCommunicator>(table, rank.index, *rank.device);
  }
}

}  // namespace hopwave
