// A ProcessGroup on MPI_COMM_WORLD.

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "base/fail.h"
#include "sharding/mpi/heartbeat.h"
#include "sharding/mpi/mpi_library.h"
#include "sharding/process_group.h"

namespace hopwave {
namespace {

constexpr int kDataTag = 0;

// MPI counts in an int, and its reductions allocate as much again as they are given.
constexpr size_t kPieceBytes = size_t{1} << 20;

// Calls move(offset, length) for each piece of so many bytes.
template <typename Move>
void InPieces(size_t bytes, Move move) {
  for (size_t offset = 0; offset < bytes; offset += kPieceBytes) {
    move(offset, static_cast<int>(std::min(kPieceBytes, bytes - offset)));
  }
}

Membership Initialize() {
  // With more ranks than cores, Open MPI would yield in every poll. That is for PollUntil to
  // decide.
  setenv("OMPI_MCA_mpi_yield_when_idle", "0", /*overwrite=*/0);
  int provided = 0;
  CheckMpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided));
  if (provided < MPI_THREAD_SERIALIZED) {
    Fail(ErrorCode::kFailedPrecondition, "this MPI was built without support for threads");
  }
  CheckMpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  MPI_Comm host = MPI_COMM_NULL;
  CheckMpi(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
  const auto ask = [](auto question, MPI_Comm comm) {
    int answer = 0;
    CheckMpi(question(comm, &answer));
    return static_cast<uint32_t>(answer);
  };
  const Membership membership{ask(MPI_Comm_rank, MPI_COMM_WORLD),
                              ask(MPI_Comm_size, MPI_COMM_WORLD), ask(MPI_Comm_rank, host),
                              ask(MPI_Comm_size, host)};
  CheckMpi(MPI_Comm_free(&host));
  return membership;
}

class MpiGroup final : public ProcessGroup {
 public:
  explicit MpiGroup(std::chrono::milliseconds silence_limit) : membership_(Initialize()) {
    BroadcastFromFirst(BytesIn(silence_limit));
    heartbeat_.emplace(mpi_, membership_, silence_limit);
  }

  const Membership& membership() const override { return membership_; }

  void AllReduceSum(Word* words, size_t count) override {
    AllReduce(std::span(words, count), MPI_UINT64_T, MPI_SUM);
  }

  void AllReduceMin(uint32_t* numbers, size_t count) override {
    AllReduce(std::span(numbers, count), MPI_UINT32_T, MPI_MIN);
  }

  void AllGather(std::initializer_list<Parts> arrays) override {
    for (const Parts& parts : arrays) {
      MoveParts(parts.bytes_each, [&](size_t offset, MPI_Datatype piece, MPI_Request* request) {
        return MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, parts.of(0) + offset, 1, piece,
                              MPI_COMM_WORLD, request);
      });
    }
  }

  void AllToAll(Parts send, void* receive) override {
    MoveParts(send.bytes_each, [&](size_t offset, MPI_Datatype piece, MPI_Request* request) {
      return MPI_Ialltoall(send.of(0) + offset, 1, piece, static_cast<std::byte*>(receive) + offset,
                           1, piece, MPI_COMM_WORLD, request);
    });
  }

  void BroadcastFromFirst(std::span<std::byte> bytes) override {
    Move(bytes, [](void* at, int length, MPI_Request* request) {
      return MPI_Ibcast(at, length, MPI_BYTE, 0, MPI_COMM_WORLD, request);
    });
  }

  void OrIntoFirst(std::span<std::byte> bytes) override {
    const bool first = membership_.index == 0;
    Move(bytes, [first](void* at, int length, MPI_Request* request) {
      return MPI_Ireduce(first ? MPI_IN_PLACE : at, first ? at : nullptr, length, MPI_UINT8_T,
                         MPI_BOR, 0, MPI_COMM_WORLD, request);
    });
  }

  void Send(uint32_t to, std::span<const std::byte> bytes) override {
    Move(bytes, [rank = static_cast<int>(to)](const void* at, int length, MPI_Request* request) {
      return MPI_Isend(at, length, MPI_BYTE, rank, kDataTag, MPI_COMM_WORLD, request);
    });
  }

  void Receive(uint32_t from, std::span<std::byte> bytes) override {
    Move(bytes, [rank = static_cast<int>(from)](void* at, int length, MPI_Request* request) {
      return MPI_Irecv(at, length, MPI_BYTE, rank, kDataTag, MPI_COMM_WORLD, request);
    });
  }

  void Wait() override {
    mpi_.Use([] {});
  }

  // The peers learn of it from the beats, which stop.
  void Interrupt() override {
    mpi_.NoteFailure(fmt::format("rank {} has given up", membership_.index));
  }
  void Abandon() override { Interrupt(); }

  std::string failure() const override { return mpi_.failure(); }

  void Leave() override {
    heartbeat_->Finish();
    mpi_.Use([] { CheckMpi(MPI_Finalize()); });
  }

 private:
  template <typename T>
  void AllReduce(std::span<T> numbers, MPI_Datatype type, MPI_Op op) {
    Move(std::as_writable_bytes(numbers), [=](void* at, int bytes, MPI_Request* request) {
      return MPI_Iallreduce(MPI_IN_PLACE, at, bytes / static_cast<int>(sizeof(T)), type, op,
                            MPI_COMM_WORLD, request);
    });
  }

  // Completes start(address, length, request) for each piece.
  template <typename Byte, typename Start>
  void Move(std::span<Byte> bytes, Start start) {
    InPieces(bytes.size(), [&](size_t offset, int length) {
      mpi_.Complete(length,
                    [&](MPI_Request* request) { return start(&bytes[offset], length, request); });
    });
  }

  // Completes start(offset, type, request) for each piece of a part. One element of the type is
  // that piece, and the next is the same piece of the next rank's part.
  template <typename Start>
  void MoveParts(size_t bytes_each, Start start) {
    InPieces(bytes_each, [&](size_t offset, int length) {
      MPI_Datatype piece = MPI_DATATYPE_NULL;
      mpi_.Use([&] {
        MPI_Datatype run = MPI_DATATYPE_NULL;
        CheckMpi(MPI_Type_contiguous(length, MPI_BYTE, &run));
        CheckMpi(MPI_Type_create_resized(run, 0, static_cast<MPI_Aint>(bytes_each), &piece));
        CheckMpi(MPI_Type_commit(&piece));
        CheckMpi(MPI_Type_free(&run));
      });
      mpi_.Complete(size_t{membership_.count} * length,
                    [&](MPI_Request* request) { return start(offset, piece, request); });
      mpi_.Use([&] { CheckMpi(MPI_Type_free(&piece)); });
    });
  }

  const Membership membership_;
  MpiLibrary mpi_;
  std::optional<Heartbeat> heartbeat_;
};

}  // namespace

std::shared_ptr<ProcessGroup> JoinMpi(std::chrono::milliseconds silence_limit) {
  return std::make_shared<MpiGroup>(silence_limit);
}

}  // namespace hopwave
