// The kinds of option that the commands declare. A bad value raises UsageError, or any Error.
#pragma once

#include <fmt/format.h>

#include <absl/cleanup/cleanup.h>
#include <CLI/CLI.hpp>
#include <algorithm>
#include <limits>

#include "base/parse.h"
#include "base/text.h"
#include "client/cli/arguments.h"

namespace hopwave::cli {

inline CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& type,
                            const std::string& help,
                            const std::function<void(const std::string&)>& store) {
  return app.add_option_function<std::string>(name, store, help)->type_name(type);
}

// CLI11's own conversion would read 010 as 8, and let some negative numbers wrap around.
template <typename T, typename Place>
CLI::Option* AddNumber(CLI::App& app, const std::string& name, const std::string& help,
                       Place& place, T least = 0) {
  return AddText(app, name, "N", help, [name, least, &place](const std::string& text) {
    const std::optional<T> value = ParseDecimal<T>(text);
    if (!value || *value < least) {
      throw UsageError(fmt::format("{} takes a whole number from {} to {}, not {}", name, least,
                                   std::numeric_limits<T>::max(), Quote(text)));
    }
    const T number = *value;  // `place` may or may not be optional.
    place = number;
  });
}

template <typename T>
CLI::Option* AddChoice(CLI::App& app, const std::string& name, const std::string& help, T& place,
                       const std::vector<std::pair<std::string, T>>& choices) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  return AddText(app, name, words, help, [name, words, choices, &place](const std::string& text) {
    const auto choice = std::ranges::find(choices, text, &std::pair<std::string, T>::first);
    if (choice == choices.end()) {
      throw UsageError(fmt::format("{} takes {}, not {}", name, words, Quote(text)));
    }
    place = choice->second;
  });
}

// An option that may be given many times, with one value each time.
inline CLI::Option* AddEach(CLI::App& app, const std::string& name, const char* type,
                            const std::string& help,
                            const std::function<void(const std::string&)>& add) {
  return app.add_option(name)->description(help)->type_name(type)->take_all()->each(add);
}

inline CLI::Option* AddRepeated(CLI::App& app, const std::string& name, const char* type,
                                const std::string& help, std::vector<std::string>& place) {
  return AddEach(app, name, type, help, [&place](const auto& text) { place.push_back(text); });
}

// One that is kept as it was typed.
CLI::Option* AddValue(CLI::App& app, const char* name, const char* type, const char* help,
                      auto& place) {
  return AddText(app, name, type, help, [&place](const std::string& text) { place = text; });
}

// Options are listed under this heading for as long as the result lasts.
[[nodiscard]] inline auto OpenGroup(CLI::App& app, const char* heading) {
  auto* const defaults = app.option_defaults();
  const auto close = [defaults, outer = defaults->get_group()] { defaults->group(outer); };
  defaults->group(heading);
  return absl::Cleanup(close);
}

}  // namespace hopwave::cli
