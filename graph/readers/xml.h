// Reading XML as a run of events.
#pragma once

#include <optional>
#include <string_view>

#include "graph/readers/input.h"

namespace hopwave {

struct XmlElement {
  std::string_view space;  // The URI of its namespace. May be empty.
  std::string_view name;
  const char** attributes;  // Names and values in turn, and then null.

  std::optional<std::string_view> Find(std::string_view attribute) const;
  std::string_view Require(std::string_view attribute) const;  // Raises kInvalidArgument.
};

class XmlHandler {
 public:
  virtual ~XmlHandler() = default;

  virtual void Open(const XmlElement& element) = 0;
  virtual void Text(std::string_view piece) = 0;  // In UTF-8.
  virtual void Close() = 0;
};

// Reads the present file to its end, and blames the line of whatever is raised. A file that
// declares an entity is refused, so none can have another file read, or grow as it is expanded.
void ReadXml(Input& input, XmlHandler& handler);

}  // namespace hopwave
