// Answers as JSON, under the names that the Python client's results have.
#pragma once

#include "client/cpp/traversal.h"
#include "client/explorer/body.h"

namespace hopwave::explorer {

// An integer that a double would round is a string, and so is an infinite value. What is missing is
// null. Paths of more than kMaxReplyValues values in all raise kResourceExhausted.
inline constexpr size_t kMaxReplyValues = 1'000'000;

Json Describe(const client::GraphInfo& graph);
Json Describe(const client::BfsQuery& query, const client::BfsResult& result);
Json Describe(const client::ReachQuery& query, const client::ReachResult& result);
Json Describe(const client::PathsQuery& query, const client::PathsResult& result);

}  // namespace hopwave::explorer
