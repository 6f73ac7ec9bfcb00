#include "client/cli/access_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <cstdlib>

#include "client/cli/options.h"

namespace hopwave::cli {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool IsOn(const char* name) {
  const std::string value = Variable(name);
  bool on = false;
  if (value.empty() || absl::SimpleAtob(value, &on)) return on;
  throw UsageError(fmt::format("{} takes 1 or 0, not {}", name, Quote(value)));
}

}  // namespace

void AddAccessOptions(CLI::App& app, Arguments& args) {
  AccessOptions& access = args.access;
  const auto group = OpenGroup(app, kAccessGroup);
  AddValue(app, "--token-file", "FILE", "A file with the token (default: $HOPWAVE_TOKEN)",
           access.token_file);
  app.add_flag("--tls", access.tls, "Use TLS, as each of the next three does too");
  AddValue(app, "--tls-ca", "FILE", "The server's CA (default: the system's)", access.tls_ca);
  AddValue(app, "--tls-cert", "FILE", "A client certificate", access.tls_cert);
  AddValue(app, "--tls-key", "FILE", "Its key", access.tls_key);
  // People will try it, and CLI11 would repeat an unknown option's value.
  AddText(app, "--token", "", "", [](const std::string& /*token*/) {
    throw UsageError(
        "other users can read a command line; give the token in HOPWAVE_TOKEN or --token-file");
  })->group("");
}

client::Credentials FindCredentials(const Arguments& args) {
  const AccessOptions& access = args.access;
  return {.token = access.token_file
                       ? client::ReadToken(*access.token_file)
                       : std::string(absl::StripAsciiWhitespace(Variable("HOPWAVE_TOKEN"))),
          .tls = access.tls || access.tls_ca || access.tls_cert || IsOn("HOPWAVE_TLS"),
          .tls_ca = access.tls_ca.value_or(Variable("HOPWAVE_TLS_CA")),
          .tls_cert = access.tls_cert.value_or(Variable("HOPWAVE_TLS_CERT")),
          .tls_key = access.tls_key.value_or(Variable("HOPWAVE_TLS_KEY"))};
}

}  // namespace hopwave::cli
