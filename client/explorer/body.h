// The JSON object of a request, whose names are those of the Python client's arguments.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/columns.h"
#include "client/cpp/types.h"

namespace hopwave::explorer {

using Json = nlohmann::json;

// A getter gives nothing for a name that is absent or null. Every method raises kInvalidArgument,
// with the name.
class Body {
 public:
  explicit Body(std::string_view text);

  std::optional<bool> Flag(const char* name);
  std::optional<uint64_t> Count(const char* name, uint64_t most = UINT64_MAX, uint64_t least = 0);
  std::optional<double> Seconds(const char* name, double most);
  std::optional<std::string> Text(const char* name);
  std::optional<std::string> Id(const char* name);

  // One value stands for a list of it.
  std::optional<std::vector<std::string>> Texts(const char* name);
  std::optional<client::VertexIds> Ids(const char* name);

  // Each is as ["amount", ">=", 1000], or as "amount>=1000".
  std::vector<Condition> Conditions(const char* name);

  template <typename T>
  std::optional<T> Choice(const char* name, const std::vector<std::pair<std::string, T>>& choices) {
    const std::optional<std::string> given = Text(name);
    if (!given) return std::nullopt;
    std::string words;
    for (const auto& [word, choice] : choices) {
      if (word == *given) return choice;
      words += (words.empty() ? "" : " or ") + word;
    }
    Refuse(name, words);
  }

  // Once all that the call takes has been asked for.
  void RefuseTheRest() const;

  [[noreturn]] static void Refuse(std::string_view name, std::string_view wanted);

 private:
  const Json* Find(const char* name);

  Json object_;
  std::vector<std::string> asked_;
};

}  // namespace hopwave::explorer
