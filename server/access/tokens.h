// The bearer tokens that a server accepts.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hopwave::server {

enum class Role { kReadOnly, kAdmin };

// Keeps only their digests.
class Tokens {
 public:
  // Each line of the file is `admin TOKEN` or `read-only TOKEN`, blank, or a # comment. Raises
  // kFailedPrecondition, in a message that repeats nothing from the file.
  explicit Tokens(const std::string& path);

  size_t size() const { return entries_.size(); }

  // The time that this takes says nothing of how near a wrong token came to a right one.
  std::optional<Role> RoleOf(std::string_view token) const;

 private:
  struct Entry {
    std::array<unsigned char, 32> digest;
    Role role;
  };

  // Returns what is wrong with the line, if anything.
  std::optional<std::string> Add(std::string_view line);

  std::vector<Entry> entries_;
};

}  // namespace hopwave::server
