#include "graph/readers/preamble.h"

#include <algorithm>

#include "base/fail.h"
#include "graph/ids.h"
#include "graph/readers/row.h"

namespace hopwave {

void Preamble::Read(std::string_view comment) {
  Row words;
  words.Split(comment.substr(1), ' ');
  const auto declare = [&](std::string_view count) {
    edges = std::max<int64_t>(ParseIntegerId(count).value_or(0), 0);
  };
  if (comment.starts_with('#')) {
    // "# Nodes: 5 Edges: 8". Some of SNAP's files list each of those edges both ways round.
    if (words.size() == 4 && words[0] == "Nodes:" && words[2] == "Edges:") declare(words[3]);
    return;
  }

  // "% sym unweighted" gives the kinds of the graph and its weights, and then "% 8 5 5" may count
  // its edges and vertices. Under "positive", one row may stand for several edges.
  if (counts_follow_ && words.size() == 3) declare(words[0]);
  counts_follow_ = (words[0] == "sym" || words[0] == "asym") && words[1] != "positive";
  if (words[0] == "sym") undirected = true;
  if (words[0] == "bip") {
    Fail(ErrorCode::kInvalidArgument,
         "this is a bipartite KONECT file, in which one number names a different vertex in each "
         "column; give the two sides different ids and remove this line");
  }
}

}  // namespace hopwave
