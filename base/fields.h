// A struct that lists its fields is copied to and from a message, or JSON, that has the same names.
#pragma once

#include <string_view>
#include <tuple>

// Stands inside the struct.
#define HOPWAVE_FIELDS(...)                                     \
  static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
  auto Fields() { return std::tie(__VA_ARGS__); }               \
  auto Fields() const { return std::tie(__VA_ARGS__); }

namespace hopwave {

template <typename T>
concept Record = requires { T::kFieldNames; };

// Calls visit(name, field) for each, in the order of the list.
template <Record T, typename Visit>
void ForEachField(T& record, Visit visit) {
  const auto next_name = [rest = T::kFieldNames]() mutable {
    const std::string_view name = rest.substr(0, rest.find(','));
    rest.remove_prefix(name == rest ? 0 : name.size() + 2);
    return name;
  };
  std::apply([&, name = next_name](auto&... fields) mutable { (visit(name(), fields), ...); },
             record.Fields());
}

}  // namespace hopwave
