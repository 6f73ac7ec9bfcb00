// The answers of the stateless calls, on every kind of device.

#include <gmock/gmock.h>

#include <cmath>

#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

constexpr auto kFloat = DType::kFloat32;

Tensor Index(const Numbers& numbers) { return MakeTensor(DType::kInt64, numbers); }

class ScatterTest : public ::testing::TestWithParam<std::string> {
 protected:
  TensorResult ScatterAdd(const Tensor& src, const Tensor& index,
                          std::optional<int64_t> size = {}) {
    return Compute(engine.shared_scheduler(),
                   Resolve(ScatterAddQuery{src.view(), index.view(), size}));
  }

  Numbers Scatter(const Numbers& src, const Numbers& index, int64_t size, Reduce reduce,
                  DType dtype = kFloat, bool arg = false) {
    const TensorResult result = Compute(
        engine.shared_scheduler(),
        Resolve(ScatterQuery{
            MakeTensor(dtype, src).view(), Index(index).view(), -1, size, reduce, {}, arg}));
    return NumbersOf((arg ? *result.arg : result.out).view());
  }

  Engine engine = OpenEngine(GetParam());
};

TEST_P(ScatterTest, RowsAreAddedByIndex) {
  const Tensor out =
      ScatterAdd(MakeTensor(kFloat, {1, 2, 3, 4, 5, 6}, {{3, 2}}), Index({0, 1, 0})).out;
  EXPECT_THAT(out.shape, ElementsAre(2, 2));
  EXPECT_THAT(NumbersOf(out.view()), ElementsAre(6, 8, 3, 4));
}

TEST_P(ScatterTest, EachReductionHasItsKnownAnswerInEveryDType) {
  for (const DType dtype : kDTypes) {
    SCOPED_TRACE(NameOf(dtype));
    const auto run = [&](Reduce reduce, bool arg = false) {
      return Scatter({-3, -1, 4}, {0, 0, 2}, 4, reduce, dtype, arg);
    };
    EXPECT_THAT(run(Reduce::kSum), ElementsAre(-4, 0, 4, 0));
    EXPECT_THAT(run(Reduce::kMean), ElementsAre(-2, 0, 4, 0));
    EXPECT_THAT(run(Reduce::kMul), ElementsAre(3, 1, 4, 1));
    EXPECT_THAT(run(Reduce::kMin), ElementsAre(-3, 0, 4, 0));
    EXPECT_THAT(run(Reduce::kMax), ElementsAre(-1, 0, 4, 0));
    EXPECT_THAT(run(Reduce::kMax, true), ElementsAre(1, 3, 2, 3));
  }
}

TEST_P(ScatterTest, TheAwkwardCasesAreRight) {
  EXPECT_THAT(Scatter({}, {}, 2, Reduce::kMax), ElementsAre(0, 0));
  EXPECT_THAT(Scatter(Numbers(1000, 100), Numbers(1000, 0), 1, Reduce::kMean, DType::kFloat16),
              ElementsAre(100));
  EXPECT_THAT(Scatter({1e8, 1, -1e8}, {0, 0, 0}, 1, Reduce::kSum), ElementsAre(0));
  EXPECT_THAT(Scatter({-5}, {0}, 2, Reduce::kMax), ElementsAre(-5, 0));
  const Numbers odd = {NAN, 2, -HUGE_VAL, 2, NAN, NAN};
  const Numbers index = {0, 0, 1, 2, 2, 2};
  for (const Reduce reduce : {Reduce::kMin, Reduce::kMax}) {
    EXPECT_THAT(Scatter(odd, index, 3, reduce), ElementsAre(IsNan(), -INFINITY, IsNan()));
    EXPECT_THAT(Scatter(odd, index, 3, reduce, kFloat, true), ElementsAre(0, 2, 4));
  }
}

TEST_P(ScatterTest, NaNsWinInRowsThatAreWideEnoughForVectors) {
  constexpr int kWidth = 83;
  Numbers values(3 * kWidth);
  for (int c = 0; c < kWidth; ++c) {
    for (int e = 0; e < 3; ++e) values[e * kWidth + c] = c % 4 == e ? std::nan("") : (c + e) % 3;
  }
  for (const DType dtype : {kFloat, DType::kFloat64, DType::kFloat16}) {
    for (const Reduce reduce : {Reduce::kMin, Reduce::kMax}) {
      const Tensor src = MakeTensor(dtype, values, {{3, kWidth}});
      const Numbers out = NumbersOf(
          Compute(engine.shared_scheduler(),
                  Resolve(ScatterQuery{src.view(), Index({0, 0, 0}).view(), 0, 1, reduce}))
              .out.view());
      for (int c = 0; c < kWidth; ++c) {
        EXPECT_TRUE(c % 4 < 3 ? std::isnan(out[c]) : out[c] == (reduce == Reduce::kMin ? 0 : 2))
            << c;
      }
    }
  }
}

