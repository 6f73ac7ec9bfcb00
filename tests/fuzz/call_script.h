// The request fuzzer's input: some calls of the API, each a sequence of requests.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace hopwave::testing {

struct ScriptedCall {
  // Appends an empty request of the right type.
  google::protobuf::Message& AddRequest();

  const google::protobuf::MethodDescriptor* method;
  std::vector<std::unique_ptr<google::protobuf::Message>> requests;  // One, unless it streams them.
};

using Script = std::vector<ScriptedCall>;

const google::protobuf::ServiceDescriptor& Api();

// Any bytes are some script. A call is a byte for its RPC and one for its number of requests, each
// of which is two bytes of length and its encoding.
Script ParseScript(std::string_view bytes);
std::string Serialize(const Script& script);

// Calls that succeed on the graphs that Fixtures() loads. Every RPC has one.
Script Seeds();
Script Fixtures();

// Changes a field, a stream or the list of calls. The requests still parse afterwards.
void Mutate(Script& script, std::mt19937& random);

}  // namespace hopwave::testing
