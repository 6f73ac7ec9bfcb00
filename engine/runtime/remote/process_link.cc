#include "engine/runtime/remote/process_link.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "sharding/process_group.h"

namespace hopwave {
namespace {

// Text of a fixed size, cut if need be.
struct ShortText {
  explicit ShortText(std::string_view text) { text.copy(chars.data(), chars.size() - 1); }
  std::string str() const { return chars.data(); }

  std::array<char, 128> chars{};
};

struct Introduction {
  ShortText backend;
  ShortText name;
  uint32_t ordinal;
  uint32_t threads;
  uint64_t memory_bytes;
};

size_t HashOfThisProgram() {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  std::string piece(size_t{1} << 16, '\0');
  size_t hash = 0;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    hash = 31 * hash + std::hash<std::string>()(piece);
  }
  return hash;
}

// Jobs travel as they lie in memory.
void RequireOneProgram(ProcessGroup& group) {
  static const ShortText own(fmt::format("{} (build {:x})", HOPWAVE_VERSION, HashOfThisProgram()));
  const std::vector<ShortText> builds = FromEach(group, own);
  for (size_t rank = 1; rank < builds.size(); ++rank) {
    if (builds[rank].chars == builds.front().chars) continue;
    Fail(ErrorCode::kFailedPrecondition,
         "rank 0 is version {} and rank {} is {}; install one build on every host",
         builds.front().str(), rank, builds[rank].str());
  }
}

size_t PaddedSize(const RoutedArray& array) { return RoundUp(array.bytes.size(), kCacheLine); }

Error AsError(const std::exception_ptr& raised) {
  try {
    std::rethrow_exception(raised);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::kResourceExhausted, "the system refused host memory"};
  } catch (const std::exception& error) {
    return {ErrorCode::kInternal, error.what()};
  }
}

}  // namespace

// A job as it travels.
struct ProcessLink::Order {
  static constexpr uint32_t kDismissal = UINT32_MAX;

  JobRef job() const { return {number, bytes.data()}; }

  alignas(std::max_align_t) std::array<std::byte, kMostJobBytes> bytes{};
  uint32_t number = kDismissal;
};

bool IsFatal(JobRef job, const std::exception& error) {
  if (dynamic_cast<const Declined*>(&error) != nullptr) return false;
  const auto* const own = dynamic_cast<const Error*>(&error);
  return job.type().kind == JobKind::kCollective ||
         (own != nullptr &&
          (own->code() == ErrorCode::kInternal || own->code() == ErrorCode::kUnavailable));
}

ProcessLink::ProcessLink(Rank& rank, const Traffic& traffic, const Tuning& tuning)
    : rank_(rank),
      group_(*rank.processes),
      traffic_(traffic),
      tuning_(tuning),
      standing_room_(leads() ? 0 : kStandingRoom),
      reports_(rank.count) {
  RequireOneProgram(group_);
  tuning_.small_query_edges = 0;  // The leader's threads would need all the edges.
  group_.BroadcastFromFirst(BytesIn(tuning_));

  const DeviceInfo& own = rank.device->info();
  const Introduction introduction{ShortText(own.backend), ShortText(own.name), own.ordinal,
                                  own.threads, own.memory_bytes};
  for (const Introduction& each : FromEach(group_, introduction)) {
    devices_.push_back(
        {each.backend.str(), each.ordinal, each.name.str(), each.threads, each.memory_bytes});
  }
}

bool ProcessLink::Lead(JobRef job, RankWorker& worker) {
  Order order{.number = job.number};
  std::memcpy(order.bytes.data(), job.job, job.type().size);
  const bool votes = RoomFor(order) > kStandingRoom && job.type().room == nullptr;
  group_.BroadcastFromFirst(BytesIn(order));
  const auto refusal = Caught(ErrorCode::kResourceExhausted, [&] {
    if (votes) Compare(/*done=*/true, nullptr);
  });
  if (refusal) throw Declined(*refusal);
  return Run(order, worker);
}

void ProcessLink::Dismiss() {
  Order none;
  // If the group has failed, its followers end for that.
  Attempt([&] { group_.BroadcastFromFirst(BytesIn(none)); });
}

void ProcessLink::Follow(RankWorker& worker) {
  for (Order order; group_.BroadcastFromFirst(BytesIn(order)), order.number != Order::kDismissal;) {
    FollowOne(order, worker);
    special_room_ = Array<std::byte>();
  }
}

// The leader tells the caller of any error that is not fatal.
void ProcessLink::FollowOne(Order& order, RankWorker& worker) {
  const JobType& type = order.job().type();
  const size_t bytes = RoomFor(order);
  std::byte* room = standing_room_.data();
  if (bytes > kStandingRoom && type.room != nullptr) {
    room = type.room(order.bytes.data(), worker);
  } else if (bytes > kStandingRoom) {
    std::exception_ptr refusal;
    try {
      special_room_.resize(bytes);
    } catch (const Error&) {
      refusal = std::current_exception();
    }
    if (!Compare(/*done=*/!refusal, refusal)) return;
    room = special_room_.data();
  }
  const auto place = [&](const RoutedArray& array) {
    return std::exchange(room, room + PaddedSize(array));
  };
  Routes routes(rank_.count, place);
  type.list(order.bytes.data(), routes);
  Run(order, worker);
}

