// Takes the place of libnccl in the wheel's server, which must start on a host that lacks it. The
// first call loads the library, and only a server with several GPUs makes one.
#include <dlfcn.h>
#include <glob.h>
#include <nccl.h>

#include <filesystem>
#include <string>

#include "base/fail.h"

namespace {

// That of the nvidia-nccl wheel, in the environment that this program is in, or else the system's.
std::string FindNccl() {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto pattern = prefix / "lib*/python3*/*-packages/nvidia/nccl/lib/libnccl.so.2";
  glob_t found{};
  std::string path =
      glob(pattern.c_str(), 0, nullptr, &found) == 0 ? found.gl_pathv[0] : "libnccl.so.2";
  globfree(&found);
  return path;
}

void* Loaded(void* address) {
  if (address != nullptr) return address;
  hopwave::Fail(hopwave::ErrorCode::kUnavailable,
                "several GPUs need NCCL: pip install 'hopwave[cuda]', or choose one GPU, as with "
                "--devices cuda:0 ({})",
                dlerror());
}

template <auto kFunction>
auto CallInNccl(const char* name, auto... arguments) {
  static void* const library = Loaded(dlopen(FindNccl().c_str(), RTLD_NOW));
  static const auto function = reinterpret_cast<decltype(kFunction)>(Loaded(dlsym(library, name)));
  return function(arguments...);
}

}  // namespace

#define FORWARD(name, ...) CallInNccl<name>(#name __VA_OPT__(, ) __VA_ARGS__)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
const char* ncclGetErrorString(ncclResult_t result) { return FORWARD(ncclGetErrorString, result); }
const char* ncclGetLastError(ncclComm_t comm) { return FORWARD(ncclGetLastError, comm); }
ncclResult_t ncclGetUniqueId(ncclUniqueId* id) { return FORWARD(ncclGetUniqueId, id); }
ncclResult_t ncclGroupStart() { return FORWARD(ncclGroupStart); }
ncclResult_t ncclGroupEnd() { return FORWARD(ncclGroupEnd); }
ncclResult_t ncclCommAbort(ncclComm_t comm) { return FORWARD(ncclCommAbort, comm); }
ncclResult_t ncclCommDestroy(ncclComm_t comm) { return FORWARD(ncclCommDestroy, comm); }

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  return FORWARD(ncclCommInitRankConfig, comm, ranks, id, rank, config);
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* error) {
  return FORWARD(ncclCommGetAsyncError, comm, error);
}

ncclResult_t ncclAllReduce(const void* send, void* receive, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return FORWARD(ncclAllReduce, send, receive, count, type, op, comm, stream);
}

ncclResult_t ncclAllGather(const void* send, void* receive, size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
  return FORWARD(ncclAllGather, send, receive, count, type, comm, stream);
}

ncclResult_t ncclSend(const void* send, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return FORWARD(ncclSend, send, count, type, peer, comm, stream);
}

ncclResult_t ncclRecv(void* receive, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return FORWARD(ncclRecv, receive, count, type, peer, comm, stream);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
