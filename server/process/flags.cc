#include "server/process/flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "server/process/settings_file.h"

namespace hopwave::server {
namespace {

// Each is a thread.
constexpr uint64_t kMostCalls = 4096;

// What a setting was given.
struct Value {
  [[noreturn]] void Refuse(std::string_view expected) const {
    Fail(ErrorCode::kInvalidArgument, "{} takes {}, not {}", source, expected, Quote(text));
  }

  // A number, perhaps with K, M, G or T, each 1024 times the last. "8G", "8GB" and "8GiB" are
  // alike.
  uint64_t Size() const {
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
    Refuse("a size such as 512M or 8G");
  }

  uint64_t Number(uint64_t least, uint64_t most = UINT64_MAX) const {
    uint64_t number = 0;
    if (absl::SimpleAtoi(text, &number) && number >= least && number <= most) return number;
    Refuse(most == UINT64_MAX ? fmt::format("a whole number from {}", least)
                              : fmt::format("a number from {} to {}", least, most));
  }

  std::chrono::milliseconds Seconds(double least) const {
    constexpr double kMost = 1e6;  // gRPC counts milliseconds in an int.
    double seconds = 0;
    if (absl::SimpleAtod(absl::StripSuffix(text, "s"), &seconds) && seconds >= least &&
        seconds <= kMost) {
      return std::chrono::milliseconds(std::llround(1000 * seconds));
    }
    Refuse(fmt::format("a number of seconds from {} to {}", least, kMost));
  }

  // The position of the one that was chosen.
  size_t Choice(std::initializer_list<std::string_view> choices) const {
    const auto* const found = std::ranges::find(choices, text);
    if (found == choices.end()) Refuse(fmt::format("{}", fmt::join(choices, "|")));
    return found - choices.begin();
  }

  bool Switch() const {
    bool on = false;
    if (!absl::SimpleAtob(text, &on)) Refuse("true or false");
    return on;
  }

  // An unset shell variable must not come to mean the working directory.
  const std::string& Path(std::string_view kind) const {
    if (text.empty())
      Fail(ErrorCode::kInvalidArgument, "{} takes a {}, and none was given", source, kind);
    return text;
  }

