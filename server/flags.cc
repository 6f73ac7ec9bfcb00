#include "server/flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave::server {
namespace {

// A number, perhaps with K, M, G or T, each 1024 times the last. "8G", "8GB" and "8GiB" are alike.
uint64_t ParseSize(const std::string& text) {
  double number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const std::string unit = absl::AsciiStrToUpper(end);
  int shift = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const double bytes = std::ldexp(number, shift);
    const bool matches = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
    if (matches && bytes >= 1 && bytes < 0x1p63) return static_cast<uint64_t>(bytes);
    shift += 10;
  }
  Fail(ErrorCode::kInvalidArgument, "--memory-limit takes a size such as 512M or 8G, not {}",
       Quote(text));
}

int ParseThreads(const std::string& text) {
  int threads = 0;
  if (absl::SimpleAtoi(text, &threads) && threads >= 1 && threads <= kMaxThreads) return threads;
  Fail(ErrorCode::kInvalidArgument, "--threads takes a number from 1 to {}, not {}", kMaxThreads,
       Quote(text));
}

uint64_t ParseSmallQueryEdges(const std::string& text) {
  uint64_t edges = 0;
  if (absl::SimpleAtoi(text, &edges)) return edges;
  Fail(ErrorCode::kInvalidArgument, "--small-query-edges takes a whole number from 0, not {}",
       Quote(text));
}

bool ParseAllreduceOnly(const std::string& text) {
  if (text == "auto" || text == "allreduce") return text == "allreduce";
  Fail(ErrorCode::kInvalidArgument, "--merge takes auto|allreduce, not {}", Quote(text));
}

// An unset shell variable must not come to mean the working directory.
std::string ParseFolder(std::string_view flag, const std::string& text) {
  if (text.empty())
    Fail(ErrorCode::kInvalidArgument, "{} takes a folder, and none was given", flag);
  return text;
}

}  // namespace

std::optional<Flags> ParseFlags(int argc, const char* const* argv) {
  Flags flags;
  CLI::App app("Keeps graphs on GPUs or CPUs, and searches them over gRPC.", "hopwave-server");
  app.set_version_flag("--version", "hopwave-server " HOPWAVE_VERSION);
  app.get_formatter()->column_width(32);
  const auto add = [&](const char* name, const char* type, const std::string& help,
                       const std::function<void(const std::string&)>& store) {
    app.add_option_function<std::string>(name, store, help)->type_name(type);
  };
  add("--listen", "ADDR", "HOST:PORT or unix:PATH (default: " + flags.listen + ")",
      [&](const std::string& text) { flags.listen = text; });
  add("--devices", "SPEC", "auto (default), cpu, cpu:N, cuda or cuda:0,1",
      [&](const std::string& text) { flags.ranks.devices = text; });
  add("--threads", "N", "CPU threads (default: every core)",
      [&](const std::string& text) { flags.ranks.threads = ParseThreads(text); });
  add("--memory-limit", "SIZE", "Host memory, as 512M or 8G (default: 90% of the machine's)",
      [&](const std::string& text) { flags.memory_limit = ParseSize(text); });
  add("--state-dir", "DIR", "Keep graphs and features here, across restarts",
      [&](const std::string& text) { flags.state_dir = ParseFolder("--state-dir", text); });
  add("--data-dir", "DIR", "Let clients load the files under this folder by name",
      [&](const std::string& text) { flags.data_dir = ParseFolder("--data-dir", text); });
  add("--merge", "auto|allreduce", "How ranks merge their frontiers",
      [&](const std::string& text) { flags.tuning.allreduce_only = ParseAllreduceOnly(text); });
  add("--small-query-edges", "N",
      fmt::format(
          "Edges that a search may read on a host thread; 0 uses only the devices (default: {})",
          kSmallQueryEdges),
      [&](const std::string& text) {
        flags.tuning.small_query_edges = ParseSmallQueryEdges(text);
      });
  app.add_flag("--insecure", flags.insecure, "Listen beyond loopback, with no access control");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const std::string message = error.what();  // It repeats arguments as they were typed.
    Fail(ErrorCode::kInvalidArgument, "{}; see `hopwave-server --help`",
         std::ranges::all_of(message, absl::ascii_isprint) ? message : Quote(message));
  }
  return flags;
}

}  // namespace hopwave::server
