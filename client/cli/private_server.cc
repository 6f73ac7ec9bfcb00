// A killed process cannot clean up, so a third one, the keeper, owns the server and its folder. It
// waits on a pipe, the lifeline, which the kernel closes however the command ends.
#include "client/cli/private_server.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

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

// For the forked processes, which must not unwind into the command's code.
[[noreturn]] void Abandon(const std::string& action, const char* remedy) {
  fmt::print(stderr, "cannot {}: {}; {}\n", action, std::strerror(errno), remedy);
  _exit(1);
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

[[noreturn]] void BecomeServer(std::vector<std::string> arguments) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  arguments.insert(arguments.begin(), "hopwave-server");
  std::vector<char*> argv(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  const std::vector<char*> environment = ServerEnvironment();
  std::error_code ignored;
  execve(std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(argv[0]).c_str(),
         argv.data(), environment.data());
  execvpe(argv[0], argv.data(), environment.data());
  Abandon("run hopwave-server", "put it beside hopwave or on PATH, or pass --server ADDR");
}

int StopServer(pid_t server) {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  constexpr timespec kPatience = {.tv_sec = 30};
  kill(server, SIGTERM);
  if (sigtimedwait(&child_ended, nullptr, &kPatience) < 0) kill(server, SIGKILL);
  return WaitFor(server);
}

// Standard input is the lifeline. The keeper's exit status is the server's.
[[noreturn]] void BecomeKeeper(std::vector<std::string> flags) {
  // It has to outlive whatever ends the command: Ctrl-C, or a signal to the whole process group.
  setsid();
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);

  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string folder = parent + "/hopwave-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    Abandon("make a folder in " + Quote(parent), "set TMPDIR to a folder that you can write to");
  }
  flags.insert(flags.end(), {"--listen", "unix:" + folder + "/socket"});
  const pid_t server = fork();
  if (server == 0) BecomeServer(std::move(flags));
  if (server < 0) {
    rmdir(folder.c_str());
    Abandon("run hopwave-server", "end some processes, or pass --server ADDR");
  }
  close(STDOUT_FILENO);

  for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) continue;
  const int status = StopServer(server);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  _exit(status);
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
  keeper_ = Checked(fork(), kStarting);
  if (keeper_ == 0) {
    dup2(lifeline.read_end.get(), STDIN_FILENO);
    dup2(announcement.write_end.get(), STDOUT_FILENO);
    dup2(log_.get(), STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    BecomeKeeper(flags);
  }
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
