// Opening a channel, with or without TLS. Not part of the library's interface.
#pragma once

#include <grpcpp/channel.h>

#include <functional>
#include <memory>
#include <string>

#include "client/cpp/credentials.h"

namespace hopwave::client {

// Each call opens a channel of its own, which connects when first used.
using ChannelOpener = std::function<std::shared_ptr<grpc::Channel>()>;

// Reads the credentials' files. Raises as Client's constructor does.
ChannelOpener PrepareChannel(const std::string& address, const Credentials& credentials);

// Raises HandshakeError if `status` says that a server was found, but would not talk.
void CheckHandshake(const grpc::Status& status, const Credentials& credentials);

}  // namespace hopwave::client
