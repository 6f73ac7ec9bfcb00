#include "storage/manifest.h"

#include <algorithm>
#include <set>

namespace hopwave {
namespace {

// The last number, the count of vertex sets, may be left out if it is 0.
std::array<uint64_t, 5> ReadVersion(RecordReader& file) {
  std::array<uint64_t, 5> numbers{};
  Array<uint64_t> given;
  file.Read("version", given);
  file.Expect(given.size() == numbers.size() || given.size() == numbers.size() - 1,
              "the record has the wrong length");
  std::ranges::copy(given, numbers.begin());
  return numbers;
}

}  // namespace

Manifest Manifest::Read(RecordReader& file) {
  Manifest manifest{.last_version = file.ReadNumbers<1>("manifest").front()};
  file.Expect(manifest.last_version <= INT64_MAX, "the version is out of range");
  std::set<uint64_t> numbers;
  const auto checked = [&](StoredFile stored) {
    file.Expect(stored.number <= INT64_MAX && stored.bytes <= INT64_MAX &&
                    numbers.insert(stored.number).second,
                "a file is out of range, or listed twice");
    return stored;
  };

  for (std::optional<StoredVersion>& stage : manifest.stages) {
    const auto [version, graph, graph_bytes, matrices, sets] = ReadVersion(file);
    if (version == 0) continue;
    file.Expect(version <= manifest.last_version, "the version is out of range");
    stage = {.version = version, .graph = checked({graph, graph_bytes})};
    while (stage->features.size() < matrices) {
      const std::string name = file.ReadText("features");
      const auto [number, bytes, log_begin, updates] = file.ReadNumbers<4>("matrix");
      const StoredMatrix matrix{checked({number, bytes}), log_begin, updates};
      file.Expect(log_begin <= bytes && stage->features.emplace(name, matrix).second,
                  "features are out of range, or listed twice");
    }
    while (stage->vertex_sets.size() < sets) {
      const std::string name = file.ReadText("set");
      const auto [number, bytes] = file.ReadNumbers<2>("file");
      file.Expect(stage->vertex_sets.emplace(name, checked({number, bytes})).second,
                  "a vertex set is listed twice");
    }
  }
  file.Expect(file.at_end(), "something follows the last version");
  return manifest;
}

void Manifest::Write(RecordWriter& file) const {
  file.WriteNumbers("manifest", {last_version});
  for (const std::optional<StoredVersion>& stage : stages) {
    const auto [version, graph, features, sets] = stage.value_or(StoredVersion());
    file.WriteNumbers("version",
                      {version, graph.number, graph.bytes, features.size(), sets.size()});
    for (const auto& [name, matrix] : features) {
      file.Write("features", name);
      file.WriteNumbers("matrix",
                        {matrix.file.number, matrix.file.bytes, matrix.log_begin, matrix.updates});
    }
    for (const auto& [name, stored] : sets) {
      file.Write("set", name);
      file.WriteNumbers("file", {stored.number, stored.bytes});
    }
  }
}

}  // namespace hopwave
