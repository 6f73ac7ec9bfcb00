// Changes requests through protobuf's reflection, so that a new field or RPC is fuzzed as it comes.

#include <algorithm>
#include <array>
#include <cstdint>

#include "proto/wire.h"
#include "tests/fuzz/call_script.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace hopwave::testing {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

class Mutator {
 public:
  explicit Mutator(std::mt19937& random) : random_(random) {}

  void Change(Script& script) {
    if (script.empty() || OneIn(10)) {
      Script seeds = Seeds();
      script.insert(script.begin() + Below(script.size() + 1), std::move(*Any(seeds)));
    } else if (script.size() > 1 && OneIn(10)) {
      script.erase(Any(script));
    } else {
      Change(*Any(script));
    }
  }

 private:
  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(size_t count) { return Below(count) == 0; }

  template <typename List>
  auto Any(List& list) -> decltype(list.begin()) {
    return list.begin() + Below(list.size());
  }

  void Change(ScriptedCall& call) {
    auto& requests = call.requests;
    if (requests.empty()) {
      call.AddRequest();
    } else if (!call.method->client_streaming() || !OneIn(6)) {
      Change(**Any(requests));
    } else if (OneIn(2)) {
      requests.erase(Any(requests));
    } else {
      const Message& original = **Any(requests);
      call.AddRequest().CopyFrom(original);
      std::swap(requests.back(), *Any(requests));
    }
  }

  void Change(Message& message) {
    const Reflection& reflection = *message.GetReflection();
    const auto& type = *message.GetDescriptor();
    if (type.field_count() == 0) return;
    std::vector<const FieldDescriptor*> present;
    reflection.ListFields(message, &present);
    const FieldDescriptor* const field =
        present.empty() || OneIn(3) ? type.field(Below(type.field_count())) : *Any(present);
    if (OneIn(12)) return reflection.ClearField(&message, field);

    const int size = field->is_repeated() ? reflection.FieldSize(message, field) : 0;
    if (size > 0 && OneIn(8)) return reflection.RemoveLast(&message, field);
    const Slot slot{message, field, Below(size + 1), size};
    switch (field->cpp_type()) {
#define CHANGE(KIND, Name, change)                                             \
  case FieldDescriptor::CPPTYPE_##KIND:                                        \
    return slot.Change(&Reflection::Get##Name, &Reflection::GetRepeated##Name, \
                       &Reflection::Set##Name, &Reflection::SetRepeated##Name, \
                       &Reflection::Add##Name,                                 \
                       [&]([[maybe_unused]] const auto& old) { return change; })
      CHANGE(INT32, Int32, Changed(old));
      CHANGE(INT64, Int64, Changed(old));
      CHANGE(UINT32, UInt32, Changed(old));
      CHANGE(UINT64, UInt64, Changed(old));
      CHANGE(FLOAT, Float, Changed(old));
      CHANGE(DOUBLE, Double, Changed(old));
      CHANGE(BOOL, Bool, !old);
      CHANGE(ENUM, EnumValue, Below(field->enum_type()->value_count() + 2) - 1);
      CHANGE(STRING, String,
             field->type() == FieldDescriptor::TYPE_BYTES ? ChangedBytes(old) : ChangedText(old));
#undef CHANGE
      case FieldDescriptor::CPPTYPE_MESSAGE:
        if (!field->is_repeated()) return Change(*reflection.MutableMessage(&message, field));
        if (slot.index == size) return Change(*reflection.AddMessage(&message, field));
        return Change(*reflection.MutableRepeatedMessage(&message, field, slot.index));
    }
  }

  // A field, or one element of it, or the place for one more.
  struct Slot {
    void Change(auto get, auto get_at, auto set, auto set_at, auto add, auto change) const {
      const Reflection& with = *message.GetReflection();
      using Value = decltype((with.*get)(message, field));
      if (!field->is_repeated()) {
        (with.*set)(&message, field, change((with.*get)(message, field)));
      } else if (index == size) {
        (with.*add)(&message, field, change(Value()));
      } else {
        (with.*set_at)(&message, field, index, change((with.*get_at)(message, field, index)));
      }
    }

    Message& message;
    const FieldDescriptor* field;
    int index;
    int size;
  };

  // Small, near a power of two, or whatever libFuzzer has learnt from comparisons.
  template <typename Number>
  Number Changed(Number number) {
    if (OneIn(2)) return static_cast<Number>(Below(10) - 2);
    if (OneIn(2)) return static_cast<Number>((uint64_t{1} << Below(64)) + Below(3) - 1);
    LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(&number), sizeof(number), sizeof(number));
    return number;
  }

  // Most hold arrays, which stay whole if an element is changed, added or dropped.
  std::string ChangedBytes(std::string bytes) {
    if (OneIn(3)) return Scrambled(std::move(bytes));
    const size_t width = OneIn(2) ? 4 : 8;
    const size_t at = width * Below(bytes.size() / width + 1);
    const uint64_t element = Changed(uint64_t{0});
    return bytes.replace(at, OneIn(4) ? 0 : width, reinterpret_cast<const char*>(&element),
                         OneIn(6) ? 0 : width);
  }

  std::string ChangedText(std::string text) {
    // The names in Fixtures(), and ids.
    constexpr std::array kKnown = {"g", "g@staged", "t", "x", "s", "a", "b", "1", "7"};
    return OneIn(2) ? *Any(kKnown) : wire::ToValidUtf8(Scrambled(std::move(text)));
  }

  static std::string Scrambled(std::string bytes) {
    const size_t size = bytes.size();
    bytes.resize(size + 64);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
    return bytes;
  }

  std::mt19937& random_;
};

}  // namespace

void Mutate(Script& script, std::mt19937& random) { Mutator(random).Change(script); }

}  // namespace hopwave::testing
