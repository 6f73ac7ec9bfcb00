#include "client/cli/private_server.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/text.h"
#include "client/cli/arguments.h"

namespace hopwave::cli {
namespace {

constexpr std::string_view kStarting = "start a private server";
constexpr const char* kKeeper =
#include "keeper.sh.inc"
    ;
constexpr int kKilledBySignal = 128;

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

Pipe OpenPipe() {
  std::array<int, 2> ends{};
  Checked(pipe2(ends.data(), O_CLOEXEC), kStarting);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

int WaitFor(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? kKilledBySignal + WTERMSIG(status) : WEXITSTATUS(status);
}

// Without the variables that stand in for the server's flags, which are meant for another server.
std::vector<char*> ServerEnvironment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("HOPWAVE_SERVER_")) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

// Beside this program, or else on PATH.
std::string FindServer() {
  const char* const path = std::getenv("PATH");
  std::vector<std::string> folders = absl::StrSplit(path != nullptr ? path : "", ':');
  std::error_code ignored;
  folders.insert(folders.begin(),
                 std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path());
  for (const std::string& folder : folders) {
    const std::string program = folder + "/hopwave-server";
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  Fail(ErrorCode::kUnavailable,
       "cannot run hopwave-server; put it beside hopwave or on PATH, or pass --server ADDR");
}

std::string MakeFolder() {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string folder = parent + "/hopwave-XXXXXX";
  if (mkdtemp(folder.data()) != nullptr) return folder;
  Fail(ErrorCode::kUnavailable,
       "cannot make a folder in {}: {}; set TMPDIR to a folder that you can write to",
       Quote(parent), std::strerror(errno));
}

// With these standard streams. It has a session of its own, since it must outlive whatever ends the
// command: Ctrl-C, or a signal to the whole process group.
pid_t StartKeeper(const std::vector<std::string>& flags, const std::array<int, 3>& streams) {
  const std::string server = FindServer();
  const std::string folder = MakeFolder();
  std::vector<std::string> words = {
      "sh", "-c", kKeeper, folder, server, "--listen", "unix:" + folder + "/socket"};
  words.insert(words.end(), flags.begin(), flags.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int own = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream, own++);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t keeper = 0;
  const int error = posix_spawn(&keeper, "/bin/sh", &actions, &attributes, argv.data(),
                                ServerEnvironment().data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return keeper;
  rmdir(folder.c_str());
  Fail(ErrorCode::kUnavailable, "cannot run hopwave-server: {}; pass --server ADDR",
       std::strerror(error));
}

// Nothing if the input ends first.
std::optional<std::string> ReadLine(const Descriptor& input) {
  std::string line;
  for (char c = 0; read(input.get(), &c, 1) == 1; line += c) {
    if (c == '\n') return line;
  }
  return std::nullopt;
}

std::string DescribeEnd(int status) {
  if (status <= kKilledBySignal) return fmt::format("ended with status {}", status);
  const int number = status - kKilledBySignal;
  return fmt::format("was ended by signal {} ({}){}", number, strsignal(number),
                     number == SIGKILL ? ", perhaps for lack of memory" : "");
}

}  // namespace

PrivateServer::PrivateServer(const std::vector<std::string>& flags)
    : log_(Checked(memfd_create("hopwave-server-log", MFD_CLOEXEC), kStarting)) {
  Pipe lifeline = OpenPipe();
  Pipe announcement = OpenPipe();
  // A parent that ignores SIGCHLD hands that down, and exit statuses would be lost.
  signal(SIGCHLD, SIG_DFL);
  keeper_ = StartKeeper(flags, {lifeline.read_end.get(), announcement.write_end.get(), log_.get()});
  lifeline_ = std::move(lifeline.write_end);
  announcement.write_end.Close();

  // Libraries such as NCCL may print to standard output first.
  constexpr std::string_view kListening = "listening on ";
  while (const auto line = ReadLine(announcement.read_end)) {
    if (!line->starts_with(kListening)) continue;
    address_ = line->substr(kListening.size());
    return;
  }
  const int status = Wait();
  const std::string log = Log();
  const std::string message(absl::StripPrefix(log, "hopwave-server: "));
  if (status == 2) throw UsageError(message);
  if (status == 1) throw Error(ErrorCode::kUnavailable, message);
  Fail(ErrorCode::kUnavailable, "the private server {} as it started\n{}", DescribeEnd(status),
       log);
}

void PrivateServer::Stop() {
  const int status = Wait();
  if (status == 0) return;
  Fail(ErrorCode::kUnavailable, "the private server {}. Its log:\n{}", DescribeEnd(status), Log());
}

int PrivateServer::Wait() {
  lifeline_.Close();
  return keeper_ == 0 ? 0 : WaitFor(std::exchange(keeper_, 0));
}

std::string PrivateServer::Log() const {
  constexpr off_t kLongest = 1 << 16;
  std::string text(kLongest, '\0');
  const off_t start = std::max<off_t>(0, lseek(log_.get(), 0, SEEK_END) - kLongest);
  text.resize(Checked(pread(log_.get(), text.data(), kLongest, start), "read the server's log"));
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

}  // namespace hopwave::cli
