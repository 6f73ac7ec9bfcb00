#include "storage/unloaded_names.h"

#include <algorithm>
#include <sstream>
#include <vector>

namespace hopwave {

UnloadedNames UnloadedNames::Read(RecordReader& file) {
  Array<uint64_t> versions;
  file.Read("versions", versions);
  file.Expect(!versions.empty() && std::ranges::max(versions) <= INT64_MAX,
              "a version is out of range");
  UnloadedNames names;
  names.forgotten_ = versions.front();
  std::istringstream lines(file.ReadText("names"));
  for (const uint64_t version : std::span(versions).subspan(1)) {
    std::string name;
    file.Expect(!std::getline(lines, name).fail(), "a version has no name");
    names.Add(name, version);
  }
  return names;
}

void UnloadedNames::Write(RecordWriter& file) const {
  std::vector<uint64_t> versions = {forgotten_};
  std::string lines;
  for (const auto& [name, version] : versions_) {
    versions.push_back(version);
    lines.append(name).push_back('\n');
  }
  file.Write("versions", versions);
  file.Write("names", lines);
}

uint64_t UnloadedNames::LastVersionOf(const std::string& name) const {
  const auto found = versions_.find(name);
  return found != versions_.end() ? found->second : forgotten_;
}

void UnloadedNames::Add(const std::string& name, uint64_t last_version) {
  versions_.insert_or_assign(name, std::max(last_version, LastVersionOf(name)));
  if (versions_.size() <= kMostNames) return;
  const auto lowest = std::ranges::min_element(versions_, {}, [](auto& one) { return one.second; });
  forgotten_ = std::max(forgotten_, lowest->second);
  versions_.erase(lowest);
}

}  // namespace hopwave
