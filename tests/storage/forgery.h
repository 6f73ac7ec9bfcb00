// Stored files with any contents at all, and right checksums.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "storage/records.h"

namespace hopwave::testing {

struct Record {
  std::string tag;
  std::string payload;
};

// `file` must be whole.
inline std::vector<Record> RecordsOf(const std::string& file) {
  std::vector<Record> records;
  RecordHeader header{};
  for (size_t offset = 0; offset < file.size(); offset += sizeof(header) + header.bytes) {
    std::memcpy(&header, &file[offset], sizeof(header));
    records.push_back(
        {std::string(header.tag.data(), strnlen(header.tag.data(), header.tag.size())),
         file.substr(offset + sizeof(header), header.bytes)});
  }
  return records;
}

inline std::string FileOf(const std::vector<Record>& records) {
  std::string file;
  for (const auto& [tag, payload] : records) {
    const auto header = RecordHeader::For(tag, file.size(), std::as_bytes(std::span(payload)));
    file.append(reinterpret_cast<const char*>(&header), sizeof(header)).append(payload);
  }
  return file;
}

// Sets element `index` of the last record with that tag.
template <typename T>
void Forge(std::string& file, const std::string& tag, size_t index, T value) {
  std::vector<Record> records = RecordsOf(file);
  std::string& payload =
      std::ranges::find(records.rbegin(), records.rend(), tag, &Record::tag)->payload;
  payload.replace(index * sizeof(T), sizeof(T), reinterpret_cast<const char*>(&value), sizeof(T));
  file = FileOf(records);
}

}  // namespace hopwave::testing
