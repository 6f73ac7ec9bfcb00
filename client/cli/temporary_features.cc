#include "client/cli/temporary_features.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <random>
#include <utility>

#include "base/text.h"

namespace hopwave::cli {
namespace {

std::string UniqueName() {
  std::random_device random;
  return fmt::format("temporary-{:08x}{:08x}", random(), random());
}

}  // namespace

TemporaryFeatures::TemporaryFeatures(const client::Client& client, std::string graph)
    : client_(client), graph_(std::move(graph)), name_(UniqueName()) {}

TemporaryFeatures::~TemporaryFeatures() {
  try {
    client_.DropFeatures(graph_, name_, {.timeout = std::chrono::seconds(10)});
  } catch (const Error& error) {
    // It was never stored, or its graph is gone.
    if (error.code() == ErrorCode::kNotFound || error.code() == ErrorCode::kPermissionDenied)
      return;
    std::fprintf(stderr, "hopwave: the server may still hold the matrix %s: %s\n", name_.c_str(),
                 Quote(error.what()).c_str());
  }
}

}  // namespace hopwave::cli
