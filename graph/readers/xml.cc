#include "graph/readers/xml.h"

#include <expat.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <vector>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

// Expat holds a whole tag or comment, and a record for each element that is open.
constexpr int64_t kMaxTagBytes = int64_t{1} << 20;
constexpr size_t kMaxNesting = 256;
constexpr char kAfterNamespace = ' ';

class XmlReader {
 public:
  XmlReader(Input& input, XmlHandler& handler) : input_(input), handler_(handler) {
    if (parser_ == nullptr) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), Callback<&XmlReader::Open>, Callback<&XmlReader::Close>);
    XML_SetCharacterDataHandler(parser_.get(), Callback<&XmlReader::Text>);
    XML_SetEntityDeclHandler(parser_.get(), RefuseEntity);
    XML_SetSkippedEntityHandler(parser_.get(), RefuseEntity);
  }

  void Read() {
    std::vector<char> piece(size_t{1} << 16);
    for (int64_t given = 0, size = 1; size > 0;) {
      size = static_cast<int64_t>(input_.ReadBytes(piece));
      given += size;
      const XML_Status status =
          XML_Parse(parser_.get(), piece.data(), static_cast<int>(size), size == 0 ? 1 : 0);
      if (raised_) std::rethrow_exception(raised_);
      if (status != XML_STATUS_OK) {
        BlameLine();
        Fail(ErrorCode::kInvalidArgument,
             "the XML cannot be read: {}; export it again, whole and as UTF-8",
             XML_ErrorString(XML_GetErrorCode(parser_.get())));
      }
      parsed_ = std::max<int64_t>(parsed_, XML_GetCurrentByteIndex(parser_.get()));
      if (given - parsed_ > kMaxTagBytes) {
        BlameLine();
        Fail(ErrorCode::kInvalidArgument, "a tag or a comment is longer than 1 MiB; shorten it");
      }
    }
  }

 private:
  // An exception may not pass through Expat, which is C.
  template <auto kMethod, typename... Arguments>
  static void Callback(void* self, Arguments... arguments) {
    XmlReader& reader = *static_cast<XmlReader*>(self);
    if (reader.raised_) return;
    try {
      (reader.*kMethod)(arguments...);
    } catch (...) {
      reader.raised_ = std::current_exception();
      reader.BlameLine();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  template <typename... Rest>
  static void RefuseEntity(void* self, const char* name, Rest... /*rest*/) {
    Callback<&XmlReader::Entity>(self, name);
  }

  void Entity(const char* name) {
    Fail(ErrorCode::kInvalidArgument, "the XML has the entity {}; write its text in its place",
         Quote(name));
  }

  void Open(const char* qualified, const char** attributes) {
    if (++nesting_ > kMaxNesting) {
      Fail(ErrorCode::kInvalidArgument, "elements are nested more than {} deep", kMaxNesting);
    }
    const std::string_view name = qualified;
    const size_t end = name.rfind(kAfterNamespace);
    handler_.Open(end == std::string_view::npos
                      ? XmlElement{"", name, attributes}
                      : XmlElement{name.substr(0, end), name.substr(end + 1), attributes});
  }

  void Text(const char* text, int size) { handler_.Text({text, static_cast<size_t>(size)}); }

  void Close(const char* /*name*/) {
    --nesting_;
    handler_.Close();
  }

  void BlameLine() {
    input_.Blame(Location{input_.file_name(), XML_GetCurrentLineNumber(parser_.get())});
  }

  Input& input_;
  XmlHandler& handler_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{
      XML_ParserCreateNS(nullptr, kAfterNamespace), XML_ParserFree};
  std::exception_ptr raised_;
  int64_t parsed_ = 0;
  size_t nesting_ = 0;
};

}  // namespace

std::optional<std::string_view> XmlElement::Find(std::string_view attribute) const {
  for (const char* const* pair = attributes; pair[0] != nullptr; pair += 2) {
    if (pair[0] == attribute) return pair[1];
  }
  return std::nullopt;
}

std::string_view XmlElement::Require(std::string_view attribute) const {
  if (const auto value = Find(attribute)) return *value;
  Fail(ErrorCode::kInvalidArgument, "this <{}> has no {}; give it one", name, attribute);
}

void ReadXml(Input& input, XmlHandler& handler) { XmlReader(input, handler).Read(); }

}  // namespace hopwave
