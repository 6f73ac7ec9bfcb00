#include "server/process/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <array>
#include <csignal>
#include <nlohmann/json.hpp>
#include <string>
#include "server/process/library_log.h"

namespace hopwave::server {
namespace {

bool writes_json = false;

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  return kLevels[static_cast<size_t>(level)];
}

}  // namespace

void StartLog(const LogOptions& options) {
  signal(SIGPIPE, SIG_IGN);  // Losing the reader of a log is no reason to stop serving.
  writes_json = options.json;
  spdlog::set_default_logger(spdlog::stderr_logger_mt("hopwave"));
  spdlog::set_level(ToSpdlog(options.level));
  if (options.json) {
    spdlog::set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                        spdlog::pattern_time_type::utc);
  } else {
    spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l %v");
  }
  CaptureLibraryLogs();
}

bool Logs(LogLevel level) { return spdlog::should_log(ToSpdlog(level)); }

void Log(LogLevel level, std::string_view event, std::string_view message,
         std::initializer_list<LogField> fields) {
  if (!Logs(level)) return;
  if (!writes_json) {
    spdlog::log(ToSpdlog(level), "{}", message);
    return;
  }
  nlohmann::ordered_json entry = {{"event", event}, {"message", message}};
  for (const LogField& field : fields) {
    std::visit([&](auto value) { entry[std::string(field.name)] = value; }, field.value);
  }
  // In ASCII, no character can end the line or steer a terminal. The pattern has the braces.
  const std::string object =
      entry.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  spdlog::log(ToSpdlog(level), "{}", std::string_view(object).substr(1, object.size() - 2));
}

}  // namespace hopwave::server
