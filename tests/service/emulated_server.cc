// hopwave-server on emulated GPUs, for tests/python/test_fatal.py. A line on standard input arms a
// fault, and is echoed once it has.
#include <cuda_runtime_api.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <string>
#include <thread>

#include "server/process/process.h"
#include "tests/emulator/emulator.h"

namespace {

std::atomic<bool> hang_next_query = false;

void ArmFaults() {
  for (std::string fault; std::getline(std::cin, fault);) {
    if (fault == "fail-launch") hopwave::emulator::FailLaunch(1);
    if (fault == "stall-collective") hopwave::emulator::StallCollective(1);
    if (fault == "hang-rank") hang_next_query = true;
    std::cout << fault << '\n' << std::flush;
  }
}

}  // namespace

// The linker routes the product's calls here. A driver that hangs never gives the thread back.
extern "C" decltype(cudaStreamQuery) __real_cudaStreamQuery;
extern "C" cudaError_t __wrap_cudaStreamQuery(cudaStream_t stream) {
  if (hang_next_query.exchange(false)) {
    while (true) pause();
  }
  return __real_cudaStreamQuery(stream);
}

int main(int argc, char** argv) {
  std::thread(ArmFaults).detach();
  return hopwave::server::Main(argc, argv);
}
