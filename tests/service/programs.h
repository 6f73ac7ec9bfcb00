// Running the real hopwave and hopwave-server, which are in ../bin from the test program.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/cpp/client.h"

namespace hopwave::testing {

using Strings = std::vector<std::string>;

// Polls until `condition` holds. False if it has not after two minutes.
bool Eventually(const std::function<bool()>& condition);

// Where a Process looks for a program whose path is not absolute.
std::filesystem::path ProgramFolder();

std::string ReadFile(const std::filesystem::path& path);

// A temporary folder, removed with all that it holds.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  // Returns the file's path.
  std::string Write(const std::string& name, std::string_view content) const;
  // Sorted.
  Strings Names() const;

 private:
  std::string path_;
};

struct Outcome {
  int status = 0;  // As a shell gives it: 128 plus the number of a signal that ended the process.
  std::string out;
  std::string err;
};

struct Surroundings {
  Strings environment;  // NAME=value. HOPWAVE_SERVER is otherwise unset.
  std::optional<uint64_t> file_size_limit;
};

// A running program, whose standard input is a pipe. It is killed if it outlives this.
class Process {
 public:
  Process(const std::string& program, Strings arguments, const Surroundings& surroundings = {});
  Process(const Process&) = delete;
  ~Process();

  void Feed(std::string_view input) const;
  void Signal(int number) const;
  bool Ended();
  pid_t pid() const { return pid_; }
  std::string out() const { return ReadFile(streams_ / "out"); }
  std::string err() const { return ReadFile(streams_ / "err"); }

  // Closes standard input and waits for the end. A sanitizer's report fails the test.
  Outcome Wait();

 private:
  Folder streams_;
  int input_ = -1;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

inline Outcome Hopwave(const Strings& arguments, const Surroundings& surroundings = {}) {
  return Process("hopwave", arguments, surroundings).Wait();
}

// A server that is ready. The test fails unless it ends with status 0 when this is destroyed.
class Server {
 public:
  explicit Server(const std::string& devices = "cpu", Strings flags = {},
                  const std::string& listen = "127.0.0.1:0");
  ~Server();

  const std::string& address() const { return address_; }
  const client::Client& client() const { return client_; }
  Process& process() { return process_; }

  // Waits for `text` to have been logged `times` times.
  bool Logs(const std::string& text, int times = 1) const;

 private:
  Process process_;
  std::string address_;
  client::Client client_;
};

// The device specs in $HOPWAVE_TEST_DEVICES, or else "cpu" and "cpu:3".
Strings TestDevices();

// The server on `devices` that tests share until the program ends, since a GPU is slow to open.
Server& SharedServer(const std::string& devices = TestDevices()[0]);

}  // namespace hopwave::testing
