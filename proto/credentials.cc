#include "proto/credentials.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace hopwave::wire {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

[[noreturn]] void Refuse(const CredentialFile& file, const std::string& cause) {
  ERR_clear_error();
  throw Error(ErrorCode::kFailedPrecondition, "cannot use " + file.label + ": " + cause);
}

Bio Open(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

Certificate NextCertificate(const Bio& pem) {
  return {PEM_read_bio_X509(pem.get(), nullptr, NoPassword, nullptr), X509_free};
}

}  // namespace

bool IsToken(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

std::string ReadCredential(const CredentialFile& file) {
  constexpr size_t kLongest = size_t{4} << 20;  // Every public CA together takes a twentieth.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream input(file.path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> block{}; input && text.size() <= kLongest;) {
    text.append(block.data(), input.read(block.data(), block.size()).gcount());
  }
  if (text.size() > kLongest)
    Refuse(file, "it is over 4 MiB long; check that it is the right file");
  if (!input.eof()) Refuse(file, std::generic_category().message(errno));
  if (text.find('\0') != std::string::npos) {
    Refuse(file, "it is binary or UTF-16; save it as plain text, and a key or certificate as PEM");
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string ReadCertificates(const CredentialFile& file) {
  std::string text = ReadCredential(file);
  const Bio pem = Open(text);
  size_t count = 0;
  while (NextCertificate(pem)) ++count;
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    Refuse(file, "certificate " + std::to_string(count + 1) +
                     " in it is cut off or garbled; copy the file again");
  }
  if (count == 0) Refuse(file, "it holds no certificate; give a PEM file with BEGIN CERTIFICATE");
  ERR_clear_error();
  return text;
}

KeyPair ReadKeyPair(const CredentialFile& certificates, const CredentialFile& key) {
  KeyPair pair{ReadCertificates(certificates), ReadCredential(key)};
  const Certificate own = NextCertificate(Open(pair.certificates));
  if (X509_cmp_current_time(X509_get0_notAfter(own.get())) < 0) {
    Refuse(certificates, "it has expired; issue a new certificate");
  }
  const Key parsed(PEM_read_bio_PrivateKey(Open(pair.key).get(), nullptr, NoPassword, nullptr),
                   EVP_PKEY_free);
  if (!parsed) {
    Refuse(key, pair.key.find("ENCRYPTED") != std::string::npos
                    ? "it has a password; remove that with `openssl pkey`"
                    : "it holds no whole private key; give a PEM file with BEGIN PRIVATE KEY");
  }
  if (X509_check_private_key(own.get(), parsed.get()) != 1) {
    Refuse(key, "it is not the key of the first certificate in " + certificates.label +
                    "; give the key that the certificate was issued for");
  }
  return pair;
}

}  // namespace hopwave::wire
