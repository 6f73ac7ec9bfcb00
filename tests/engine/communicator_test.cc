// The contract of Communicator. It runs on threads, on emulated NCCL, and under mpirun.
#include <gtest/gtest.h>

#include <numeric>
#include <thread>
#include <vector>

#include "base/random.h"
#include "tests/engine/setups.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

// Each communicator cuts large messages, and the last is past all of their pieces.
constexpr std::array<size_t, 4> kWordsEach = {1, 7, 8193, (size_t{1} << 17) + 3};

// What `from` puts in for `to`. Any two differ, and sums of them wrap around.
Array<Word> WordsOf(uint32_t from, uint32_t to, size_t count) {
  Array<Word> words(count);
  for (size_t i = 0; i < count; ++i) words[i] = Mix((Word{from} << 56 | Word{to} << 48) + i + 1);
  return words;
}

// part(r) for each rank in turn.
template <typename Part>
Array<Word> EndToEnd(const Rank& rank, Part part) {
  Array<Word> all;
  for (uint32_t r = 0; r < rank.count; ++r) {
    const Array<Word> words = part(r);
    all.insert(all.end(), words.begin(), words.end());
  }
  return all;
}

class CommunicatorTest : public ::testing::TestWithParam<std::string> {
 protected:
  // Allocating can deadlock against a collective, so each step runs on every rank before the next.
  template <typename Step>
  void OnEveryRank(Step step) {
    std::vector<std::jthread> threads;
    threads.reserve(ranks.size());
    for (Rank& rank : ranks) {
      threads.emplace_back([&] {
        rank.device->Bind();
        step(rank);
      });
    }
  }

  // Calls run(rank, words), where fill(rank) is on its device, and expects right(rank) there.
  template <typename Fill, typename Run, typename Right>
  void Expect(Fill fill, Run run, Right right) {
    std::vector<DeviceArray<Word>> arrays(ranks.front().count);
    OnEveryRank([&](Rank& rank) { arrays[rank.index] = {*rank.device, fill(rank)}; });
    OnEveryRank([&](Rank& rank) {
      const DeviceArray<Word>& words = arrays[rank.index];
      Array<Word> found(words.size());
      run(rank, words.data());
      rank.communicator->Wait();
      rank.device->Copy(found.data(), words.data(), words.bytes());
      rank.device->Wait();
      EXPECT_TRUE(found == right(rank))
          << "rank " << rank.index << ", " << found.size() << " words";
    });
    OnEveryRank([&](Rank& rank) { arrays[rank.index] = {}; });
  }

  std::vector<Rank> ranks = RanksUnderTest(GetParam());
};

TEST_P(CommunicatorTest, AllReduceGivesEveryRankTheSums) {
  for (const size_t count : kWordsEach) {
    Expect([&](Rank& rank) { return WordsOf(rank.index, 0, count); },
           [&](Rank& rank, Word* words) { rank.communicator->AllReduceSum(words, count); },
           [&](Rank& rank) {
             Array<Word> sums(count, 0);
             for (uint32_t from = 0; from < rank.count; ++from) {
               std::ranges::transform(sums, WordsOf(from, 0, count), sums.begin(), std::plus());
             }
             return sums;
           });
  }
}

TEST_P(CommunicatorTest, AllReduceGivesEveryRankTheLeastOfEachNumber) {
  const auto least_halves = [](Word a, Word b) {
    return std::min(a >> 32, b >> 32) << 32 | std::min(a & UINT32_MAX, b & UINT32_MAX);
  };
  for (const size_t count : kWordsEach) {
    Expect([&](Rank& rank) { return WordsOf(rank.index, 0, count); },
           [&](Rank& rank, Word* words) {
             rank.communicator->AllReduceMin(reinterpret_cast<uint32_t*>(words), 2 * count);
           },
           [&](Rank& rank) {
             Array<Word> least(count, UINT64_MAX);
             for (uint32_t from = 0; from < rank.count; ++from) {
               std::ranges::transform(least, WordsOf(from, 0, count), least.begin(), least_halves);
             }
             return least;
           });
  }
}