bool ProcessLink::Run(Order& order, RankWorker& worker) {
  const std::vector<RoutedArray> arrays = ArraysOf(order);
  for (const RoutedArray& array : arrays) Deliver(array);
  bool done = true;
  std::exception_ptr refusal;
  try {
    done = order.job().Run(worker);
  } catch (const std::exception& error) {
    if (IsFatal(order.job(), error)) throw;
    refusal = std::current_exception();
  }
  done = Compare(done, refusal);
  if (std::ranges::all_of(reports_, [](const Report& each) { return each.message_bytes == 0; })) {
    for (const RoutedArray& array : arrays) Collect(array);
  }
  return done;
}

// Those that are not empty. None is read, so they may still be another process's.
std::vector<RoutedArray> ProcessLink::ArraysOf(Order& order) const {
  std::vector<RoutedArray> all;
  const auto note = [&](const RoutedArray& array) { return all.emplace_back(array).bytes.data(); };
  Routes routes(rank_.count, note);
  order.job().type().list(order.bytes.data(), routes);
  return all;
}

size_t ProcessLink::RoomFor(Order& order) const {
  size_t room = 0;
  for (const RoutedArray& array : ArraysOf(order)) room += PaddedSize(array);
  return room;
}

void ProcessLink::Deliver(const RoutedArray& array) {
  if (array.route == Route::kToAll) return group_.BroadcastFromFirst(array.bytes);
  if (array.route == Route::kFromAll) {
    std::ranges::fill(array.bytes, std::byte{0});
  } else if (array.route != Route::kFromOwners) {
    if (!leads()) return group_.Receive(0, PartOf(array, rank_.index));
    for (uint32_t to = 1; to < rank_.count; ++to) group_.Send(to, PartOf(array, to));
  }
}

void ProcessLink::Collect(const RoutedArray& array) {
  if (array.route == Route::kFromAll) return group_.OrIntoFirst(array.bytes);
  if (array.route == Route::kToAll || array.route == Route::kToOwners) return;
  if (!leads()) return group_.Send(0, PartOf(array, rank_.index));
  for (uint32_t from = 1; from < rank_.count; ++from) group_.Receive(from, PartOf(array, from));
}

std::span<std::byte> ProcessLink::PartOf(const RoutedArray& array, uint32_t rank) const {
  if (array.holder) return array.bytes.first(rank == *array.holder ? array.bytes.size() : 0);
  const IndexRange own = ShareOf(array.rows, rank, rank_.count);
  const size_t row_bytes = array.bytes.size() / array.rows;
  return array.bytes.subspan(own.begin * row_bytes, own.size() * row_bytes);
}

// Returns whether every rank is done. The leader raises the error of the lowest rank that has one.
bool ProcessLink::Compare(bool done, const std::exception_ptr& error) {
  const std::optional<Error> own = error ? std::optional(AsError(error)) : std::nullopt;
  std::string message = own ? fmt::format("rank {}: {}", rank_.index, own->what()) : "";
  const uint64_t passing = rank_.device->shares_host_memory() ? special_room_.size() : 0;
  std::vector<Report> reports =
      FromEach(group_, Report{.done = done,
                              .code = own ? own->code() : ErrorCode::kInternal,
                              .message_bytes = static_cast<uint32_t>(message.size()),
                              .collectives = traffic_.collectives,
                              .merge_bytes = traffic_.bytes,
                              .device_bytes = rank_.device->bytes_in_use() - passing});
  {
    const std::lock_guard lock(mutex_);
    reports_.swap(reports);
  }

  const auto failed =
      std::ranges::find_if(reports_, [](const Report& each) { return each.message_bytes > 0; });
  const auto culprit = static_cast<uint32_t>(failed - reports_.begin());
  if (leads() && failed != reports_.end()) {
    message.resize(failed->message_bytes);
    if (culprit != 0) group_.Receive(culprit, std::as_writable_bytes(std::span(message)));
    throw Error(failed->code, message);
  }
  if (culprit == rank_.index) group_.Send(0, std::as_bytes(std::span(message)));
  return std::ranges::all_of(reports_, &Report::done);
}

void ProcessLink::AddOthersTo(Activity& activity) const {
  const std::lock_guard lock(mutex_);
  for (const Report& report : std::span(reports_).subspan(1)) {
    activity.collectives += report.collectives;
    activity.merge_bytes += report.merge_bytes;
    activity.device_bytes.push_back(report.device_bytes);
  }
}

void Follow(Rank rank) {
  Traffic traffic;
  Meter(rank, traffic);
  ProcessLink link(rank, traffic, {});
  RankWorker worker(rank, link.tuning());
  try {
    link.Follow(worker);
  } catch (const std::exception&) {
    GiveUp(rank);
    throw;
  }
}

}  // namespace hopwave
