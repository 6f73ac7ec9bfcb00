#include "tests/service/programs.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

namespace hopwave::testing {
namespace {

namespace fs = std::filesystem;

std::vector<char*> Pointers(Strings& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Of two settings of one name, programs see the first.
Strings Environment(Strings settings) {
  for (char** setting = environ; *setting != nullptr; ++setting) {
    if (!std::string_view(*setting).starts_with("HOPWAVE_SERVER")) settings.emplace_back(*setting);
  }
  return settings;
}

Strings ServerArguments(const std::string& devices, Strings flags, const std::string& listen) {
  flags.insert(flags.end(), {"--devices", devices, "--listen", listen});
  return flags;
}

std::string AwaitAddress(Process& server) {
  constexpr std::string_view kListening = "listening on ";
  Eventually([&] { return server.out().find(kListening) != std::string::npos || server.Ended(); });
  const std::string out = server.out();
  const size_t start = out.find(kListening);
  if (start == std::string::npos) throw std::runtime_error("no server started:\n" + server.err());
  return out.substr(start + kListening.size(), out.find('\n', start) - start - kListening.size());
}

class SharedServers : public ::testing::Environment {
 public:
  Server& On(const std::string& devices) {
    return servers_.try_emplace(devices, devices).first->second;
  }
  void TearDown() override { servers_.clear(); }

 private:
  std::map<std::string, Server> servers_;
};

auto* const shared_servers =
    static_cast<SharedServers*>(::testing::AddGlobalTestEnvironment(new SharedServers));

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

fs::path ProgramFolder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin";
}

std::string ReadFile(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

// Not under $TMPDIR, which may be too deep for a socket's path.
Folder::Folder() : path_("/tmp/hopwave-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Folder::Write(const std::string& name, std::string_view content) const {
  std::ofstream(*this / name, std::ios::binary) << content;
  return *this / name;
}

Strings Folder::Names() const {
  Strings names;
  for (const auto& entry : fs::directory_iterator(path_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

Process::Process(const std::string& program, Strings arguments, const Surroundings& surroundings) {
  arguments.insert(arguments.begin(), ProgramFolder() / program);
  Strings environment = Environment(surroundings.environment);
  const std::vector<char*> argv = Pointers(arguments);
  const std::vector<char*> envp = Pointers(environment);
  const std::string out = streams_ / "out";
  const std::string err = streams_ / "err";
  std::array<int, 2> input{};
  pid_ = pipe2(input.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ < 0) throw std::runtime_error("cannot start " + program);
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    dup2(input[0], STDIN_FILENO);
    dup2(creat(out.c_str(), 0600), STDOUT_FILENO);
    dup2(creat(err.c_str(), 0600), STDERR_FILENO);
    if (const std::optional<uint64_t>& bytes = surroundings.file_size_limit) {
      const rlimit limit = {*bytes, *bytes};
      setrlimit(RLIMIT_FSIZE, &limit);
    }
    execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  close(input[0]);
  input_ = input[1];
}

Process::~Process() {
  if (input_ >= 0) close(input_);
  Signal(SIGKILL);
  if (!status_) waitpid(pid_, nullptr, 0);
}

void Process::Feed(std::string_view input) const {
  signal(SIGPIPE, SIG_IGN);
  EXPECT_EQ(write(input_, input.data(), input.size()), std::ssize(input)) << err();
}

void Process::Signal(int number) const {
  if (!status_) kill(pid_, number);
}

bool Process::Ended() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_.has_value();
}

Outcome Process::Wait() {
  if (input_ >= 0) close(std::exchange(input_, -1));
  EXPECT_TRUE(Eventually([this] { return Ended(); })) << "it hangs:\n" << err();
  Outcome outcome{.status = status_.value_or(-1), .out = out(), .err = err()};
  // A report's exit status may be the very one that a test of a failure expects.
  for (const char* report : {"Sanitizer", "runtime error:"}) {
    EXPECT_EQ(outcome.err.find(report), std::string::npos) << outcome.err;
  }
  return outcome;
}

Server::Server(const std::string& devices, Strings flags, const std::string& listen)
    : process_("hopwave-server", ServerArguments(devices, std::move(flags), listen)),
      address_(AwaitAddress(process_)),
      client_(address_) {}

Server::~Server() {
  process_.Signal(SIGTERM);
  const Outcome outcome = process_.Wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

bool Server::Logs(const std::string& text, int times) const {
  return Eventually([&] {
    const std::string log = process_.err();
    int found = 0;
    for (size_t at = 0; (at = log.find(text, at)) != std::string::npos; ++at) ++found;
    return found >= times;
  });
}

Strings TestDevices() {
  const char* chosen = std::getenv("HOPWAVE_TEST_DEVICES");
  std::istringstream words(chosen != nullptr ? chosen : "");
  const Strings specs(std::istream_iterator<std::string>{words}, {});
  return specs.empty() ? Strings{"cpu", "cpu:3"} : specs;
}

Server& SharedServer(const std::string& devices) { return shared_servers->On(devices); }

}  // namespace hopwave::testing
