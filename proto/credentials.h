// Tokens and TLS files, as the server and the client both take them. gRPC would only log what is
// wrong with a file, and OpenSSL would prompt for a key's password.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hopwave::wire {

// A call carries its token in this header, after this prefix.
inline constexpr std::string_view kTokenHeader = "authorization";
inline constexpr std::string_view kTokenPrefix = "Bearer ";

// Whether it is one word of printable ASCII, which a header can hold.
bool IsToken(std::string_view text);

struct CredentialFile {
  std::filesystem::path path;
  std::string label;  // What messages call it.
};

struct KeyPair {
  std::string certificates;
  std::string key;
};

// Each raises kFailedPrecondition, in a message that repeats nothing from inside a file.

// The text, without a byte-order mark.
std::string ReadCredential(const CredentialFile& file);

// One or more, as PEM.
std::string ReadCertificates(const CredentialFile& file);

// A chain whose first certificate has not expired, and the key of that one.
KeyPair ReadKeyPair(const CredentialFile& certificates, const CredentialFile& key);

}  // namespace hopwave::wire
