// Reading files that tests hold as strings.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "graph/readers/read_graph.h"
#include "tests/graph/binary_files.h"
#include "tests/graph/file_list.h"
#include "tests/graph/helpers.h"

namespace hopwave::testing {

constexpr size_t kMiB = size_t{1} << 20;

using Cases = std::vector<std::pair<std::string, std::string>>;

inline EdgeList Read(std::string_view file, const ReadOptions& options = {},
                     uint32_t longest = 1 << 16) {
  return ReadFiles({{std::string(file), {options.file_name}}}, options, longest).edges;
}

// The edges, or the message of the refusal.
inline std::string OutcomeOfAll(const std::vector<File>& files, const ReadOptions& options = {},
                                uint32_t longest = 1 << 16) {
  try {
    return EdgesOf(ReadFiles(files, options, longest).edges);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kInvalidArgument) << error.what();
    return error.what();
  }
}

inline std::string Outcome(std::string_view file, const ReadOptions& options = {},
                           uint32_t longest = 1 << 16) {
  return OutcomeOfAll({{std::string(file), {options.file_name}}}, options, longest);
}

inline std::string Matrix(std::string_view rest) {
  return fmt::format("%%MatrixMarket matrix coordinate {}", rest);
}

// Each file is read whole, byte by byte and gzipped.
inline void ExpectEdges(const Cases& cases, const ReadOptions& options = {}) {
  for (const auto& [file, edges] : cases) {
    EXPECT_EQ(Outcome(file, options), edges) << file;
    EXPECT_EQ(Outcome(file, options, 1), edges) << file;
    EXPECT_EQ(Outcome(Gzip(file), options, 3), edges) << file;
  }
}

inline void ExpectRefusals(const Cases& cases, const ReadOptions& options = {}) {
  for (const auto& [file, message] : cases) {
    EXPECT_THAT(Outcome(file, options), ::testing::HasSubstr(message)) << file;
    EXPECT_EQ(Outcome(file, options, 1), Outcome(file, options)) << file;
  }
}

}  // namespace hopwave::testing
