// Opening a channel, with or without TLS. Not part of the library's interface.
#pragma once

#include <grpcpp/channel.h>

#include <memory>
#include <string>

#include "client/cpp/credentials.h"

namespace hopwave::client {

// Raises as Client's constructor does. The channel connects when first used.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials);

// Raises HandshakeError if `status` says that a server was found, but would not talk.
void CheckHandshake(const grpc::Status& status, const Credentials& credentials);

}  // namespace hopwave::client
