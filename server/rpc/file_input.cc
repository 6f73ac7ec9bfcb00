#include "server/rpc/file_input.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave::server {
namespace {

// In the order of FileFormat.
constexpr std::array kFormats = {v1::FILE_FORMAT_EDGE_LIST, v1::FILE_FORMAT_MATRIX_MARKET,
                                 v1::FILE_FORMAT_METIS,     v1::FILE_FORMAT_DIMACS,
                                 v1::FILE_FORMAT_NPY,       v1::FILE_FORMAT_NPZ};

std::optional<FileFormat> DecodeFormat(v1::FileFormat format) {
  if (format == v1::FILE_FORMAT_UNSPECIFIED) return std::nullopt;
  const auto found = std::ranges::find(kFormats, format);
  if (found != kFormats.end()) return static_cast<FileFormat>(found - kFormats.begin());
  Fail(ErrorCode::kInvalidArgument, "format {} is unknown to this server",
       static_cast<int>(format));
}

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
  options.format = DecodeFormat(input.format());
  options.columns = {input.source_column(), input.target_column(), input.weight_column(),
                     input.type_column()};
  options.delimiter = ParseDelimiter(input.delimiter());
  options.skip_incomplete = input.skip_incomplete();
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

v1::ColumnRole Encode(ColumnRole role) { return static_cast<v1::ColumnRole>(role); }

v1::ReadReport Describe(const ReadResult& read) {
  const ReadReport& report = read.report;
  v1::ReadReport message;
  message.set_format(kFormats[static_cast<size_t>(report.format)]);
  message.set_parts(report.parts);
  message.set_vertex_list(report.vertex_list);
  if (report.delimiter != '\0') message.set_delimiter(&report.delimiter, 1);
  message.set_has_header(report.header);
  for (const ColumnReport& column : report.columns) {
    v1::Column& entry = *message.add_columns();
    entry.set_name(column.name);
    entry.set_role(Encode(column.role));
  }
  message.set_title_rows(report.title_rows);
  message.set_comment_lines(report.comment_lines);
  message.set_empty_lines(report.empty_lines);
  message.set_incomplete_rows(report.incomplete_rows);
  message.set_edges_read(read.edges.chunks.entries());
  return message;
}

}  // namespace hopwave::server
