#include "engine/relay.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "base/mappings.h"
#include "sharding/process_group.h"

namespace hopwave {
namespace {

// A follower always has this much room, so a smaller job cannot be declined and takes no vote. It
// fits a chunk of edges with their weights and types.
constexpr size_t kStandingRoom = size_t{5} << 20;

// Text of a fixed size, cut if need be.
struct ShortText {
  explicit ShortText(std::string_view text) { text.copy(chars.data(), chars.size() - 1); }
  std::string str() const { return chars.data(); }

  std::array<char, 128> chars{};
};

struct Introduction {
  ShortText backend;
  ShortText name;
  int ordinal;
  int threads;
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

// The room for a job that moves one row of `matrix`.
size_t RoomForRow(const Matrix& matrix) { return matrix.row_bytes() + 2 * kCacheLine; }

// The matrix whose rows `job` moves, if it does.
std::optional<MatrixId> MatrixMovedBy(const Job& job) {
  if (const auto* write = std::get_if<job::WriteRows>(&job)) return write->matrix.id;
  if (const auto* read = std::get_if<job::ReadRows>(&job)) return read->matrix.id;
  return std::nullopt;
}

// What a follower must allocate for `job`, and so may decline it for. A hop keeps that, since it
// reads its edges until it is dropped. So does a matrix of very long rows, since an update is in
// the state directory by the time that they are written.
std::optional<size_t> SpecialRoomFor(const Job& job, uint32_t ranks) {
  if (MatrixMovedBy(job)) return std::nullopt;
  const auto* const added = std::get_if<job::AddMatrix>(&job);
  const size_t room = added != nullptr ? RoomForRow(added->matrix) : RoomFor(CargoOf(job, ranks));
  if (room > kStandingRoom || std::holds_alternative<job::BeginHop>(job)) return room;
  return std::nullopt;
}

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

bool IsFatal(const Job& job, const std::exception& error) {
  if (dynamic_cast<const Declined*>(&error) != nullptr) return false;
  const auto* const own = dynamic_cast<const Error*>(&error);
  return Is<job::Collective>(job) || (own != nullptr && (own->code() == ErrorCode::kInternal ||
                                                         own->code() == ErrorCode::kUnavailable));
}

Relay::Relay(Rank& rank, const Traffic& traffic, const Tuning& tuning)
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

bool Relay::Lead(const Job& job, RankWorker& worker) {
  if (const auto* write = std::get_if<job::WriteRows>(&job)) return LeadInPieces(*write, worker);
  if (const auto* read = std::get_if<job::ReadRows>(&job)) return LeadInPieces(*read, worker);
  return LeadWhole(job, worker);
}

// No follower is to hold rows that are not its own, but for a piece.
template <typename RowJob>
bool Relay::LeadInPieces(const RowJob& job, RankWorker& worker) {
  const uint64_t row_bytes = job.matrix.row_bytes();
  const size_t most =
      std::max<size_t>(1, (kStandingRoom - 2 * kCacheLine) / (row_bytes + sizeof(uint32_t)));
  for (size_t first = 0; first < job.rows.size(); first += most) {
    const size_t count = std::min(most, job.rows.size() - first);
    LeadWhole(RowJob{job.matrix, job.rows.subspan(first, count),
                     job.bytes.subspan(first * row_bytes, count * row_bytes)},
              worker);
  }
  return true;
}

bool Relay::LeadWhole(const Job& job, RankWorker& worker) {
  const bool votes = SpecialRoomFor(job, rank_.count).has_value();
  std::optional<Job> order = job;
  group_.BroadcastFromFirst(BytesIn(order));
  try {
    if (votes) Compare(/*done=*/true, nullptr);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    throw Declined(error);
  }
  return Run(job, worker);
}

void Relay::Dismiss() {
  try {
    std::optional<Job> none;
    group_.BroadcastFromFirst(BytesIn(none));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The group has failed, and its followers end for that.
  }
}

void Relay::Follow(RankWorker& worker) {
  for (std::optional<Job> order; group_.BroadcastFromFirst(BytesIn(order)), order;) {
    FollowOne(*order, worker);
    SettleRoom(*order);
  }
}

// The leader tells the caller of any error that is not fatal.
void Relay::FollowOne(Job& job, RankWorker& worker) {
  std::byte* room = standing_room_.data();
  if (const std::optional<size_t> bytes = SpecialRoomFor(job, rank_.count)) {
    std::exception_ptr refusal;
    try {
      special_room_.resize(*bytes);
    } catch (const Error&) {
      refusal = std::current_exception();
    }
    if (!Compare(/*done=*/!refusal, refusal)) return;
    room = special_room_.data();
  } else if (const auto matrix = MatrixMovedBy(job); matrix && row_rooms_.contains(*matrix)) {
    room = row_rooms_.at(*matrix).data();
  }
  Stow(job, rank_.count, room);
  Run(job, worker);
}

void Relay::SettleRoom(const Job& done) {
  Array<std::byte> room = std::exchange(special_room_, {});
  if (const auto* begun = std::get_if<job::BeginHop>(&done)) {
    hop_rooms_[begun->hop] = std::move(room);
  } else if (const auto* ended = std::get_if<job::DropHop>(&done)) {
    hop_rooms_.erase(ended->hop);
  } else if (const auto* added = std::get_if<job::AddMatrix>(&done)) {
    if (!room.empty()) row_rooms_[added->matrix.id] = std::move(room);
  } else if (const auto* dropped = std::get_if<job::DropMatrix>(&done)) {
    row_rooms_.erase(dropped->matrix);
  } else if (std::holds_alternative<job::FinishShard>(done) ||
             std::holds_alternative<job::DropShard>(done)) {
    ReleaseSpareBlocks();
  }
}

bool Relay::Run(const Job& job, RankWorker& worker) {
  const std::vector<Cargo> cargo = CargoOf(job, rank_.count);
  for (const Cargo& one : cargo) Deliver(one);
  bool done = true;
  std::exception_ptr refusal;
  try {
    done = worker.Run(job);
  } catch (const std::exception& error) {
    if (IsFatal(job, error)) throw;
    refusal = std::current_exception();
  }
  done = Compare(done, refusal);
  if (std::ranges::all_of(reports_, [](const Report& each) { return each.message_bytes == 0; })) {
    for (const Cargo& one : cargo) Collect(one);
  }
  return done;
}

void Relay::Deliver(const Cargo& cargo) {
  if (cargo.route == Cargo::Route::kToAll) return group_.BroadcastFromFirst(cargo.bytes);
  if (cargo.route == Cargo::Route::kFromAll) {
    std::ranges::fill(cargo.bytes, std::byte{0});
  } else if (cargo.route != Cargo::Route::kFromOwners) {
    if (!leads()) return group_.Receive(0, cargo.PartOf(rank_.index, rank_.count));
    for (uint32_t to = 1; to < rank_.count; ++to) group_.Send(to, cargo.PartOf(to, rank_.count));
  }
}

void Relay::Collect(const Cargo& cargo) {
  if (cargo.route == Cargo::Route::kFromAll) return group_.OrIntoFirst(cargo.bytes);
  if (cargo.route == Cargo::Route::kToAll || cargo.route == Cargo::Route::kToOwners) return;
  if (!leads()) return group_.Send(0, cargo.PartOf(rank_.index, rank_.count));
  for (uint32_t from = 1; from < rank_.count; ++from) {
    group_.Receive(from, cargo.PartOf(from, rank_.count));
  }
}

// Returns whether every rank is done. The leader raises the error of the lowest rank that has one.
bool Relay::Compare(bool done, const std::exception_ptr& error) {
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

void Relay::AddOthersTo(Activity& activity) const {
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
  Relay relay(rank, traffic, {});
  RankWorker worker(rank, relay.tuning());
  try {
    relay.Follow(worker);
  } catch (const std::exception&) {
    GiveUp(rank);
    throw;
  }
}

}  // namespace hopwave
