// Half types, shapes and the row form, none of which needs a device.

#include <gmock/gmock.h>

#include <cmath>

#include "tensor/row_form.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;

TensorView Floats(Shape shape, Shape strides = {}) {
  return TensorView::Described("src", DType::kFloat32, std::move(shape), std::move(strides));
}

TensorView IndexOf(const std::vector<int64_t>& values, Shape shape, Shape strides = {}) {
  TensorView view =
      TensorView::Described("index", DType::kInt64, std::move(shape), std::move(strides));
  view.data = reinterpret_cast<const std::byte*>(values.data());
  return view;
}

bool Same(float a, float b) {
  return std::isnan(a) ? std::isnan(b) : BitCast<uint32_t>(a) == BitCast<uint32_t>(b);
}

TEST(Half, ConvertsAsTheCompilersOwnTypeDoes) {
  for (uint32_t bits = 0; bits <= UINT16_MAX; ++bits) {
    const auto wide = static_cast<float>(BitCast<_Float16>(static_cast<uint16_t>(bits)));
    ASSERT_TRUE(Same(static_cast<float>(BitCast<Half>(static_cast<uint16_t>(bits))), wide)) << bits;
  }
  // Every tie, of every size, and the numbers on either side of it.
  for (uint64_t tie = 0; tie <= UINT32_MAX; tie += 1 << 12) {
    for (const uint64_t bits : {tie - 1, tie, tie + 1}) {
      const auto value = BitCast<float>(static_cast<uint32_t>(bits));
      ASSERT_TRUE(Same(static_cast<float>(Half(value)), static_cast<_Float16>(value))) << value;
    }
  }
}

TEST(BFloat16, RoundsToNearestWithTiesToEven) {
  const auto rounded = [](float value) { return static_cast<float>(BFloat16(value)); };
  EXPECT_EQ(rounded(257), 256);
  EXPECT_EQ(rounded(257.01F), 258);
  EXPECT_EQ(rounded(-259), -260);
  EXPECT_EQ(rounded(3.4e38F), INFINITY);
  EXPECT_TRUE(std::isnan(rounded(BitCast<float>(0x7f800001U))));
}

TEST(Arithmetic, IntegersWrapAndTheirMeansRoundDown) {
  EXPECT_EQ(Plus(INT32_MAX, 1), INT32_MIN);
  EXPECT_EQ(Times(INT64_MIN, int64_t{-1}), INT64_MIN);
  EXPECT_EQ(MeanOf(-3, 2), -2);
  EXPECT_EQ(MeanOf(-4, 2), -2);
  EXPECT_EQ(MeanOf(3, 2), 1);
  EXPECT_EQ(MeanOf(INT64_MIN, 1), INT64_MIN);
}

TEST(Shapes, BroadcastFromTheRight) {
  EXPECT_THAT(BroadcastShapes({5, 1, 4}, "a", {3, 1}, "b"), ElementsAre(5, 3, 4));
  EXPECT_THAT(BroadcastShapes({1}, "a", {0}, "b"), ElementsAre(0));
  EXPECT_THAT(BroadcastShapes({}, "a", {2}, "b"), ElementsAre(2));
  EXPECT_THAT([] { BroadcastShapes({2, 3}, "a", {2, 4}, "b"); },
              Raises(ErrorCode::kInvalidArgument, "axis 1"));
}

TEST(Shapes, ChannelsLastViewsStayInsideTheirBytes) {
  for (const TensorView& view :
       {Floats({1, 3, 4, 5}, {60, 1, 15, 3}), Floats({1, 2, 3, 4, 5}, {120, 1, 40, 10, 2})}) {
    EXPECT_EQ(view.extent_bytes(), view.elements() * sizeof(float));
    EXPECT_FALSE(view.row_major());
  }
}

