#include "graph/readers/npy_header.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "base/bits.h"
#include "base/fail.h"
#include "base/text.h"
#include "graph/ids.h"

namespace hopwave {
namespace {

constexpr ErrorCode kInvalid = ErrorCode::kInvalidArgument;
constexpr std::string_view kSaveAgain = "save it again with numpy.save";
constexpr std::string_view kSaveAField = "save one field of it, as numpy.save(path, array['x'])";

constexpr int64_t kLongestElement = 64;

// The start of a file or of a dtype, and what that makes it.
using Sign = std::pair<std::string_view, std::string_view>;

constexpr Sign kOtherFiles[] = {
    {"PK", "an .npz, a PyTorch file or another zip archive; save one array of it with numpy.save"},
    {"\x1f\x8b", "gzipped; unpack it"},
    {"\x80", "a pickle; load it in Python, and save the array with numpy.save"},
};

constexpr Sign kOtherTypes[] = {
    {"O", "pickled Python objects"},
    {"b", "booleans"},
    {"c", "complex numbers"},
    {"U", "strings"},
    {"S", "strings"},
    {"M", "dates"},
    {"m", "durations"},
    {"V", "raw bytes, which is how bfloat16 is saved"},
};

void CheckNpyMagic(std::string_view start) {
  if (start.empty()) Fail(kInvalid, "the file is empty; {}", kSaveAgain);
  if (kNpyMagic.starts_with(start)) return;
  for (const auto& [signature, kind] : kOtherFiles) {
    if (start.starts_with(signature)) Fail(kInvalid, "the file is {}", kind);
  }
  Fail(kInvalid,
       "this is not a .npy file; if it is text, convert it with "
       "numpy.save(path, numpy.loadtxt(text))");
}

// `descr` is a byte order, a kind and a size, as "<f4".
void ParseDescr(std::string_view descr, NpyHeader& header) {
  header.big_endian = descr.starts_with('>');
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const char* known : {"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"}) {
    if (code != known) continue;
    header.type = {.kind = code[0], .bytes = static_cast<size_t>(code[1] - '0')};
    return;
  }
  if (code.find_first_of("bcSU") == 0) {
    const int64_t size = ParseIntegerId(code.substr(1)).value_or(0);
    header.type = {.kind = code[0], .bytes = static_cast<size_t>(size) * (code[0] == 'U' ? 4 : 1)};
    if (size >= 1 && size <= kLongestElement) return;
  }
  const auto* other = std::ranges::find(kOtherTypes, code.substr(0, 1), &Sign::first);
  Fail(kInvalid,
       "the array holds {} (dtype {}); convert it to plain numbers, as array.astype('float32')",
       other != std::end(kOtherTypes) ? other->second : "an unsupported type", Quote(descr));
}

// Reads the Python literal {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }. Other
// writers than NumPy order, quote and space it in their own ways.
class DictionaryParser {
 public:
  explicit DictionaryParser(std::string_view text) : rest_(text) {}

  NpyHeader Parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    Sequence("{", "}", [&] {
      const std::string_view key = String();
      keys.insert(key);
      Expect(":");
      if (key == "descr") {
        if (Accept("[")) Fail(kInvalid, "the array is structured; {}", kSaveAField);
        ParseDescr(String(), header);
      } else if (key == "fortran_order") {
        header.fortran_order = Accept("True");
        if (!header.fortran_order) Expect("False");
      } else if (key == "shape") {
        header.shape.clear();
        Sequence("(", ")", [&] { header.shape.push_back(Size()); });
      } else {
        Fail(kInvalid, "the header has the unknown key {}; {}", Quote(key), kSaveAgain);
      }
    });
    if (keys.size() != 3) {
      Fail(kInvalid, "the header lacks descr, fortran_order or shape; {}", kSaveAgain);
    }
    SkipBlanks();
    if (!rest_.empty()) Refuse("its end");
    return header;
  }

