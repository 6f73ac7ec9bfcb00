#include "server/process/library_log.h"

#include <fmt/format.h>
#include <google/protobuf/stubs/common.h>

// From protobuf 22 both libraries log through Abseil.
#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink_registry.h>
#else
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#endif

#include "server/process/log.h"

namespace hopwave::server {
namespace {

void LogForLibrary(std::string_view library, bool error, std::string_view text) {
  Log(error ? LogLevel::kWarning : LogLevel::kInfo, "library",
      fmt::format("{}: {:?}", library, text));
}

}  // namespace

#if GOOGLE_PROTOBUF_VERSION >= 4022000

void CaptureLibraryLogs() {
  struct Sink final : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      LogForLibrary(entry.source_basename(), entry.log_severity() != absl::LogSeverity::kInfo,
                    entry.text_message());
    }
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  absl::AddLogSink(new Sink());
}

#else

void CaptureLibraryLogs() {
  gpr_set_log_function([](gpr_log_func_args* entry) {
    LogForLibrary("gRPC", entry->severity == GPR_LOG_SEVERITY_ERROR, entry->message);
  });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel level, const char*, int, const std::string& text) {
        LogForLibrary("protobuf", level != google::protobuf::LOGLEVEL_INFO, text);
      });
}

#endif

}  // namespace hopwave::server
