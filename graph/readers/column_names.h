// What the name of a column says about it.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hopwave {

using Names = std::span<const std::string>;

// Only the first columns of a wider table are reported.
inline constexpr size_t kMaxReportedColumns = 256;

// The column of the earliest of `wanted` that there is. Letter case, punctuation and Neo4j's
// annotations do not count, so "person:START_ID(People)" is "startid" and "Weight:float" is
// "weight". Gremlin's "~from" and Neo4j's ":TYPE" go before a column that is merely called so.
std::optional<size_t> FindKnown(Names names, std::initializer_list<std::string_view> wanted);

// The column that a user means by `name`: as written, in any letter case, or less its annotation.
std::optional<size_t> FindNamed(Names names, const std::string& name);

// The source's and the target's column, if the names hold a well-known pair.
std::optional<std::pair<size_t, size_t>> FindEnds(Names names);

// For names that hold one: whether another pair may as well be meant, as in
// sender,receiver,from,to.
bool HasRivalEnds(Names names);

// The column of a vertex list that holds its ids.
std::optional<size_t> FindIdColumn(Names names);

// Which end a word of the name points to, as "payer" and "assigned_to" do. Nothing for most names.
enum class End { kSource, kTarget };
std::optional<End> EndSuggestedBy(std::string_view name);

// The "People" of ":START_ID(People)", or nothing.
std::string_view IdSpaceOf(std::string_view name);

// A year names a column as often as it is a value.
bool IsYear(std::string_view text);

}  // namespace hopwave
