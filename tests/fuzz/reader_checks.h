// What the readers' fuzz targets share. A broken property ends the process, as libFuzzer expects.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/graph/file_list.h"

namespace hopwave::testing {

// A fuzz input is a byte of flags, and then files with this between them.
inline constexpr std::string_view kNextFile = "\x1e\x1e\x1e\x1e";

struct FuzzInput {
  FuzzInput(const uint8_t* data, size_t size);

  bool Flag(int bit) const { return (flags >> bit & 1) != 0; }

  uint8_t flags = 0;
  std::vector<File> files;
};

std::string MakeSeed(uint8_t flags, const std::vector<std::string>& files);

// For LLVMFuzzerInitialize(). It limits HostBudget(), and writes `seeds` into the corpus folder, if
// the command line names one.
int StartFuzzing(std::span<char*> arguments, const std::vector<std::string>& seeds);

// Reading the files either fails with a printable message or gives a well-formed graph, and leaks
// no budget. The outcome is the same in small pieces, and gzipped. The graph survives being written
// as clean CSV and read again.
void CheckReading(const std::vector<File>& files, const ReadOptions& options);

}  // namespace hopwave::testing
