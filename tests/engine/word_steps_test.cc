// Searches take one kind of step or the other, by the processor. This holds both to their meaning.
#include "kernels/cpu/walk/word_steps.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "base/random.h"

namespace hopwave::cpu {
namespace {

template <typename Steps>
void CheckAgainstLoops() {
  constexpr uint32_t kVertices = 4096;
  constexpr Vertex kUntouched = kNoVertex - 1;
  Random random(1);
  for (uint32_t round = 0; round < 2000; ++round) {
    std::vector<Word> bits(kVertices / kWordBits);
    for (uint32_t i = round % 7 * 100; i > 0; --i) SetBit(bits.data(), random.Below(kVertices));
    std::array<Vertex, kWordBits + kNeighborPadding> vertices{};
    for (Vertex& vertex : vertices) vertex = random.Below(kVertices);
    std::array<uint8_t, kWordBits> degrees{};
    for (uint8_t& degree : degrees) degree = random.Below(kLongRow + 1);
    std::array<Word, kWordBits> words{};
    const Word two = BitOf(round % kWordBits) | BitOf(random.Below(kWordBits));
    for (Word& word : words) word = Word{random.Below(UINT32_MAX)} << 32 | random.Below(UINT32_MAX);
    const uint32_t count = round % kLongRow;
    const uint32_t length = round % (kWordBits + 1);
    const uint32_t first = UINT32_MAX - 100 - round;

    Word chosen = 0;
    Word longer = 0;
    Word having = 0;
    Word lacking = 0;
    Word hits = 0;
    uint32_t sum = 0;
    size_t first_hit = length;
    std::vector<Vertex> copied(kWordBits, kUntouched);
    std::vector<Vertex> packed;
    std::vector<Vertex> listed;
    for (uint32_t i = 0; i < kWordBits; ++i) {
      const bool hit = TestBit(bits.data(), vertices[i]);
      if (hit && i < first_hit) first_hit = i;
      if (degrees[i] > count) longer |= BitOf(i);
      if ((words[i] & two) != 0) having |= BitOf(i);
      if ((words[i] & two) != two) lacking |= BitOf(i);
      if (random.Below(8) >= round % 9) continue;
      chosen |= BitOf(i);
      if (hit) hits |= BitOf(i);
      sum += degrees[i];
      copied[i] = vertices[i];
      packed.push_back(vertices[i]);
      listed.push_back(first + i);
    }
    packed.resize(kWordBits, kUntouched);
    listed.resize(kWordBits, kUntouched);

    ASSERT_EQ(Steps::Above(degrees.data(), count), longer);
    ASSERT_EQ(Steps::Unlike(words.data(), two, 0), having);
    ASSERT_EQ(Steps::Unlike(words.data(), two, two), lacking);
    ASSERT_EQ(Steps::Sum(chosen, degrees.data()), sum);
    ASSERT_EQ(Steps::Test(chosen, vertices.data(), bits.data()), hits);
    ASSERT_EQ(Steps::FirstIn(bits.data(), {vertices.data(), length}), first_hit);
    const auto written_by = [&](auto step, auto from) {
      std::vector<Vertex> out(kWordBits, kUntouched);
      step(chosen, from, out.data());
      return out;
    };
    ASSERT_EQ(written_by(Steps::Copy, vertices.data()), copied);
    ASSERT_EQ(written_by(Steps::Pack, vertices.data()), packed);
    ASSERT_EQ(written_by(Steps::List, first), listed);
  }
}

TEST(WordSteps, ThePlainOnesAgreeWithLoops) { CheckAgainstLoops<PlainSteps>(); }

#ifdef HOPWAVE_AVX512
TEST(WordSteps, TheAvx512OnesAgreeWithLoops) {
  if (!HasAvx512()) GTEST_SKIP() << "this processor has no AVX-512";
  CheckAgainstLoops<Avx512Steps>();
}
#endif

}  // namespace
}  // namespace hopwave::cpu
