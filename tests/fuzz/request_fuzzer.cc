// Makes calls of every RPC, through gRPC, to a service in this process that has graphs loaded.
//
// Each must succeed, or be refused as the caller's fault, and then let go of its place. The devices
// must stay healthy, and unloading the graphs must free all that the calls took.

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <thread>
#include <utility>

#include "hopwave/v1/hopwave.pb.h"
#include "proto/wire.h"
#include "server/process/log.h"
#include "server/rpc/service.h"
#include "tests/fuzz/call_script.h"

namespace hopwave::testing {
namespace {

using google::protobuf::Message;

constexpr uint64_t kMemoryLimit = uint64_t{32} << 20;

// A handler that runs on long past this is a finding, by libFuzzer's -timeout.
constexpr std::chrono::seconds kDeadline{2};

void Require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what.c_str());
  std::abort();
}

bool MayChangeGraphs(std::string_view rpc) {
  constexpr std::array kReading = {"Hold",   "Release", "Renew",      "Bfs",      "Cheapest",
                                   "Paths",  "Choose",  "Components", "Describe", "Estimate",
                                   "Expand", "Gather",  "Get",        "List",     "Reach",
                                   "Sample", "Scatter"};
  return std::ranges::none_of(kReading, [&](const char* verb) { return rpc.starts_with(verb); });
}

class Target {
 public:
  Target(const std::string& devices, const Tuning& tuning)
      : engine_(OpenRanks({.devices = devices, .threads = 1}).ranks, tuning),
        service_(server::MakeService(engine_, dispatcher_, access_, {.data_dir = &data_dir_})),
        server_(grpc::ServerBuilder().RegisterService(service_.get()).BuildAndStart()),
        stub_(server_->InProcessChannel({})) {}

  // Returns the status of the last call. Loading takes longer than most calls do, so the graphs are
  // kept until one may have changed them.
  grpc::Status Run(const Script& script) {
    const uint64_t held_by_others = HostBudget().used() - held_;
    if (!std::exchange(loaded_, true)) {
      for (const ScriptedCall& call : fixtures_) Require(Make(call).ok(), "a fixture was refused");
    }
    grpc::Status status;
    for (const ScriptedCall& call : script) {
      status = Make(call);
      if (late_ || (status.ok() && MayChangeGraphs(call.method->name()))) loaded_ = false;
    }
    if (!loaded_) UnloadAll();
    held_ = HostBudget().used() - held_by_others;
    Require(loaded_ || held_ == 0, "memory is still in use with no graph loaded");
    return status;
  }

 private:
  grpc::Status Make(const ScriptedCall& call) {
    grpc::Status status = Exchange(call);
    while (dispatcher_.admission().occupancy().running > 0) std::this_thread::yield();
    const std::set<grpc::StatusCode> fair = {
        grpc::OK,        grpc::INVALID_ARGUMENT,   grpc::FAILED_PRECONDITION,
        grpc::NOT_FOUND, grpc::RESOURCE_EXHAUSTED, grpc::DEADLINE_EXCEEDED};
    // The server's side of a deadline may reach the client first, as a cancellation.
    Require(fair.contains(status.error_code()) || (status.error_code() == grpc::CANCELLED && late_),
            call.method->name() + " failed: " + status.error_message());
    Require(engine_.healthy(), "the devices have failed: " + engine_.failure());
    return status;
  }

