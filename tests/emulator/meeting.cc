#include "tests/emulator/meeting.h"

#include <algorithm>
#include <array>
#include <string>

#include "tests/emulator/fault.h"
#include "tests/emulator/memory.h"
#include "tests/emulator/reduction.h"

namespace hopwave::emulator {

// A collective has a seat for each rank. A transfer has the sender's and then the receiver's.
struct Meeting {
  struct Seat {
    bool called = false;
    bool arrived = false;
    std::weak_ptr<Stream> stream;
    uint64_t ticket = 0;
  };

  explicit Meeting(size_t size) : seats(size), inputs(size) {}

  bool AllCalled() const { return std::ranges::all_of(seats, &Seat::called); }
  bool AllArrived() const { return std::ranges::all_of(seats, &Seat::arrived); }

  std::vector<Seat> seats;
  // Copies, so that no rank needs another's arena open.
  std::vector<std::vector<std::byte>> inputs;
  std::vector<std::byte> result;
  // Without its clique and stream, which would own the meeting in turn.
  Call first_call;
};

namespace {

std::string Describe(const Call& call) {
  constexpr std::array kNames = {"ncclAllReduce", "ncclAllGather", "ncclSend", "ncclRecv"};
  std::string text = fmt::format("rank {}'s {} (count {}, type {}", call.rank,
                                 kNames[static_cast<int>(call.operation)], call.count,
                                 static_cast<int>(call.type));
  if (call.operation == Operation::kAllReduce) {
    text += fmt::format(", reduction {}", static_cast<int>(call.reduction));
  }
  if (!call.collective()) text += fmt::format(", peer {}", call.peer);
  return text + ")";
}

bool Agree(const Call& a, const Call& b) {
  return (!a.collective() || a.operation == b.operation) && a.count == b.count &&
         a.type == b.type && a.reduction == b.reduction;
}

// One call's part in its meeting.
class Attendance {
 public:
  // `ticket` names the step that will hold it.
  Attendance(const Call& call, uint64_t ticket) : call_(call) {
    std::pair<int, int> channel = Clique::kCollectives;
    seat_ = call.rank;
    if (!call.collective()) {
      const bool sends = call.operation == Operation::kSend;
      channel = sends ? std::pair(call.rank, call.peer) : std::pair(call.peer, call.rank);
      seat_ = sends ? 0 : 1;
    }
    auto& unfilled = call.clique->unfilled[channel];
    const auto found = std::ranges::find_if(
        unfilled, [&](const auto& each) { return !each->seats[seat_].called; });
    meeting_ = found != unfilled.end() ? *found : unfilled.emplace_back(NewMeeting(call));
    if (!Agree(meeting_->first_call, call)) {
      Fault("ranks disagree: {} meets {}", Describe(meeting_->first_call), Describe(call));
    }
    meeting_->seats[seat_] = {.called = true, .stream = call.stream, .ticket = ticket};
    if (meeting_->AllCalled()) unfilled.pop_front();
    // The stream will own this object.
    call_.stream = nullptr;
  }

  bool CanLeave() const {
    return call_.clique->aborted.contains(call_.rank) || meeting_->AllArrived();
  }

  void Arrive() {
    if (IsCalledOff() || meeting_->seats[seat_].arrived) return;
    OpenBuffers();
    const auto* input = static_cast<const std::byte*>(call_.input);
    meeting_->inputs[seat_].assign(input, input + call_.input_bytes());
    meeting_->seats[seat_].arrived = true;
    if (!meeting_->AllArrived()) return;

    if (call_.operation == Operation::kAllReduce) {
      meeting_->result = Reduce(meeting_->inputs, call_.type, call_.reduction);
    } else {
      for (const std::vector<std::byte>& part : meeting_->inputs) {
        meeting_->result.insert(meeting_->result.end(), part.begin(), part.end());
      }
    }
    WakeSleepers();
  }

  // A real stream runs whether or not its thread waits for it.
  void FetchPeers() const {
    if (CanLeave() || IsCalledOff() || !meeting_->AllCalled()) return;
    for (const Meeting::Seat& seat : meeting_->seats) {
      if (!seat.arrived) seat.stream.lock()->Advance(seat.ticket);
    }
  }

  void Leave() const {
    if (!meeting_->AllArrived() || call_.output_bytes() == 0) return;
    OpenBuffers();
    std::ranges::copy(meeting_->result, static_cast<std::byte*>(call_.output));
  }

  std::string DescribeWait() const {
    std::string text = Describe(call_) + " still waits for rank";
    if (!call_.collective()) return fmt::format("{} {}", text, call_.peer);
    for (size_t rank = 0; rank < meeting_->seats.size(); ++rank) {
      if (!meeting_->seats[rank].arrived) text += fmt::format(" {}", rank);
    }
    return text;
  }

 private:
  static std::shared_ptr<Meeting> NewMeeting(const Call& call) {
    auto meeting = std::make_shared<Meeting>(call.collective() ? call.clique->size() : 2);
    meeting->first_call = call;
    meeting->first_call.clique = nullptr;
    meeting->first_call.stream = nullptr;
    return meeting;
  }

  bool IsCalledOff() const {
    const std::set<int>& aborted = call_.clique->aborted;
    if (call_.collective()) return !aborted.empty();
    return aborted.contains(call_.rank) || aborted.contains(call_.peer);
  }

  void OpenBuffers() const {
    if (!call_.HasValidBuffers()) Fault("a buffer of {} was freed", Describe(call_));
    OpenArena(call_.clique->devices[call_.rank]);
  }

  Call call_;
  std::shared_ptr<Meeting> meeting_;
  int seat_;
};

class Group : public Rendezvous {
 public:
  void Add(Attendance attendance) { attendances_.push_back(std::move(attendance)); }

  bool TryFinish() override {
    for (Attendance& each : attendances_) each.Arrive();
    for (const Attendance& each : attendances_) each.FetchPeers();
    if (!std::ranges::all_of(attendances_, &Attendance::CanLeave)) return false;
    for (const Attendance& each : attendances_) each.Leave();
    return true;
  }

  std::string Describe() const override {
    return std::ranges::find_if_not(attendances_, &Attendance::CanLeave)->DescribeWait();
  }

 private:
  std::vector<Attendance> attendances_;
};

}  // namespace

size_t Call::input_bytes() const {
  return operation == Operation::kReceive ? 0 : count * SizeOf(type);
}

size_t Call::output_bytes() const {
  if (operation == Operation::kSend) return 0;
  return count * SizeOf(type) * (operation == Operation::kAllGather ? clique->size() : 1);
}

bool Call::HasValidBuffers() const {
  const auto valid = [&](const void* start, size_t bytes) {
    return bytes == 0 ||
           (DeviceOf(start) == clique->devices[rank] && IsAllocatedOnDevice(start, bytes));
  };
  return valid(input, input_bytes()) && valid(output, output_bytes());
}

void EnqueueGroup(std::span<const Call> calls) {
  std::map<Stream*, std::unique_ptr<Group>> groups;
  for (const Call& call : calls) {
    std::unique_ptr<Group>& group = groups[call.stream.get()];
    if (group == nullptr) group = std::make_unique<Group>();
    group->Add(Attendance(call, call.stream->ticket() + 1));
  }
  for (auto& [stream, group] : groups) stream->Enqueue(std::move(group));
}

}  // namespace hopwave::emulator
