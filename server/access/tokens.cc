#include "server/access/tokens.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "proto/credentials.h"

namespace hopwave::server {
namespace {

// Nothing limits the rate of guesses.
constexpr size_t kShortestToken = 16;
// gRPC takes 8 KiB of headers in all.
constexpr size_t kLongestToken = 4096;

auto DigestOf(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (!SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data())) {
    Fail(ErrorCode::kInternal, "OpenSSL cannot compute SHA-256");
  }
  return digest;
}

}  // namespace

Tokens::Tokens(const std::string& path) {
  // The path is repeated only once it has proved to be one: it may be a token, given by mistake.
  const std::string text = absl::StrReplaceAll(
      wire::ReadCredential({path, "the file that --token-file names"}), {{"\r\n", "\n"}});
  const std::vector<std::string> lines = absl::StrSplit(text, absl::ByAnyChar("\r\n"));
  for (size_t i = 0; i < lines.size(); ++i) {
    if (const auto fault = Add(lines[i])) {
      Fail(ErrorCode::kFailedPrecondition, "cannot use --token-file {}: line {} {}", Quote(path),
           i + 1, *fault);
    }
  }
  if (!entries_.empty()) return;
  Fail(ErrorCode::kFailedPrecondition,
       "cannot use --token-file {}: it lists no token; add a line `admin TOKEN`", Quote(path));
}

std::optional<std::string> Tokens::Add(std::string_view line) {
  std::vector<std::string> words =
      absl::StrSplit(std::string(line), absl::ByAnyChar(" \t"), absl::SkipEmpty());
  words.erase(std::ranges::find(words, '#', [](const std::string& word) { return word[0]; }),
              words.end());
  if (words.empty()) return std::nullopt;
  if (words.size() != 2 || (words[0] != "admin" && words[0] != "read-only")) {
    return "is neither `admin TOKEN` nor `read-only TOKEN`";
  }
  const std::string& token = words[1];
  if (!wire::IsToken(token) || token.size() < kShortestToken || token.size() > kLongestToken) {
    return fmt::format(
        "needs a token of {} to {} printable ASCII characters; make one with `openssl rand -hex "
        "32`",
        kShortestToken, kLongestToken);
  }
  if (RoleOf(token)) return "repeats an earlier line's token; list each one once";
  entries_.push_back({DigestOf(token), words[0] == "admin" ? Role::kAdmin : Role::kReadOnly});
  return std::nullopt;
}

std::optional<Role> Tokens::RoleOf(std::string_view token) const {
  const auto digest = DigestOf(token);
  std::optional<Role> role;
  for (const Entry& entry : entries_) {
    if (CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0) role = entry.role;
  }
  return role;
}

}  // namespace hopwave::server
