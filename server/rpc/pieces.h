// The rules of a stream that uploads edges: a header first, and a message marked `last` at the end.
// To the server a broken stream reads like a finished one, which is why that mark is needed.
#pragma once

#include <type_traits>
#include <utility>

#include "base/fail.h"
#include "server/rpc/requests.h"

namespace hopwave::server {

// The messages of a LoadGraph or ChangeEdges call that carry data.
template <typename Request>
class Pieces {
 public:
  explicit Pieces(Receive<Request> receive) : receive_(receive) {
    if (!receive_(message_) || !message_.has_header()) {
      Fail(ErrorCode::kInvalidArgument, "a load's first message must have a header");
    }
    header_ = message_.header();
  }

  const auto& header() const { return header_; }

  // Null at the end. Data of another kind is refused. The message is valid until the next call.
  template <typename... Kinds>
  const Request* Next(Kinds... kinds) {
    while (std::exchange(at_first_, false) || Advance()) {
      if (((message_.data_case() == kinds) || ...)) return &message_;
      if (message_.data_case() != Request::DATA_NOT_SET) {
        Fail(ErrorCode::kInvalidArgument,
             "a load's data must be of the kind that its header announces, in the order of "
             "loading.proto");
      }
    }
    return nullptr;
  }

 private:
  bool Advance() {
    if (ended_) return false;
    const bool whole = message_.last();
    if (!receive_(message_)) {
      ended_ = whole;
      if (whole) return false;
      Fail(ErrorCode::kInvalidArgument,
           "the stream ended with no message marked `last`, so nothing was loaded");
    }
    if (whole) Fail(ErrorCode::kInvalidArgument, "a message follows the one marked `last`");
    if (message_.has_header()) {
      Fail(ErrorCode::kInvalidArgument, "only a load's first message may have a header");
    }
    return true;
  }

  Receive<Request> receive_;
  Request message_;
  std::remove_cvref_t<decltype(message_.header())> header_;
  bool at_first_ = true;
  bool ended_ = false;
};

}  // namespace hopwave::server
