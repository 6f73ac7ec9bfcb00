// Reading the files that a request names: from its stream, or from under --data-dir.
#pragma once

#include <absl/functional/function_ref.h>

#include "base/checkpoint.h"
#include "graph/readers/read_graph.h"
#include "hopwave/v1/loading.pb.h"
#include "server/access/data_dir.h"

namespace hopwave::server {

// The stream's next chunk, valid until the next call. Null at its end, and from then on.
using NextFileChunk = absl::FunctionRef<const v1::FileChunk*()>;

// Reads the files of one stream. `data_dir` is null if the server has none.
class FileReader {
 public:
  FileReader(NextFileChunk next, const DataDir* data_dir) : next_(next), data_dir_(data_dir) {}

  // Takes the chunks of these files, and no more. `options` are those that `input` has no field
  // for.
  ReadResult Read(const v1::FileInput& input, ReadOptions options, Checkpoint checkpoint);

 private:
  class Sent;

  NextFileChunk next_;
  const DataDir* data_dir_;
  bool ended_ = false;
};

}  // namespace hopwave::server
