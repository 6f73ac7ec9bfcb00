// The API's RPCs, numbered, so that a call looks nothing up by name.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace hopwave::server {

class Method {
 public:
  enum Kind {
    kChanges,  // It needs an admin.
    kReads,

    // It is often over in a moment, and can start afresh after any of its checkpoints: it changes
    // nothing, reads no stream, and passes its last checkpoint before it replies.
    kOvertakes,
  };

  struct Entry {
    std::string_view name;
    Kind kind;
  };

  // The service defines it, beside its handlers. The last is "other".
  static std::span<const Entry> All();

  // "other" for a name that is not listed.
  static Method Named(std::string_view name) {
    return Method(&*std::ranges::find(All().begin(), All().end() - 1, name, &Entry::name));
  }

  size_t index() const { return entry_ - All().data(); }
  std::string_view name() const { return entry_->name; }
  bool only_reads() const { return entry_->kind != kChanges; }
  bool overtakes() const { return entry_->kind == kOvertakes; }

 private:
  explicit Method(const Entry* entry) : entry_(entry) {}

  const Entry* entry_;
};

}  // namespace hopwave::server
