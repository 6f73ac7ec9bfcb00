// Searches and pairs as the API has them. Each goes to the query that can answer it.
#pragma once

#include "engine/bfs/bfs.h"
#include "engine/paths/paths.h"
#include "engine/reach/reach.h"

namespace hopwave {

// As Bfs(), BfsBatch() and Reach(), but for any filter, cost and columns.
void Answer(const Graph& graph, const BfsQuery& query, BfsResult& result,
            Checkpoint checkpoint = NeverStop, const ResultRoom& wide_room = {});
void AnswerEach(const Graph& graph, const BfsQuery& query, BatchSink sink,
                Checkpoint checkpoint = NeverStop);
void Answer(const Graph& graph, const ReachQuery& query, ReachResult& result,
            Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