 private:
  [[noreturn]] void Refuse(std::string_view expected) const {
    Fail(kInvalid, "the header is damaged: it has {} in place of {}; {}",
         Quote(rest_.substr(0, 24)), expected, kSaveAgain);
  }

  void SkipBlanks() {
    while (!rest_.empty() && absl::ascii_isspace(rest_[0])) rest_.remove_prefix(1);
  }

  bool Accept(std::string_view token) {
    SkipBlanks();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) Refuse(Quote(token));
  }

  // Items between commas, with or without one after the last.
  void Sequence(std::string_view open, std::string_view close, absl::FunctionRef<void()> item) {
    Expect(open);
    while (!Accept(close)) {
      item();
      if (Accept(",")) continue;
      Expect(close);
      return;
    }
  }

  std::string_view String() {
    SkipBlanks();
    const size_t end = rest_.find_first_of("'\"") == 0 ? rest_.find(rest_[0], 1) : rest_.npos;
    if (end == rest_.npos) Refuse("a string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(1, end - 1);
  }

  int64_t Size() {
    SkipBlanks();
    int64_t size = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
    if (error != std::errc() || size < 0) Refuse("the size of an axis");
    rest_.remove_prefix(end - rest_.data());
    Accept("L");  // Python 2 marked its long integers.
    return size;
  }

  std::string_view rest_;
};

// As in NumPy, an empty axis does not excuse the others: strides are made of them.
void CheckShape(const NpyHeader& header) {
  auto bytes = static_cast<int64_t>(header.type.bytes);
  for (const int64_t size : header.shape) {
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes)) {
      Fail(kInvalid, "the header is damaged: no array can have the shape {}; {}",
           Quote(fmt::format("({})", fmt::join(header.shape, ", "))), kSaveAgain);
    }
  }
}

}  // namespace

std::string NpyType::Name() const {
  const auto* other = std::ranges::find(kOtherTypes, std::string_view(&kind, 1), &Sign::first);
  if (other != std::end(kOtherTypes)) return std::string(other->second);
  if (kind == 'f') return fmt::format("float{}", 8 * bytes);
  return fmt::format("{}int{}", kind == 'u' ? "u" : "", 8 * bytes);
}

uint64_t NpyHeader::DataBytes() const {
  return std::accumulate(shape.begin(), shape.end(), uint64_t{type.bytes}, std::multiplies());
}

NpyHeader ReadNpyHeader(ReadBytes read) {
  std::string magic(kNpyMagic.size(), '\0');
  magic.resize(read(magic));
  CheckNpyMagic(magic);

  const auto take = [&](std::span<char> out) {
    if (read(out) == out.size()) return;
    Fail(kInvalid, "the file is cut off inside its header; copy or save it again");
  };
  const auto take_number = [&](size_t bytes) {
    uint32_t number = 0;  // Little-endian, in the file as in memory.
    take({reinterpret_cast<char*>(&number), bytes});
    return number;
  };
  const uint32_t major = take_number(1);
  const uint32_t minor = take_number(1);
  if (major < 1 || major > 3 || minor != 0) {
    Fail(kInvalid, "the file has .npy version {}.{}, and only 1.0, 2.0 and 3.0 are known; {}",
         major, minor, kSaveAgain);
  }
  const uint32_t length = take_number(major == 1 ? 2 : 4);
  if (length > UINT16_MAX) {
    Fail(kInvalid, "a header of {} is damaged, or else a structured array's; {}",
         FormatBytes(length), kSaveAField);
  }
  std::string text(length, '\0');
  take(text);

  NpyHeader header = DictionaryParser(text).Parse();
  CheckShape(header);
  return header;
}

std::string FormatNpyHeader(std::string_view descr, std::span<const int64_t> shape) {
  constexpr size_t kAlignment = 64;
  constexpr size_t kPrefixBytes = kNpyMagic.size() + 4;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}",
                                 descr, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  text.resize(RoundUp(kPrefixBytes + text.size() + 1, kAlignment) - kPrefixBytes, ' ');
  text.back() = '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(text.size()),
                                          static_cast<char>(text.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + text;
}

}  // namespace hopwave
