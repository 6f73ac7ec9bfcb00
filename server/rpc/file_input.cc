#include "server/rpc/file_input.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "server/rpc/requests.h"

namespace hopwave::server {
namespace {

std::vector<FileStart> FilesOf(const v1::FileInput& input) {
  if (!input.name().empty() && !input.parts().empty()) {
    Fail(ErrorCode::kInvalidArgument, "give a lone file's `name` or the `parts`, not both");
  }
  std::vector<FileStart> files;
  if (input.has_vertex_list()) files.push_back({input.vertex_list(), /*lists_vertices=*/true});
  if (input.parts().empty()) files.push_back({input.name()});
  for (const std::string& part : input.parts()) files.push_back({part});
  return files;
}

class OnServer final : public FileSequence {
 public:
  OnServer(std::vector<FileStart> files, const DataDir& folder)
      : files_(std::move(files)), folder_(folder) {
    // A wrong name is refused before a long read, not after it.
    for (const FileStart& file : files_) const DataFile trial(folder_, file.name);
  }

  std::optional<FileStart> NextFile() override {
    if (started_ == files_.size()) return std::nullopt;
    open_.emplace(folder_, files_[started_].name);
    return files_[started_++];
  }

  std::string_view NextBytes() override { return open_->Read(); }

 private:
  const std::vector<FileStart> files_;
  const DataDir& folder_;
  size_t started_ = 0;
  std::optional<DataFile> open_;
};

}  // namespace

class FileReader::Sent final : public FileSequence {
 public:
  Sent(std::vector<FileStart> files, FileReader& stream)
      : files_(std::move(files)), stream_(stream) {}

  std::optional<FileStart> NextFile() override {
    if (started_ == files_.size()) return std::nullopt;
    if (stream_.ended_) {
      Fail(ErrorCode::kInvalidArgument,
           "the stream ended before the file {}; mark each earlier one's end with `end_of_file`",
           Quote(files_[started_].name));
    }
    in_file_ = true;
    return files_[started_++];
  }

  std::string_view NextBytes() override {
    while (in_file_) {
      const v1::FileChunk* chunk = stream_.next_();
      stream_.ended_ = chunk == nullptr;
      in_file_ = chunk != nullptr && !chunk->end_of_file();
      if (chunk != nullptr && !chunk->data().empty()) return chunk->data();
    }
    return {};
  }

 private:
  const std::vector<FileStart> files_;
  FileReader& stream_;
  size_t started_ = 0;
  bool in_file_ = false;
};

ReadResult FileReader::Read(const v1::FileInput& input, ReadOptions options,
                            Checkpoint checkpoint) {
  options.format = DecodeEnum<FileFormat>(input.format(), "format");
  options.columns = {input.source_column(), input.target_column(), input.weight_column(),
                     input.type_column()};
  options.delimiter = ParseDelimiter(input.delimiter());
  options.skip_incomplete = input.skip_incomplete();
  options.edge_columns.assign(input.edge_columns().begin(), input.edge_columns().end());
  options.all_edge_columns = input.all_edge_columns();
  options.time_format = input.time_format();
  if (input.has_has_header()) options.header = input.has_header();
  if (!input.on_server()) {
    Sent files(FilesOf(input), *this);
    return ReadGraph(files, options, checkpoint);
  }
  if (data_dir_ == nullptr) {
    Fail(ErrorCode::kFailedPrecondition,
         "this server reads no files of its own; upload the file, or start the server with "
         "--data-dir DIR");
  }
  OnServer files(FilesOf(input), *data_dir_);
  return ReadGraph(files, options, checkpoint);
}

}  // namespace hopwave::server
