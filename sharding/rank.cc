#include "sharding/rank.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <string_view>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "kernels/cpu/cpu_device.h"
#include "sharding/gpu_ranks.h"
#include "sharding/thread_communicator.h"

namespace hopwave {
namespace {

[[noreturn]] void RefuseSpec(std::string_view spec) {
  Fail(ErrorCode::kInvalidArgument,
       "{} is not a choice of devices: use auto, cpu, cpu:N with N from 1 to {}, cuda, or a list "
       "such as cuda:0,1",
       Quote(spec), kMaxRanks);
}

// The comma-separated numbers after the colon.
std::vector<int> NumbersOf(std::string_view spec) {
  std::vector<int> numbers;
  for (const auto text : std::views::split(spec.substr(spec.find(':') + 1), ',')) {
    numbers.push_back(ParseDecimal<int>({text.begin(), text.end()}).value_or(-1));
  }
  if (numbers.empty() || std::ranges::min(numbers) < 0) RefuseSpec(spec);
  return numbers;
}

int ThreadsOf(const RankOptions& options) {
  return options.threads > 0 ? options.threads : AvailableCores();
}

// The ranks of this process, with their threads and as yet no device.
std::vector<Rank> MakeRanks(size_t count, const RankOptions& options) {
  if (count == 0 || count > kMaxRanks) RefuseSpec(options.devices);
  std::vector<Rank> ranks(count);
  for (uint32_t index = 0; index < count; ++index) {
    const size_t own = std::max<size_t>(1, ShareOf(ThreadsOf(options), index, count).size());
    ranks[index].index = index;
    ranks[index].count = static_cast<uint32_t>(count);
    ranks[index].team = std::make_unique<ThreadTeam>(static_cast<int>(own));
  }
  return ranks;
}

// The same, for one process of a group.
std::vector<Rank> MakeOneRank(bool on_gpu, RankOptions options) {
  const Membership& membership = options.processes->membership();
  if (membership.count > kMaxRanks) {
    Fail(ErrorCode::kInvalidArgument, "{} ranks were started, and the limit is {}",
         membership.count, kMaxRanks);
  }
  const std::vector<int> kinds = FromEach(*options.processes, on_gpu ? 1 : 0);
  if (const auto [cpu, gpu] = std::ranges::minmax_element(kinds); *cpu != *gpu) {
    Fail(ErrorCode::kFailedPrecondition,
         "rank {} would use a GPU and rank {} the CPU; give every rank a GPU, or use --devices cpu",
         gpu - kinds.begin(), cpu - kinds.begin());
  }
  if (options.threads == 0) {
    const auto share =
        static_cast<int>(std::thread::hardware_concurrency() / membership.count_on_host);
    options.threads = std::clamp(share, 1, AvailableCores());
  }
  std::vector<Rank> ranks = MakeRanks(1, options);
  ranks.front().index = membership.index;
  ranks.front().count = membership.count;
  ranks.front().processes = options.processes;
  return ranks;
}

std::vector<Rank> OpenCpuRanks(size_t count, const RankOptions& options) {
  if (options.processes != nullptr) {
    if (count != 1) {
      Fail(ErrorCode::kInvalidArgument,
           "with --mpi each process is one rank; use --devices cpu, and start as many as you want");
    }
    std::vector<Rank> ranks = MakeOneRank(/*on_gpu=*/false, options);
    Rank& rank = ranks.front();
    rank.device = OpenCpuDevice(static_cast<int>(rank.index), *rank.team);
    rank.communicator = options.processes;
    return ranks;
  }
  std::vector<Rank> ranks = MakeRanks(count, options);
  for (Rank& rank : ranks) {
    const int threads_for_all = rank.index == 0 ? ThreadsOf(options) : 0;
    rank.device = OpenCpuDevice(static_cast<int>(rank.index), *rank.team, threads_for_all);
    rank.reads_peers = true;
  }
  ConnectThreads(ranks);
  return ranks;
}

// No ordinals means every GPU.
std::vector<int> CheckedGpus(std::vector<int> ordinals, const RankOptions& options) {
  const GpuCensus gpus = CountGpus();
  if (gpus.count == 0) {
    Fail(ErrorCode::kFailedPrecondition, "cannot use {}: {}; use --devices cpu",
         Quote(options.devices), gpus.why_none);
  }
  if (ordinals.empty()) {
    ordinals.resize(gpus.count);
    std::iota(ordinals.begin(), ordinals.end(), 0);
  }
  if (const int last = std::ranges::max(ordinals); last >= gpus.count) {
    Fail(ErrorCode::kFailedPrecondition, "there is no GPU {}: this host has GPUs 0 to {}", last,
         gpus.count - 1);
  }
  return ordinals;
}

std::vector<Rank> OpenGpuRanks(std::vector<int> ordinals, const RankOptions& options) {
  ordinals = CheckedGpus(std::move(ordinals), options);
  if (options.processes != nullptr) {
    std::vector<Rank> ranks = MakeOneRank(/*on_gpu=*/true, options);
    const uint32_t turn = options.processes->membership().index_on_host;
    AttachGpu(ranks.front(), ordinals[turn % ordinals.size()], options);
    return ranks;
  }
  std::vector<Rank> ranks = MakeRanks(ordinals.size(), options);
  AttachGpus(ranks, ordinals, options);
  return ranks;
}

}  // namespace

void Interrupt(const Rank& rank) {
  rank.communicator->Interrupt();
  if (rank.processes != nullptr) rank.processes->Interrupt();
}

void GiveUp(const Rank& rank) {
  Interrupt(rank);
  rank.communicator->Abandon();
  Attempt([&] { rank.device->Wait(); });  // A device that has failed runs nothing more.
}

OpenedRanks OpenRanks(const RankOptions& options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    Fail(ErrorCode::kInvalidArgument, "{} threads is not possible: use 1 to {}", options.threads,
         kMaxThreads);
  }
  const std::string& spec = options.devices;
  if (spec == "auto") {
    const GpuCensus gpus = CountGpus();
    if (gpus.count == 0)
      return {OpenCpuRanks(1, options), "using the CPU, because " + gpus.why_none};
    try {
      return {OpenGpuRanks({}, options), options.processes != nullptr
                                             ? "using a GPU a process"
                                             : "using every GPU of this host"};
    } catch (const Error& error) {
      Fail(error.code(), "{}; choose other GPUs with --devices, or use --devices cpu",
           error.what());
    }
  }

  const std::string as_asked = "using " + spec + ", as asked";
  if (spec == "cpu") return {OpenCpuRanks(1, options), as_asked};
  if (spec == "cuda") return {OpenGpuRanks({}, options), as_asked};
  if (spec.starts_with("cuda:")) return {OpenGpuRanks(NumbersOf(spec), options), as_asked};
  if (!spec.starts_with("cpu:") || NumbersOf(spec).size() != 1) RefuseSpec(spec);
  return {OpenCpuRanks(NumbersOf(spec).front(), options), as_asked};
}

}  // namespace hopwave