TEST(Shapes, MalformedOnesAreRefusedAndHugeOnesDoNotWrap) {
  EXPECT_THAT([] { Floats({2, -1}); }, Raises(ErrorCode::kInvalidArgument, "negative"));
  EXPECT_THAT([] { Floats({2, 2}, {1}); }, Raises(ErrorCode::kInvalidArgument, "strides"));
  EXPECT_THAT([] { Floats({2}, {-1}); }, Raises(ErrorCode::kInvalidArgument, "negative"));
  EXPECT_THAT([] { Floats(Shape(17, 1)); }, Raises(ErrorCode::kInvalidArgument, "17 axes"));
  EXPECT_GE(Floats({1LL << 32, 1LL << 32}).extent_bytes(), 1ULL << 60);
  EXPECT_GE(Floats({3, 3}, {INT64_MAX, INT64_MAX}).extent_bytes(), 1ULL << 60);
  EXPECT_EQ(Floats({INT64_MAX, 0, INT64_MAX}).extent_bytes(), 0);
}

TEST(Rules, WhatIsAbsurdIsRefusedBeforeAnyDataIsRead) {
  const TensorView index = TensorView::Described("index", DType::kInt64, {3});
  for (const int64_t size : {int64_t{1} << 45, INT64_MAX}) {
    EXPECT_THAT([&] { Resolve(ScatterAddQuery{Floats({3, 2}), index, size}); },
                Raises(ErrorCode::kResourceExhausted, "dim_size"));
  }
  EXPECT_THAT([&] { Resolve(ScatterQuery{Floats({1LL << 40}, {0}), IndexOf({}, {1}), 0}); },
              Raises(ErrorCode::kInvalidArgument, "values"));
}

TEST(RowForm, RowsAreNotCopiedAndOffsetsPassThirtyTwoBits) {
  const std::vector<int64_t> rows = {2, 0, 2};
  // An index that was expanded over the columns, as PyTorch's users write a row scatter.
  ScatterSpec spec =
      Resolve(ScatterQuery{Floats({3, 1 << 24}), IndexOf(rows, {3, 1 << 24}, {1, 0}), 0});
  CheckIndex(spec.indexing);
  RowForm form(spec.indexing);
  EXPECT_EQ(form.width(), 1 << 24);
  EXPECT_THAT(form.keys(), ElementsAre(2, 0, 2));
  EXPECT_FALSE(form.sorted());

  const std::vector<int64_t> zero = {0};
  spec = Resolve(ScatterQuery{Floats({5000, 1 << 20}), IndexOf(zero, {1}), 0, 1});
  RowForm tall(spec.indexing);
  const RowOperand values = tall.Operands(spec.src, {}).values;
  EXPECT_TRUE(tall.sorted());
  EXPECT_EQ(values.bytes.size(), uint64_t{5000} << 22);
  EXPECT_EQ(values.bytes.data(), nullptr);
}

TEST(RowForm, AProductIsNeverWrittenOut) {
  const std::vector<int64_t> rows = {1, 0};
  ScatterSpec spec = Resolve(ScatterQuery{.src = Floats({2, 1, 3}),
                                          .index = IndexOf(rows, {2}),
                                          .dim = 0,
                                          .weight = Floats({2, 2, 1})});
  CheckIndex(spec.indexing);
  RowForm form(spec.indexing);
  const auto [values, weights] = form.Operands(spec.src, spec.weight);
  EXPECT_THAT(values.columns, ElementsAre(0, 1, 2, 0, 1, 2));
  EXPECT_THAT(weights.columns, ElementsAre(0, 0, 0, 1, 1, 1));
  EXPECT_EQ(values.step, 3);
  EXPECT_EQ(weights.step, 2);

  // Here the index differs from head to head, so each head is an item.
  const std::vector<int64_t> by_head = {1, 0, 0, 1};
  spec.indexing.index = IndexOf(by_head, {2, 2, 3}, {2, 1, 0});
  RowForm heads(spec.indexing);
  const RowOperand shared = heads.Operands(spec.src, spec.weight).values;
  EXPECT_THAT(shared.rows, ElementsAre(0, 0, 1, 1));
  EXPECT_EQ(shared.bytes.size(), 6 * sizeof(float));
}

}  // namespace
}  // namespace hopwave::testing
