#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "base/mappings.h"
#include "base/memory.h"
#include "base/polling.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "base/thread_team.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

TEST(Text, QuotingKeepsAUsersTextOnOneHarmlessLine) {
  EXPECT_EQ(Quote("Rennesøy"), "\"Rennesøy\"");
  EXPECT_EQ(Quote("a\n\x1b[31m\"\xff"), R"("a\n\x1b[31m\"\xff")");
  EXPECT_EQ(Quote(std::string(500, 'x')), '"' + std::string(200, 'x') + "\"...");
}

TEST(Text, SizesHaveTheLargestUnitThatFits) {
  EXPECT_EQ(FormatBytes(1023), "1023 B");
  EXPECT_EQ(FormatBytes(3 << 19), "1.5 MiB");
  EXPECT_EQ(FormatBytes(UINT64_MAX), "16.0 EiB");
}

TEST(Memory, ABudgetRefusesWhatDoesNotFitWithTheNumbers) {
  MemoryBudget budget(100);
  budget.Reserve(60);
  EXPECT_THAT([&] { budget.Reserve(41); },
              Raises(ErrorCode::kResourceExhausted, "41 B more is needed, and 60 B of"));
  EXPECT_THAT([&] { budget.Require(UINT64_MAX); }, Raises(ErrorCode::kResourceExhausted, "EiB"));
  budget.Reserve(40);
  EXPECT_EQ(budget.used(), 100);
}

TEST(Memory, ArraysOfAnySizeAreAlignedAndChargedWhileTheyLive) {
  for (const size_t size : {size_t{1}, (size_t{2} << 20) - 1, (size_t{5} << 20) + 3}) {
    const uint64_t before = HostBudget().used();
    {
      const Array<uint8_t> array(size, 7);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(array.data()) % kCacheLine, 0);
      EXPECT_EQ(array.back(), 7);
      EXPECT_EQ(HostBudget().used(), before + size);
    }
    EXPECT_EQ(HostBudget().used(), before);
  }
}

TEST(Threads, MembersSeeEachOthersWritesAfterMeeting) {
  ThreadTeam team(5);
  std::vector<int> values(5);
  for (int round = 0; round < 300; ++round) {
    team.Run([&](int member) {
      values[member] = round;
      team.Meet();
      EXPECT_THAT(values, ::testing::Each(round));
    });
  }
}

TEST(Threads, RangesCoverEveryIndexOnce) {
  ThreadTeam team(3);
  for (const size_t count : {0, 1, 7, 8, 1000}) {
    std::vector<int> visits(count);
    team.ForEachRange(count, 7, [&](int /*member*/, IndexRange range) {
      for (size_t i = range.begin; i < range.end; ++i) ++visits[i];
    });
    EXPECT_EQ(std::ranges::count(visits, 1), count);
  }
}

TEST(Threads, BreakingABarrierReleasesItsWaiters) {
  Barrier barrier(3);
  const std::jthread waiter([&] { EXPECT_FALSE(barrier.Meet()); });
  barrier.Break();
  EXPECT_FALSE(barrier.Meet());
}

TEST(Threads, PollingEndsAtTheFirstYes) {
  for (const auto eager_for : {std::chrono::nanoseconds(0), std::chrono::nanoseconds::max()}) {
    int polls = 0;
    PollUntil([&] { return ++polls == 20; }, eager_for);
    EXPECT_EQ(polls, 20);
  }
}

TEST(Threads, PollingNapsOnceItIsNoLongerEager) {
  const Stopwatch watch;
  int late_polls = 0;
  const auto is_over = [&] {
    const double waited = Milliseconds(watch.elapsed());
    if (waited > 20) ++late_polls;
    return waited > 40;
  };
  PollUntil(is_over, std::chrono::milliseconds(1));
  EXPECT_LT(late_polls, 1000);  // A slow host only makes fewer.
}

TEST(Threads, OnlySlowYieldsInARowStopAThreadFromYielding) {
  const auto at = [](int milliseconds) {
    return YieldHistory::Time(std::chrono::hours(1) + std::chrono::milliseconds(milliseconds));
  };
  YieldHistory history;
  history.Note(at(0), at(3));
  history.Note(at(3), at(3));
  history.Note(at(10), at(13));
  EXPECT_TRUE(history.Allows(at(13)));

  history.Note(at(13), at(16));
  EXPECT_FALSE(history.Allows(at(35)));
  EXPECT_TRUE(history.Allows(at(36)));

  history.Note(at(36), at(39));  // The host is still busy, and one try shows it.
  EXPECT_FALSE(history.Allows(at(58)));

  history.Note(at(59), at(59));
  history.Note(at(70), at(73));
  EXPECT_TRUE(history.Allows(at(73)));
}

TEST(Mappings, AFreedBlockIsUsedAgainUnlessItMustGiveWay) {
  const auto is_kept = [](size_t between, size_t room = SIZE_MAX) {
    ReleaseSpareBlocks();
    auto* block = static_cast<char*>(MapBlock(4 * kHugePage, room));
    *block = 1;
    UnmapBlock(block, 4 * kHugePage);
    if (between > 0) UnmapBlock(MapBlock(between, room), between);
    block = static_cast<char*>(MapBlock(4 * kHugePage - 10'000, room));
    const bool kept = *block == 1;
    UnmapBlock(block, 4 * kHugePage - 10'000);
    return kept;
  };
  EXPECT_TRUE(is_kept(0));
  EXPECT_FALSE(is_kept(kHugePage));
  EXPECT_TRUE(is_kept(200 * kHugePage));
  EXPECT_FALSE(is_kept(200 * kHugePage, /*room=*/0));
}

}  // namespace
}  // namespace hopwave::testing
