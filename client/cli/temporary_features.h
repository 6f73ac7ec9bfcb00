// A feature matrix that lives on a server for one command.
#pragma once

#include <string>

#include "client/cli/deferred_interrupt.h"
#include "client/cpp/client.h"

namespace hopwave::cli {

// A name that no one else uses. Whatever is stored under it is dropped when this is destroyed, and
// an interrupt waits for that.
class TemporaryFeatures {
 public:
  TemporaryFeatures(const client::Client& client, std::string graph);
  ~TemporaryFeatures();

  const std::string& name() const { return name_; }

  // For the calls that are made meanwhile, so that an interrupt cancels them.
  client::CallOptions interruptible() const { return {.stop = interrupt_.token()}; }

 private:
  const client::Client& client_;
  const std::string graph_;
  const std::string name_;
  DeferredInterrupt interrupt_;
};

}  // namespace hopwave::cli
