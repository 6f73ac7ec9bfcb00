// What becomes of an id on its way through a spreadsheet or a table of floats.
#pragma once

#include <string_view>

#include "graph/id_map.h"

namespace hopwave {

// The "7" of "7.0", as a column of reals is saved. Empty for anything else.
std::string_view IntegerPartOfWholeReal(std::string_view id);

// Whether a spreadsheet would run `text` as a formula, apart from any apostrophes at its start. A
// CSV file gives such a text one apostrophe more.
bool NeedsGuard(std::string_view text);

// `text` less that apostrophe, if it has one.
std::string_view Unguarded(std::string_view text);

// For an id that `ids` lacks. Raises kInvalidArgument if it is one of them in one of those
// spellings, which must not pass for a stranger.
void RefuseOtherSpelling(const IdMap& ids, const VertexId& id);

}  // namespace hopwave
