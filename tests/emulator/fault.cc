#include "tests/emulator/fault.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace hopwave::emulator {

void FaultWithArguments(std::string_view format, fmt::format_args arguments) {
  fmt::print(stderr, "emulator: {}\n", fmt::vformat(format, arguments));
  std::abort();
}

std::string DescribeCaller(const void* return_address) {
  Dl_info symbol;
  link_map* program = nullptr;
  dladdr1(return_address, &symbol, reinterpret_cast<void**>(&program), RTLD_DL_LINKMAP);
  const uintptr_t offset = reinterpret_cast<uintptr_t>(return_address) - 1 - program->l_addr;

  std::string text = fmt::format("{:#x}: ", offset);
  const std::string command = fmt::format("addr2line -Cfipe /proc/{}/exe {:#x}", getpid(), offset);
  if (FILE* output = popen(command.c_str(), "r")) {
    std::array<char, 256> chunk;
    while (std::fgets(chunk.data(), chunk.size(), output) != nullptr) text += chunk.data();
    pclose(output);
  }
  return text;
}

}  // namespace hopwave::emulator
