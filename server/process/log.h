// The server's log, on standard error: lines of text for a person, or of JSON for a collector.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

namespace hopwave::server {

enum class LogLevel { kDebug, kInfo, kWarning, kError };

struct LogOptions {
  bool json = false;
  LogLevel level = LogLevel::kInfo;
};

struct LogField {
  std::string_view name;
  std::variant<std::string_view, uint64_t, double> value;
};

// Also takes over what gRPC and protobuf would print. Call it before any thread logs.
void StartLog(const LogOptions& options);

// For sparing the work of a line that would be dropped.
bool Logs(LogLevel level);

// `message` tells a person all, and has users' text only through Quote(). `event` and `fields` tell
// a program the same, and may hold any bytes. Thread-safe.
void Log(LogLevel level, std::string_view event, std::string_view message,
         std::initializer_list<LogField> fields = {});

}  // namespace hopwave::server
