// nccl_process RANK RANKS ID_FILE: one real NCCL rank on GPU 0. Rank 0 writes ID_FILE, which must
// not exist yet, and the others wait for it. The caller bounds the time.

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "sharding/nccl/nccl_communicator.h"
#include "tests/engine/nccl_rank.h"

namespace {

ncclUniqueId ShareId(uint32_t rank, const std::string& path) {
  ncclUniqueId id{};
  if (rank == 0) {
    hopwave::CheckNccl(ncclGetUniqueId(&id), "make an id");
    std::ofstream(path + ".new", std::ios::binary).write(id.internal, sizeof(id.internal));
    std::filesystem::rename(path + ".new", path);
  } else {
    while (!std::filesystem::exists(path))
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::ifstream(path, std::ios::binary).read(id.internal, sizeof(id.internal));
  }
  return id;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: nccl_process RANK RANKS ID_FILE\n", stderr);
    return 2;
  }
  try {
    const auto rank = static_cast<uint32_t>(std::stoul(argv[1]));
    const auto ranks = static_cast<uint32_t>(std::stoul(argv[2]));
    const std::string fault =
        hopwave::testing::FaultInNcclRank(ShareId(rank, argv[3]), rank, ranks, /*gpu=*/0);
    std::printf("rank %u: %s\n", rank, fault.empty() ? "right in every mode" : fault.c_str());
    return fault.empty() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