  std::string source;  // For messages: the flag, the variable or the file's key.
  std::string text;
};

struct Setting {
  std::string name;
  std::string_view type;  // Empty for a flag that takes no value.
  std::string help;
  std::function<void(const Value&)> store;
};

std::vector<Setting> SettingsOf(Flags& flags) {
  const auto file = [](std::optional<std::string>& path) {
    return [&path](const Value& value) { path = value.Path("file"); };
  };
  const auto folder = [](std::optional<std::string>& path) {
    return [&path](const Value& value) { path = value.Path("folder"); };
  };
  const auto with_default = [](std::string_view help, const auto& value) {
    return fmt::format("{} (default: {})", help, value);
  };
  const auto seconds = [](std::chrono::duration<double> time) { return time.count(); };
  return {
      {"listen", "ADDR", with_default("HOST:PORT or unix:PATH", flags.listen),
       [&](const Value& value) { flags.listen = value.text; }},
      {"socket", "PATH", "Also listen on this unix socket, whose clients share memory",
       [&](const Value& value) { flags.socket = value.text; }},
      {"devices", "SPEC", "auto (default), cpu, cpu:N, cuda or cuda:0,1",
       [&](const Value& value) { flags.ranks.devices = value.text; }},
      {"mpi", "", "Be one rank of the processes that mpirun starts; rank 0 serves",
       [&](const Value& value) { flags.mpi = value.Switch(); }},
      {"threads", "N", "CPU threads (default: every core, up to a container's quota)",
       [&](const Value& value) {
         flags.ranks.threads = static_cast<int>(value.Number(1, kMaxThreads));
       }},
      {"memory-limit", "SIZE",
       "Host memory, as 512M or 8G (default: 90% of the machine's or container's)",
       [&](const Value& value) { flags.memory_limit = value.Size(); }},
      {"merge", "auto|allreduce", "How ranks merge their frontiers",
       [&](const Value& value) {
         flags.tuning.allreduce_only = value.Choice({"auto", "allreduce"}) == 1;
       }},
      {"small-query-edges", "N",
       with_default("Edges that a search may read on a host thread; 0 uses only the devices",
                    kSmallQueryEdges),
       [&](const Value& value) { flags.tuning.small_query_edges = value.Number(0); }},
      {"index", "auto|manual", "Whether a graph gets a reachability index unasked",
       [&](const Value& value) {
         flags.tuning.indexes_by_itself = value.Choice({"auto", "manual"}) == 0;
       }},

      {"state-dir", "DIR", "Keep graphs and features here, across restarts",
       folder(flags.state_dir)},
      {"data-dir", "DIR", "Let clients load the files under this folder by name",
       folder(flags.data_dir)},
      {"preload", "FILE", "A JSON manifest of graphs to load from there before serving",
       file(flags.preload)},

      {"tls-cert", "FILE", "Serve TLS with this certificate chain", file(flags.access.tls_cert)},
      {"tls-key", "FILE", "Its private key", file(flags.access.tls_key)},
      {"tls-client-ca", "FILE", "Require client certificates that this authority signed",
       file(flags.access.tls_client_ca)},
      {"token-file", "FILE", "Require one of the bearer tokens that this file lists",
       file(flags.access.token_file)},
      {"insecure", "", "Listen beyond loopback without TLS and credentials",
       [&](const Value& value) { flags.insecure = value.Switch(); }},

      {"max-calls", "N", with_default("Calls that may run at once", flags.limits.running),
       [&](const Value& value) { flags.limits.running = value.Number(1, kMostCalls); }},
      {"max-queued-calls", "N",
       with_default("Calls that may wait; any more are refused", flags.limits.queued),
       [&](const Value& value) { flags.limits.queued = value.Number(0, kMostCalls); }},
      {"client-timeout", "SECONDS",
       with_default("How long a client may stall a stream, or stay silent",
                    seconds(flags.limits.client_timeout)),
       [&](const Value& value) { flags.limits.client_timeout = value.Seconds(0.1); }},
      {"drain-timeout", "SECONDS",
       with_default("How long calls may go on after SIGTERM", seconds(flags.drain_timeout)),
       [&](const Value& value) { flags.drain_timeout = value.Seconds(0); }},
      {"stall-limit", "SECONDS",
       with_default("How long a GPU, or one of several ranks, may be stuck before the server ends",
                    seconds(flags.tuning.stall_limit)),
       [&](const Value& value) {
         flags.tuning.stall_limit = value.Seconds(0.1);
         flags.ranks.set_up_limit = std::max(RankOptions().set_up_limit, flags.tuning.stall_limit);
       }},

      {"metrics", "ADDR", "Serve Prometheus metrics on this HOST:PORT, with no access control",
       [&](const Value& value) {
         if (value.text.starts_with("unix:")) value.Refuse("HOST:PORT");
         if (value.text.starts_with('[')) value.Refuse("an IPv4 address and a port");
         flags.metrics = value.text;
       }},
      {"log-format", "text|json", "Of the log on standard error (default: text)",
       [&](const Value& value) { flags.log.json = value.Choice({"text", "json"}) == 1; }},
      {"log-level", "LEVEL", "debug, info (default), warning or error",
       [&](const Value& value) {
         flags.log.level =
             static_cast<LogLevel>(value.Choice({"debug", "info", "warning", "error"}));
       }},
  };
}

// By the name of their setting. CLI11 can read variables and a file too, but lets the file win.
using Values = std::map<std::string, Value>;

// False if it asked for the help or the version.
bool AddCommandLine(int argc, const char* const* argv, std::span<const Setting> settings,
                    Values& values, bool& check_health) {
  CLI::App app("Keeps graphs on GPUs or CPUs, and searches them over gRPC.", "hopwave-server");
  app.set_version_flag("--version", "hopwave-server " HOPWAVE_VERSION);
  app.get_formatter()->column_width(32);
  app.footer(
      "A flag such as --state-dir wins over the variable HOPWAVE_SERVER_STATE_DIR, and that\n"
      "over the key state-dir in the file of --config.");
  for (const Setting& setting : settings) {
    const std::string flag = "--" + setting.name;
    const auto note = [&, flag](const std::string& text) { values[setting.name] = {flag, text}; };
    if (setting.type.empty()) {
      app.add_flag_function(
          flag, [note](int64_t count) { note(count > 0 ? "true" : "false"); }, setting.help);
    } else {
      app.add_option_function<std::string>(flag, note, setting.help)
          ->type_name(std::string(setting.type));
    }
  }
  app.add_flag("--check-health", check_health,
               "Only ask the server with these settings whether it is serving");
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ExtrasError&) {
    // Only a flag's name is repeated, since its value may be a token.
    const std::string extra = app.remaining().front();
    Fail(ErrorCode::kInvalidArgument, "{} is not a flag; see `hopwave-server --help`",
         extra.starts_with('-') ? Quote(extra.substr(0, extra.find('='))) : "an argument");
  } catch (const CLI::ParseError& error) {
    const std::string message = error.what();  // It repeats arguments as they were typed.
    Fail(ErrorCode::kInvalidArgument, "{}; see `hopwave-server --help`",
         std::ranges::all_of(message, absl::ascii_isprint) ? message : Quote(message));
  }
}

// A misspelt variable is refused, since it might leave the server unguarded.
void AddEnvironment(std::span<const Setting> settings, Values& values) {
  constexpr std::string_view kPrefix = "HOPWAVE_SERVER_";
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    const auto& [variable, text] = parts;
    if (!variable.starts_with(kPrefix) || text.empty()) continue;
    // Kubernetes sets these for each service whose name starts with the server's.
    if (variable.find("_SERVICE_") != variable.npos || variable.find("_PORT") != variable.npos)
      continue;
    const std::string name =
        absl::StrReplaceAll(absl::AsciiStrToLower(variable.substr(kPrefix.size())), {{"_", "-"}});
    if (std::ranges::count(settings, name, &Setting::name) == 0) {
      Fail(ErrorCode::kInvalidArgument,
           "the variable {} is not a setting; see `hopwave-server --help`", Quote(variable));
    }
    values.try_emplace(name, Value{variable, text});
  }
}

void AddFile(const std::string& path, std::span<const Setting> settings, Values& values) {
  for (const auto& [key, text] : ReadConfig(path)) {
    if (key == "config" || std::ranges::count(settings, key, &Setting::name) == 0) {
      Fail(ErrorCode::kInvalidArgument,
           "{} has the key {}, which is not a setting; see `hopwave-server --help`", Quote(path),
           Quote(key));
    }
    values.try_emplace(key, Value{fmt::format("{} in {}", key, Quote(path)), text});
  }
}

}  // namespace

std::optional<Flags> ParseFlags(int argc, const char* const* argv) {
  Flags flags;
  std::vector<Setting> settings = SettingsOf(flags);
  Values values;
  // It comes first, so that the others have the file's values by their turn.
  settings.insert(settings.begin(),
                  {"config", "FILE", "A TOML file of settings",
                   [&](const Value& value) { AddFile(value.Path("file"), settings, values); }});
  if (!AddCommandLine(argc, argv, settings, values, flags.check_health)) return std::nullopt;
  AddEnvironment(settings, values);
  for (const Setting& setting : settings) {
    if (values.contains(setting.name)) setting.store(values.at(setting.name));
  }
  return flags;
}

}  // namespace hopwave::server
