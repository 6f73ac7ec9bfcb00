#include "graph/readers/input.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/row.h"

namespace hopwave {

template <typename Call>
auto Input::InCaller(Call call) {
  in_caller_ = true;
  auto result = call();
  in_caller_ = false;
  return result;
}

Input::Input(FileSequence& files, Checkpoint checkpoint, ChunkStore* store)
    : files_(files),
      checkpoint_(checkpoint),
      store_(store),
      bytes_([this] { return InCaller([this] { return files_.NextBytes(); }); }),
      lines_(bytes_, [this] { CheckIn(); }) {}

bool Input::NextFile() {
  constexpr size_t kSignatureBytes = 8;
  while (!ended_) {
    auto file = InCaller([this] { return files_.NextFile(); });
    ended_ = !file;
    if (ended_) break;
    name_ = std::move(file->name);
    lists_vertices_ = file->lists_vertices;
    binary_ = false;
    bytes_.StartFile();
    lines_.StartFile();
    if (!lists_vertices_) {
      ++report_.parts;
    } else if (std::exchange(report_.vertex_list, true) || report_.parts > 0) {
      Fail(ErrorCode::kInvalidArgument, "give one vertex list only, before the edges");
    }
    signature_ = bytes_.Peek(kSignatureBytes);
    if (!signature_.empty() || lists_vertices_) return true;
  }
  return false;
}

size_t Input::ReadBytes(std::span<char> out) {
  binary_ = true;
  CheckIn();
  return bytes_.Read(out);
}

std::optional<std::string_view> Input::NextLine(absl::FunctionRef<bool(std::string_view)> wanted,
                                                bool cross_parts) {
  do {
    while (const auto line = lines_.Next()) {
      if (wanted(*line)) return line;
      Skip(IsComment(*line) || IsRow(*line));
    }
  } while (cross_parts && NextFile());
  return std::nullopt;
}

void Input::CheckIn() {
  in_caller_ = true;
  checkpoint_();
  in_caller_ = false;
}

Location Input::place() const {
  return blamed_.value_or(Location{name_, binary_ ? 0 : std::max<uint64_t>(lines_.number(), 1)});
}

Error Input::Locate(const Error& error) {
  const std::string damage = error.code() == ErrorCode::kInvalidArgument ? bytes_.FindDamage() : "";
  if (!damage.empty()) blamed_.reset();
  const auto [file, line] = place();
  return Error(error.code(), fmt::format("{}{}: {}", file.empty() ? "the file" : Quote(file),
                                         line == 0 ? "" : fmt::format(", line {}", line),
                                         damage.empty() ? error.what() : damage.c_str()));
}

}  // namespace hopwave
