// The client library, sharing memory with a real server.
#include <fstream>
#include <future>
#include <set>

#include "tests/service/fixtures.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

constexpr int64_t kSharedRows = 50'000;

// How many this process has mapped.
size_t CountRegions() {
  std::ifstream maps("/proc/self/maps");
  size_t count = 0;
  for (std::string line; std::getline(maps, line);) {
    count += line.find("/memfd:hopwave") != std::string::npos ? 1 : 0;
  }
  return count;
}

class Sharing : public ::testing::Test {
 protected:
  Sharing() { std::iota(ids_.begin(), ids_.end(), 0); }

  const Folder folder_;
  Server server_{TestDevices().back(), {"--socket", folder_ / "socket"}};
  const client::Client& far_ = server_.client();
  const client::Client near_{"unix:" + folder_ / "socket"};
  Int64s ids_ = Int64s(kSharedRows);
};

TEST_F(Sharing, LargeAnswersAreThoseOfTcp) {
  EXPECT_TRUE(near_.SharesMemory());
  EXPECT_FALSE(far_.SharesMemory());
  const client::TensorView ids = client::View(ids_);
  LoadWideTree(near_, "g", kSharedRows);
  near_.PutFeatures("g", "x", ids);
  const auto tensors = [&](const client::Client& client) {
    const auto greatest =
        client.Scatter(ids, ids, {.reduce = client::Reduce::kMax, .return_arg = true});
    const auto aggregated = client.Aggregate("g", {{.features = "x", .own_rows = true}});
    const auto sample = client.Sample("g", {.seeds = ids_, .fanouts = {1}});
    EXPECT_TRUE(sample.nodes.integers == ids_);
    return std::vector<client::Tensor>{
        greatest.out,    greatest.arg,        client.Gather(ids, 0, ids).out,
        aggregated.rows, aggregated.own_rows, client.GetFeatures("g", "x"),
        sample.row,      sample.col};
  };
  EXPECT_TRUE(tensors(near_) == tensors(far_));
  EXPECT_TRUE(near_.Components("g").labels == Uint32s(kSharedRows, 0));

  const client::BfsQuery query{.sources = {0}, .output = client::BfsOutput::kParents};
  for (const client::BfsResult& found : {near_.Bfs("g", query), *near_.BfsBatch("g", query)[0]}) {
    EXPECT_TRUE(found.distances == far_.Bfs("g", query).distances);
    ASSERT_EQ(std::set(found.vertices.integers.begin(), found.vertices.integers.end()).size(),
              kSharedRows);
    for (int64_t i = 1; i < kSharedRows; ++i) {
      ASSERT_EQ(found.parents.integers.at(i), (found.vertices.integers[i] - 1) / 1000);
    }
  }
}

TEST_F(Sharing, AnEmptyBufferIsReadInPlaceAndOthersAreCopiedToOneRegion) {
  const Int64s first = {0};
  const auto sum = [&](const client::TensorView& src) {
    return near_.Scatter(src, client::View(first)).out.values<int64_t>()[0];
  };
  const client::Buffer buffer = near_.Empty(client::DType::kInt64, {2 * kSharedRows});
  const size_t regions = CountRegions();
  std::ranges::fill(buffer.values<int64_t>().first(kSharedRows), 1);
  std::ranges::fill(buffer.values<int64_t>().last(kSharedRows), 2);
  EXPECT_EQ(sum(buffer), 3 * kSharedRows);
  EXPECT_EQ(sum(client::View(buffer.values<int64_t>().last(kSharedRows))), 2 * kSharedRows);
  EXPECT_EQ(CountRegions(), regions);
  for (const int64_t value : {4, 5}) {
    EXPECT_EQ(sum(client::View(Int64s(kSharedRows, value))), value * kSharedRows);
    EXPECT_EQ(CountRegions(), regions + 1);
  }
  EXPECT_EQ(far_.Empty(client::DType::kInt64, {kSharedRows}).values<int64_t>().size(), kSharedRows);
  EXPECT_THAT([&] { near_.Empty(client::DType::kInt32, {-1}); },
              Raises(ErrorCode::kInvalidArgument, "shape"));
}

TEST_F(Sharing, TheServerLetsGoOfABufferThatIsFreed) {
  const auto mapped = [&] {
    return ReadFile("/proc/" + std::to_string(server_.process().pid()) + "/maps")
               .find("/memfd:hopwave") != std::string::npos;
  };
  client::Buffer buffer = near_.Empty(client::DType::kInt64, {kSharedRows});
  near_.Scatter(buffer, client::View(Int64s{0}));
  EXPECT_TRUE(mapped());
  buffer = {};
  EXPECT_TRUE(Eventually([&] { return !mapped(); }));
}

TEST_F(Sharing, ThreadsWhoseCallsAreCutOffStillGetOnlyTheirOwnAnswers) {
  const auto work = [&](int64_t thread) {
    for (int64_t round = 0; round < 10; ++round) {
      const Int64s src(kSharedRows, 100 * thread + round);
      client::CallOptions options;
      if (round % 2 == 0) options.timeout = std::chrono::milliseconds(round);
      try {
        const auto result = near_.Scatter(client::View(src), client::View(ids_), {}, options);
        EXPECT_TRUE(std::ranges::equal(result.out.values<int64_t>(), src));
      } catch (const Error& error) {
        EXPECT_TRUE(options.timeout && error.code() == ErrorCode::kDeadlineExceeded)
            << error.what();
      }
    }
  };
  const std::future<void> others[] = {std::async(std::launch::async, work, 1),
                                      std::async(std::launch::async, work, 2)};
  work(0);
}

}  // namespace
}  // namespace hopwave::testing
