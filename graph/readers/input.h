// A reader's place among the files of a load.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/checkpoint.h"
#include "base/error.h"
#include "graph/readers/decompressor.h"
#include "graph/readers/line_reader.h"
#include "graph/readers/read_graph.h"

namespace hopwave {

struct Location {
  std::string file;
  uint64_t line = 0;  // From 1, or 0 in a file that is not text.
};

// Readers raise errors that give the cause and the remedy, and Locate() adds the place.
class Input {
 public:
  // The arguments must outlive this object.
  Input(FileSequence& files, Checkpoint checkpoint, ChunkStore* store = nullptr);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // Moves on to the next file that has any contents, or returns false. The present one must have
  // been read to its end.
  bool NextFile();

  const std::string& file_name() const { return name_; }
  bool lists_vertices() const { return lists_vertices_; }

  // The file's first few bytes, under any gzip layer.
  std::string_view signature() const { return signature_; }

  // A file is read either as text or as bytes.
  LineReader& lines() { return lines_; }
  size_t ReadBytes(std::span<char> out);

  // The next line that is `wanted`, from a later part if this one has ended and `cross_parts` is
  // set. The others count as comments, or as empty.
  std::optional<std::string_view> NextLine(absl::FunctionRef<bool(std::string_view)> wanted,
                                           bool cross_parts = true);

  // Counts a line that is empty or a comment.
  void Skip(bool comment) { ++(comment ? report_.comment_lines : report_.empty_lines); }
  ReadReport& report() { return report_; }

  void CheckIn();
  ChunkStore* store() const { return store_; }

  // What a refusal is about: the last line taken, unless Blame() named another.
  Location place() const;
  void Blame(std::optional<Location> place) { blamed_ = std::move(place); }
  Location whole() const { return {report_.parts == 1 ? name_ : "", 0}; }

  // Whether what is being thrown came from the caller's own code, and so is no fault of a file.
  bool in_caller() const { return in_caller_; }

  // `error` with its place. Where the gzip stream is damaged, that is given as the cause.
  Error Locate(const Error& error);

 private:
  template <typename Call>
  auto InCaller(Call call);

  FileSequence& files_;
  Checkpoint checkpoint_;
  ChunkStore* store_;
  bool in_caller_ = false;
  bool ended_ = false;
  std::string name_;
  bool lists_vertices_ = false;
  bool binary_ = false;
  std::string signature_;
  std::optional<Location> blamed_;
  ReadReport report_;
  Decompressor bytes_;
  LineReader lines_;
};

}  // namespace hopwave
