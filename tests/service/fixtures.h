// What the service's tests share.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "tests/service/programs.h"

namespace hopwave::testing {

using Uint32s = std::vector<uint32_t>;
using Int64s = std::vector<int64_t>;
using Uint64s = std::vector<uint64_t>;
using Floats = std::vector<float>;

// A suite that runs once for each of TestDevices().
class OnEachBackEnd : public ::testing::TestWithParam<std::string> {
 protected:
  Server& server_ = SharedServer(GetParam());
  const client::Client& client_ = server_.client();
  const Folder folder_;
};

inline std::string NameOfBackEnd(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char c) { return c == ':' || c == ','; }, '_');
  return name;
}

#define ON_EACH_BACK_END(suite) \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::ValuesIn(TestDevices()), NameOfBackEnd)

// Loads 0 > 1 > ... > length - 1.
inline void LoadChain(const client::Client& client, const std::string& name, uint32_t length) {
  Uint32s ids(length);
  std::iota(ids.begin(), ids.end(), 0);
  client.LoadEdges(name, {std::span(ids).first(length - 1), std::span(ids).subspan(1)});
}

// Loads a tree in which vertex v > 0 is a child of (v - 1) / 1000.
inline void LoadWideTree(const client::Client& client, const std::string& name, uint32_t size) {
  Uint32s parents(size - 1);
  Uint32s children(size - 1);
  for (uint32_t v = 1; v < size; ++v) {
    parents[v - 1] = (v - 1) / 1000;
    children[v - 1] = v;
  }
  client.LoadEdges(name, {parents, children});
}

// Loads a -road-> b -road-> c -road-> d, with the short cut a -rail-> hub -rail-> d. The hub also
// has rails to x and y.
inline void LoadRoutes(const client::Client& client, const std::string& name) {
  const Strings from = {"a", "b", "c", "a", "hub", "hub", "hub"};
  const Strings to = {"b", "c", "d", "hub", "d", "x", "y"};
  const Strings types = {"road", "road", "road", "rail", "rail", "rail", "rail"};
  client.LoadEdges(name, {.sources = from, .targets = to, .types = types});
}

inline Strings operator+(Strings left, const Strings& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// What a command that succeeds prints.
inline std::string Answer(const Strings& arguments, const Surroundings& surroundings = {}) {
  const Outcome outcome = Hopwave(arguments, surroundings);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  return outcome.out;
}

// Matches the Outcome of a program that gave `status`, said `text`, and printed no answer.
MATCHER_P2(FailsWith, status, text, "") {
  return arg.status == status && arg.out.empty() && arg.err.find(text) != std::string::npos;
}

inline void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << "status " << outcome.status << "\nout: " << outcome.out << "\nerr: " << outcome.err;
}

}  // namespace hopwave::testing
