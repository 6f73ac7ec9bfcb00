#include "server/rpc/references.h"

#include <utility>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"

namespace hopwave::server {

Reference::Reference(std::string_view text) : name(text.substr(0, text.find('@'))) {
  if (name.size() == text.size()) return;
  if (IsSnapshot(text)) {
    Fail(ErrorCode::kInvalidArgument, "a snapshot only reads; make the change to graph {} itself",
         Quote(name));
  }
  const std::string_view which = text.substr(name.size() + 1);
  staged = which == "staged";
  if (staged) return;
  version = ParseDecimal<uint64_t>(which);
  if (version) return;
  Fail(ErrorCode::kInvalidArgument, "a graph is named as NAME, NAME@staged or NAME@7, not as {}",
       Quote(text));
}

Stage Reference::StageToChange() const {
  if (!version) return staged ? Stage::kStaged : Stage::kActive;
  Fail(ErrorCode::kInvalidArgument,
       "a batch applies to whichever version is there by its turn; name the graph as NAME or "
       "NAME@staged");
}

FoundGraph Locate(const Catalog& catalog, std::string_view reference) {
  const Reference wanted(reference);
  if (!wanted.version) {
    const Stage stage = wanted.staged ? Stage::kStaged : Stage::kActive;
    return {catalog.Find(wanted.name, stage), stage};
  }
  // In this order, a version that is activated meanwhile is still found.
  for (const Stage stage : {Stage::kStaged, Stage::kActive}) {
    try {
      auto graph = catalog.Find(wanted.name, stage);
      if (graph->version() == *wanted.version) return {std::move(graph), stage};
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
    }
  }
  Fail(ErrorCode::kNotFound,
       "version {} of {} is neither serving nor staged; name the graph with no version for the one "
       "that is serving, or hold a snapshot",
       *wanted.version, Quote(wanted.name));
}

}  // namespace hopwave::server
