#include "storage/manifest.h"

#include <set>

namespace hopwave {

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
    const auto [version, graph, graph_bytes, matrices] = file.ReadNumbers<4>("version");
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
  }
  file.Expect(file.at_end(), "something follows the last version");
  return manifest;
}

void Manifest::Write(RecordWriter& file) const {
  file.WriteNumbers("manifest", {last_version});
  for (const std::optional<StoredVersion>& stage : stages) {
    const auto [version, graph, features] = stage.value_or(StoredVersion());
    file.WriteNumbers("version", {version, graph.number, graph.bytes, features.size()});
    for (const auto& [name, matrix] : features) {
      file.Write("features", name);
      file.WriteNumbers("matrix",
                        {matrix.file.number, matrix.file.bytes, matrix.log_begin, matrix.updates});
    }
  }
}

}  // namespace hopwave