TEST_P(ScatterTest, AnElementsOwnValueCountsOnlyIfAsked) {
  const auto run = [&](Reduce reduce, bool include_self) {
    return NumbersOf(Compute(engine.shared_scheduler(),
                             Resolve(ScatterReduceQuery{
                                 MakeTensor(kFloat, {10, 7}).view(), 0, Index({0, 0}).view(),
                                 MakeTensor(kFloat, {2, 4}).view(), reduce, include_self}))
                         .out.view());
  };
  EXPECT_THAT(run(Reduce::kSum, true), ElementsAre(16, 7));
  EXPECT_THAT(run(Reduce::kMean, true), ElementsAre(16.0F / 3, 7));
  EXPECT_THAT(run(Reduce::kSum, false), ElementsAre(6, 7));
  EXPECT_THAT(run(Reduce::kMean, false), ElementsAre(3, 7));
  EXPECT_THAT(run(Reduce::kAssign, true), ElementsAre(4, 7));
}

TEST_P(ScatterTest, AnInputThatRepeatsIsNotWrittenOutToGatherFromIt) {
  const Tensor row = MakeTensor(kFloat, {7, 8});
  const Tensor index = MakeTensor(DType::kInt64, {1e12, 5}, {{1, 2}});
  const GatherQuery query{row.view().Stretched({int64_t{1} << 50, 2}), 0, index.view()};
  EXPECT_THAT(NumbersOf(Compute(engine.shared_scheduler(), Resolve(query)).out.view()),
              ElementsAre(7, 8));
}

TEST_P(ScatterTest, ABadCallIsRefusedAndTheNextWorks) {
  const Tensor src = MakeTensor(kFloat, {1, 2, 3}, {{3, 1}});
  EXPECT_THAT([&] { ScatterAdd(src, Index({0, 2, 1}), 2); },
              Raises(ErrorCode::kInvalidArgument, "index[1] is 2"));
  EXPECT_THAT([&] { ScatterAdd(src, Index({0, 0, -1})); },
              Raises(ErrorCode::kInvalidArgument, "index[2] is -1"));
  EXPECT_THAT([&] { ScatterAdd(src, Index({0})); },
              Raises(ErrorCode::kInvalidArgument, "must be [3]"));
  EXPECT_THAT([&] { ScatterAdd(Index({1}), Index({0})); },
              Raises(ErrorCode::kInvalidArgument, "[E, D]"));
  EXPECT_THAT([&] { ScatterAdd(src, Index({0, 0, 1e18})); },
              Raises(ErrorCode::kResourceExhausted, "dim_size"));
  const auto expired = [] { throw Error(ErrorCode::kDeadlineExceeded, "too late"); };
  EXPECT_THAT(
      [&] {
        Compute(engine.shared_scheduler(),
                Resolve(ScatterAddQuery{src.view(), Index({0, 0, 0}).view()}), expired);
      },
      Raises(ErrorCode::kDeadlineExceeded, "too late"));
  EXPECT_THAT(NumbersOf(ScatterAdd(src, Index({1, 1, 1})).out.view()), ElementsAre(0, 6));
}

TEST_P(ScatterTest, RandomCallsAgreeWithTheReference) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    ASSERT_EQ(FaultInRandomTensorCall(engine, seed), "") << "seed " << seed;
  }
}

TEST_P(ScatterTest, RandomCallsAgreeWhenCutIntoTheSmallestJobs) {
  Engine fine = OpenEngine(GetParam(), {.values_per_job = 4});
  for (uint64_t seed = 300; seed < 360; ++seed) {
    ASSERT_EQ(FaultInRandomTensorCall(fine, seed), "") << "seed " << seed;
  }
}

