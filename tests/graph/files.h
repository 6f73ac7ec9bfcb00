// Reading files that tests hold as strings.
#pragma once

#include <gmock/gmock.h>
#include <zlib.h>

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/random.h"
#include "graph/readers/read_graph.h"
#include "tests/graph/helpers.h"

namespace hopwave::testing {

using Cases = std::vector<std::pair<std::string, std::string>>;

// In seeded pieces of 1 to `longest` bytes, each gone when the next is asked for.
inline EdgeList Read(std::string_view file, const ReadOptions& options = {},
                     uint32_t longest = 1 << 16) {
  Random random(file.size());
  std::vector<char> piece;
  const auto next = [&] {
    const auto bytes = file.substr(0, 1 + random.Below(longest));
    file.remove_prefix(bytes.size());
    piece = std::vector<char>(bytes.begin(), bytes.end());
    return std::string_view(piece.data(), piece.size());
  };
  return ReadGraph(next, options);
}

// The edges, or the message of the refusal.
inline std::string Outcome(std::string_view file, const ReadOptions& options = {},
                           uint32_t longest = 1 << 16) {
  try {
    return EdgesOf(Read(file, options, longest));
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kInvalidArgument) << error.what();
    return error.what();
  }
}

inline std::string Gzip(std::string text, int level = Z_BEST_SPEED) {
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()) + 16, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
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