TEST_P(CommunicatorTest, AllGatherFillsInSeveralArraysOfDifferentSizes) {
  for (const size_t count : kWordsEach) {
    const auto both = [&](const Rank& rank, bool own_only) {
      const auto array = [&](size_t each) {
        return EndToEnd(rank, [&](uint32_t from) {
          return own_only && from != rank.index ? Array<Word>(each, 0) : WordsOf(from, 0, each);
        });
      };
      Array<Word> words = array(count);
      for (const Word word : array(2)) words.push_back(word);
      return words;
    };
    Expect([&](Rank& rank) { return both(rank, /*own_only=*/true); },
           [&](Rank& rank, Word* words) {
             rank.communicator->AllGather(
                 {{words, count * sizeof(Word)}, {words + rank.count * count, 2 * sizeof(Word)}});
           },
           [&](Rank& rank) { return both(rank, /*own_only=*/false); });
  }
}

TEST_P(CommunicatorTest, AllToAllDeliversEachPartAndKeepsWhatWasSent) {
  for (const size_t count : kWordsEach) {
    const auto sent_and = [&](const Rank& rank, auto received) {
      Array<Word> words =
          EndToEnd(rank, [&](uint32_t to) { return WordsOf(rank.index, to, count); });
      const Array<Word> inbox = EndToEnd(rank, received);
      words.insert(words.end(), inbox.begin(), inbox.end());
      return words;
    };
    Expect(
        [&](Rank& rank) { return sent_and(rank, [&](uint32_t) { return Array<Word>(count, 0); }); },
        [&](Rank& rank, Word* words) {
          rank.communicator->AllToAll({words, count * sizeof(Word)}, words + rank.count * count);
        },
        [&](Rank& rank) {
          return sent_and(rank, [&](uint32_t from) { return WordsOf(from, rank.index, count); });
        });
  }
}

TEST_P(CommunicatorTest, AnExchangeDeliversPartsOfUnevenSizesAndLeavesARanksOwn) {
  for (const size_t count : kWordsEach) {
    // Some parts are empty.
    const auto part = [&](uint32_t from, uint32_t to) {
      return WordsOf(from, to, (from + 2 * to + 1) % 3 * count);
    };
    const auto sent_and_received = [&](const Rank& rank, bool delivered) {
      Array<Word> words = EndToEnd(rank, [&](uint32_t to) { return part(rank.index, to); });
      const Array<Word> inbox = EndToEnd(rank, [&](uint32_t from) {
        const Array<Word> sent = part(from, rank.index);
        return delivered && from != rank.index ? sent : Array<Word>(sent.size(), 0);
      });
      words.insert(words.end(), inbox.begin(), inbox.end());
      return words;
    };
    Expect([&](Rank& rank) { return sent_and_received(rank, /*delivered=*/false); },
           [&](Rank& rank, Word* words) {
             std::vector<uint64_t> out = {0};
             std::vector<uint64_t> in = {0};
             for (uint32_t peer = 0; peer < rank.count; ++peer) {
               out.push_back(out.back() + part(rank.index, peer).size());
               in.push_back(in.back() + part(peer, rank.index).size());
             }
             rank.communicator->Exchange(
                 {reinterpret_cast<std::byte*>(words), sizeof(Word), out},
                 {reinterpret_cast<std::byte*>(words + out.back()), sizeof(Word), in});
           },
           [&](Rank& rank) { return sent_and_received(rank, /*delivered=*/true); });
  }
}

// This is the last, since a process can join MPI only once.
TEST_P(CommunicatorTest, ARankThatGivesUpReleasesItsPeers) {
  std::vector<DeviceArray<Word>> words(ranks.front().count);
  OnEveryRank([&](Rank& rank) { words[rank.index] = {*rank.device, Array<Word>(1, 0)}; });
  OnEveryRank([&](Rank& rank) {
    const auto sum = [&] {
      rank.communicator->AllReduceSum(words[rank.index].data(), 1);
      rank.communicator->Wait();
    };
    if (rank.index + 1 < rank.count) {
      EXPECT_THAT(sum, Raises(ErrorCode::kUnavailable, "rank"));
    }
    GiveUp(rank);
  });
  OnEveryRank([&](Rank& rank) { words[rank.index] = {}; });
}

std::vector<std::string> SeveralRanksInOneProcess() {
  std::vector<std::string> all = DevicesInOneProcess();
  std::erase_if(all, [](const std::string& devices) {
    return devices == "cpu" || devices == "cuda:0" || devices.ends_with(kWideGrids);
  });
  return all;
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(CommunicatorTest);
INSTANTIATE_TEST_SUITE_P(On, CommunicatorTest, ::testing::ValuesIn(SeveralRanksInOneProcess()),
                         [](const auto& test) { return AsTestName(test.param); });

}  // namespace
}  // namespace hopwave::testing
