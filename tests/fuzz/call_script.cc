#include "tests/fuzz/call_script.h"

#include <algorithm>
#include <cstdint>

#include "hopwave/v1/hopwave.pb.h"

namespace hopwave::testing {

using google::protobuf::Message;

Message& ScriptedCall::AddRequest() {
  auto* const factory = google::protobuf::MessageFactory::generated_factory();
  return *requests.emplace_back(factory->GetPrototype(method->input_type())->New());
}

const google::protobuf::ServiceDescriptor& Api() {
  return *v1::DescribeServerRequest::descriptor()->file()->FindServiceByName("Hopwave");
}

Script ParseScript(std::string_view bytes) {
  constexpr size_t kMostCalls = 4;
  constexpr int kMostRequests = 7;
  const auto take = [&](size_t count) {
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(taken.size());
    return taken;
  };
  const auto take_byte = [&] { return bytes.empty() ? 0 : int{static_cast<uint8_t>(take(1)[0])}; };

  Script script;
  while (!bytes.empty() && script.size() < kMostCalls) {
    ScriptedCall call{Api().method(take_byte() % Api().method_count())};
    const int count = std::min(take_byte(), kMostRequests);
    for (int i = 0; i < (call.method->client_streaming() ? count : 1); ++i) {
      const int low = take_byte();
      Message& request = call.AddRequest();
      if (!request.ParseFromString(std::string(take(low + 256 * take_byte())))) request.Clear();
    }
    script.push_back(std::move(call));
  }
  return script;
}

std::string Serialize(const Script& script) {
  std::string bytes;
  for (const ScriptedCall& call : script) {
    bytes += {static_cast<char>(call.method->index()), static_cast<char>(call.requests.size())};
    for (const auto& request : call.requests) {
      const std::string encoded = request->SerializeAsString();
      bytes += {static_cast<char>(encoded.size()), static_cast<char>(encoded.size() / 256)};
      bytes += encoded;
    }
  }
  return bytes;
}

}  // namespace hopwave::testing