TEST_P(ScatterTest, ALongRowTakesTurnsByItsColumnsAndKeepsItsBits) {
  constexpr int64_t kEntries = 1100;
  constexpr int64_t kWidth = 100;
  Random random(1);
  Numbers values(kEntries * kWidth);
  for (double& value : values) value = static_cast<float>(random.Below(1 << 30)) / 7;
  const Tensor src = MakeTensor(kFloat, values, {{kEntries, kWidth}});
  const Tensor weight = MakeTensor(kFloat, Numbers(kWidth, 3));
  Numbers rows(kEntries, 1);
  rows[5] = 2;
  const Tensor index = Index(rows);
  Engine fine = OpenEngine(GetParam(), {.values_per_job = 100});
  for (const ScatterQuery& query :
       {ScatterQuery{src.view(), index.view(), 0},
        ScatterQuery{src.view(), index.view(), 0, {}, Reduce::kMax, weight.view(), true}}) {
    int whole_turns = 0;
    int fine_turns = 0;
    const auto whole = Compute(engine.shared_scheduler(), Resolve(query), [&] { ++whole_turns; });
    const auto cut = Compute(fine.shared_scheduler(), Resolve(query), [&] { ++fine_turns; });
    EXPECT_GE(fine_turns, whole_turns + 6);
    EXPECT_TRUE(cut.out.bytes == whole.out.bytes);
    EXPECT_TRUE(!query.arg || cut.arg->bytes == whole.arg->bytes);
  }
}

TEST_P(ScatterTest, OnlyTheIndexIsReadBeforeTheValuesHaveArrived) {
  Tensor values = MakeTensor(kFloat, {0, 0, 0});
  const Transport late{.await_values = [&] { std::ranges::fill(values.As<float>(), 2); }};
  const Tensor index = Index({2, 0, 2});
  const auto compute = [&](const auto& query) {
    std::ranges::fill(values.As<float>(), 0);
    return NumbersOf(
        Compute(engine.shared_scheduler(), Resolve(query), NeverStop, late).out.view());
  };
  EXPECT_THAT(compute(ScatterReduceQuery{values.view(), 0, index.view(), values.view()}),
              ElementsAre(4, 2, 6));
  EXPECT_THAT(compute(GatherQuery{values.view(), 0, index.view()}), ElementsAre(2, 2, 2));
}

// The order is part of the contract, so every device must give these very bits.
TEST_P(ScatterTest, LongSumsHaveTheBitsOfPiecesAddedInOrder) {
  for (const auto& [width, size] : {std::pair{1, 70'000}, {4, 300}, {1030, 2}}) {
    Random random(width);
    Numbers index(width > 4 ? 1100 : 40'000 / width);
    for (double& row : index) row = random.Below(2) == 0 ? size - 1 : random.Below(size);
    Numbers values(index.size() * width);
    for (double& value : values) value = static_cast<float>(random.Below(1 << 30)) / 7;

    std::vector<uint32_t> counts(size);
    std::vector<float> pieces(size * width);
    std::vector<float> right(pieces.size());
    for (size_t e = 0; e < index.size(); ++e) {
      const auto row = static_cast<size_t>(index[e]);
      const bool full = ++counts[row] % 512 == 0;
      for (size_t at = row * width, c = 0; std::cmp_less(c, width); ++at, ++c) {
        pieces[at] += static_cast<float>(values[e * width + c]);
        if (full) right[at] += std::exchange(pieces[at], 0);
      }
    }
    std::ranges::transform(right, pieces, right.begin(), std::plus());
    Tensor out =
        ScatterAdd(MakeTensor(kFloat, values, {{std::ssize(index), width}}), Index(index)).out;
    EXPECT_TRUE(std::ranges::equal(out.As<float>(), right)) << "width " << width;
  }
}

// On a GPU this is three passes of the sort over many tiles, and copies through several buffers.
TEST(LargeScatter, TheLastOfManyAssignmentsToARowStays) {
  Engine engine = OpenEngine(DevicesUnderTest().front());
  constexpr uint32_t kRows = 540'001;
  Random random(7);
  Numbers index(70'001);
  Numbers values(index.size());
  Numbers right(kRows);
  for (size_t e = 0; e < index.size(); ++e) {
    const uint64_t row = random.Below(20'001) * 27;
    index[e] = static_cast<double>(row);
    right[row] = values[e] = static_cast<double>(e);
  }
  const Tensor input = MakeTensor(DType::kFloat64, Numbers(kRows));
  const TensorResult result = Compute(
      engine.shared_scheduler(),
      Resolve(ScatterReduceQuery{input.view(), 0, Index(index).view(),
                                 MakeTensor(DType::kFloat64, values).view(), Reduce::kAssign}));
  EXPECT_TRUE(NumbersOf(result.out.view()) == right);
}

INSTANTIATE_TEST_SUITE_P(On, ScatterTest, ::testing::ValuesIn(DevicesUnderTest()),
                         [](const auto& test) { return AsTestName(test.param); });

}  // namespace
}  // namespace hopwave::testing