  // Every handler reads all of its stream before it replies, so this need not do both at once.
  grpc::Status Exchange(const ScriptedCall& call) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kDeadline);
    const auto stream =
        stub_.PrepareCall(&context, "/" + Api().full_name() + "/" + call.method->name(), &queue_);
    stream->StartCall(this);
    bool open = Await();
    for (size_t i = 0; open && i < call.requests.size(); ++i) {
      stream->Write(*call.requests[i], this);
      open = Await();
    }
    if (open) {
      stream->WritesDone(this);
      Await();
    }
    auto* const factory = google::protobuf::MessageFactory::generated_factory();
    const std::unique_ptr<Message> reply(factory->GetPrototype(call.method->output_type())->New());
    grpc::ByteBuffer bytes;
    for (stream->Read(&bytes, this); Await(); stream->Read(&bytes, this)) {
      Require(grpc::SerializationTraits<Message>::Deserialize(&bytes, reply.get()).ok(),
              "a reply of " + call.method->name() + " does not parse");
    }
    grpc::Status status;
    stream->Finish(&status, this);
    Await();
    late_ = std::chrono::system_clock::now() >= context.deadline();
    return status;
  }

  // Whether the operation that was last started succeeded.
  bool Await() {
    void* tag = nullptr;
    bool succeeded = false;
    return queue_.Next(&tag, &succeeded) && succeeded;
  }

  // Through the service, which then frees the results that it keeps.
  void UnloadAll() {
    std::set<std::string> names;
    for (const Stage stage : {Stage::kActive, Stage::kStaged}) {
      for (const auto& entry : engine_.catalog().List(stage)) names.insert(entry.first);
    }
    for (const std::string& name : names) {
      ScriptedCall call{Api().FindMethodByName("UnloadGraph")};
      static_cast<v1::UnloadGraphRequest&>(call.AddRequest()).set_graph(name);
      Require(Make(call).ok(), "a graph could not be unloaded");
    }
  }

  const Script fixtures_ = Fixtures();
  const server::DataDir data_dir_{HOPWAVE_EXAMPLES_DIR};
  const server::Access access_{server::AccessFlags()};
  server::Dispatcher dispatcher_{server::CallLimits()};
  Engine engine_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  grpc::TemplatedGenericStub<Message, grpc::ByteBuffer> stub_;
  grpc::CompletionQueue queue_;
  bool late_ = false;  // Whether the last call reached its deadline.
  bool loaded_ = false;
  uint64_t held_ = 0;  // Of the process's memory budget.
};

// They are never destroyed, since gRPC's own statics may be gone by then.
Target* on_host = nullptr;
Target* on_ranks = nullptr;

// Or the fuzzer would spend its time on refusals, and might miss an RPC altogether.
void CheckSeeds() {
  std::set<std::string> seeded;
  for (ScriptedCall& seed : Seeds()) {
    const std::string& rpc = *seeded.insert(seed.method->name()).first;
    Script script;
    script.push_back(std::move(seed));
    for (Target* target : {on_host, on_ranks}) {
      const grpc::Status status = target->Run(script);
      Require(status.ok(), "a seed of " + rpc + " was refused: " + status.error_message());
    }
  }
  Require(std::ssize(seeded) == Api().method_count(), "an RPC has no seed in call_seeds.cc");
}

}  // namespace
}  // namespace hopwave::testing

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  namespace testing = hopwave::testing;
  hopwave::wire::KeepGrpcRunning();
  hopwave::server::StartLog({.level = hopwave::server::LogLevel::kError});
  hopwave::HostBudget().set_limit(testing::kMemoryLimit);
  testing::on_host = new testing::Target("cpu", {.small_query_edges = hopwave::kSmallQueryEdges});
  testing::on_ranks = new testing::Target("cpu:2", {});
  testing::CheckSeeds();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace testing = hopwave::testing;
  const testing::Script script = testing::ParseScript({reinterpret_cast<const char*>(data), size});
  (size % 2 == 0 ? testing::on_host : testing::on_ranks)->Run(script);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  namespace testing = hopwave::testing;
  testing::Script script = testing::ParseScript({reinterpret_cast<const char*>(data), size});
  std::mt19937 random(seed);
  testing::Mutate(script, random);
  const std::string bytes = testing::Serialize(script);
  return bytes.size() <= max_size ? bytes.copy(reinterpret_cast<char*>(data), max_size) : size;
}
