#include "sharding/rank.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <string_view>

#include "base/fail.h"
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
  const char* const end = spec.data() + spec.size();
  for (const char* at = spec.data() + spec.find(':'); at != end;) {
    int number = 0;
    const auto [next, error] = std::from_chars(at + 1, end, number);
    if (error != std::errc() || number < 0 || (next != end && *next != ',')) RefuseSpec(spec);
    numbers.push_back(number);
    at = next;
  }
  return numbers;
}

// Ranks with their threads, and as yet no device.
std::vector<Rank> MakeRanks(size_t count, const RankOptions& options) {
  if (count == 0 || count > kMaxRanks) RefuseSpec(options.devices);
  const size_t threads = options.threads > 0 ? options.threads : AvailableCores();
  std::vector<Rank> ranks(count);
  for (uint32_t index = 0; index < count; ++index) {
    const size_t own = std::max<size_t>(1, ShareOf(threads, index, count).size());
    ranks[index].index = index;
    ranks[index].count = static_cast<uint32_t>(count);
    ranks[index].team = std::make_unique<ThreadTeam>(static_cast<int>(own));
  }
  return ranks;
}

std::vector<Rank> OpenCpuRanks(size_t count, const RankOptions& options) {
  std::vector<Rank> ranks = MakeRanks(count, options);
  for (Rank& rank : ranks) rank.device = OpenCpuDevice(static_cast<int>(rank.index), *rank.team);
  ConnectThreads(ranks);
  return ranks;
}

// No ordinals means every GPU.
std::vector<Rank> OpenGpuRanks(std::vector<int> ordinals, const RankOptions& options) {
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
  std::vector<Rank> ranks = MakeRanks(ordinals.size(), options);
  AttachGpus(ranks, ordinals, options.max_blocks);
  return ranks;
}

}  // namespace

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
      return {OpenGpuRanks({}, options), "using every GPU of this host"};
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
