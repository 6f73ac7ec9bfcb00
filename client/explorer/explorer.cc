#include "client/explorer/explorer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <httplib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>
#include <map>

#include "base/fail.h"
#include "base/text.h"
#include "client/explorer/questions.h"
#include "client/explorer/replies.h"

namespace hopwave::explorer {
namespace {

using httplib::Request;
using httplib::Response;

constexpr size_t kMaxBodyBytes = size_t{1} << 20;
constexpr std::string_view kOfGraphs = "/api/graphs/";

const httplib::Headers kSafetyHeaders = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
     "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"}};

struct PageFile {
  const char* type;
  std::string_view text;
};

// By path.
const std::map<std::string, PageFile> kPageFiles = {
#include "page.inc"
};

void Reply(Response& response, int status, const Json& reply) {
  response.status = status;
  response.set_content(reply.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n',
                       "application/json");
}

void Deny(Response& response, int status, std::string_view message) {
  Reply(response, status, {{"error", message}});
}

int HttpStatusOf(ErrorCode code) {
  using enum ErrorCode;
  if (code == kInvalidArgument || code == kFailedPrecondition) return 400;
  if (code == kNotFound) return 404;
  if (code == kResourceExhausted) return 422;
  return code == kDeadlineExceeded ? 504 : 502;
}

void ReplyWith(Response& response, auto answer) {
  try {
    Reply(response, 200, answer());
  } catch (const Error& error) {
    Deny(response, HttpStatusOf(error.code()), error.what());
  }
}

std::string NewToken() {
  std::array<char, 24> bytes{};
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()) != 1) {
    Fail(ErrorCode::kUnavailable, "this system gives no random numbers for a token");
  }
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

class Site {
 public:
  Site(const client::Client& client, const std::optional<std::string>& only, const Address& address)
      : client_(client), only_(only), host_(address.HostInUrl()) {}

  const std::string& token() const { return token_; }

  // Before any of a body is read. Answers all but the questions, and returns whether it did.
  bool Screen(const Request& request, Response& response) const {
    const auto file = kPageFiles.find(request.path == "/" ? "/index.html" : request.path);
    const bool is_file = file != kPageFiles.end();
    const bool is_page = is_file && file->first == "/index.html";
    const bool is_question = request.path.starts_with(kOfGraphs);
    if (!IsOwnHost(request.get_header_value("Host"))) {
      Deny(response, 403, "this explorer answers only to localhost and to its own address");
    } else if ((is_page || !is_file) && !HasToken(request, is_page)) {
      response.set_header("WWW-Authenticate", "Bearer");
      Deny(response, 401,
           "open the address that `hopwave explore` printed, or send its token as `Authorization: "
           "Bearer TOKEN`");
    } else if (!is_file && !is_question && request.path != "/api/graphs") {
      Deny(response, 404, "there is no such page; the API is under /api/graphs");
    } else if (const char* method = is_question ? "POST" : "GET"; request.method != method) {
      response.set_header("Allow", method);
      Deny(response, 405, fmt::format("this address takes {} alone", method));
    } else if (is_file) {
      response.status = 200;
      response.set_content(std::string(file->second.text), file->second.type);
    } else if (!is_question) {
      ReplyWith(response, [&] { return ListGraphs(); });
    } else {
      return false;
    }
    return true;
  }

  void Answer(const Request& request, Response& response,
              const httplib::ContentReader& read) const {
    if (request.is_multipart_form_data()) return Deny(response, 415, "send the body as JSON");
    std::string body;
    const bool whole = read([&](const char* piece, size_t size) {
      return body.append(piece, size).size() <= kMaxBodyBytes;
    });
    if (body.size() > kMaxBodyBytes || response.status == 413) {
      return Deny(response, 413, "a body has at most 1 MiB; split the request");
    }
    if (!whole) return Deny(response, 400, "the body was cut off; send it again");
    const std::pair<std::string, std::string> names =
        absl::StrSplit(request.path.substr(kOfGraphs.size()), absl::MaxSplits('/', 1));
    ReplyWith(response, [&] {
      if (!only_ || names.first == only_) return Ask(client_, names.first, names.second, body);
      Fail(ErrorCode::kNotFound, "this explorer shows only the graph {}", Quote(*only_));
    });
  }

 private:
  // Another site could have its own name point here. A tunnel or a container may change the port.
  bool IsOwnHost(const std::string& header) const {
    std::string host = absl::AsciiStrToLower(header);
    if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
    return host == host_ || host == "localhost" || host == "127.0.0.1" || host == "[::1]";
  }

  bool HasToken(const Request& request, bool may_be_in_address) const {
    const auto same = [](const std::string& given, const std::string& right) {
      return given.size() == right.size() &&
             CRYPTO_memcmp(given.data(), right.data(), right.size()) == 0;
    };
    return same(request.get_header_value("Authorization"), "Bearer " + token_) ||
           (may_be_in_address && same(request.get_param_value("token"), token_));
  }

  Json ListGraphs() const {
    const client::CallOptions limit{.timeout = std::chrono::seconds(30)};
    Json graphs = Json::array();
    for (const client::GraphInfo& graph :
         only_ ? std::vector{client_.DescribeGraph(*only_, limit)} : client_.ListGraphs(limit)) {
      graphs.push_back(Describe(graph));
    }
    if (only_) graphs[0]["name"] = *only_;  // It may name a version.
    return {{"graphs", graphs}};
  }

  const client::Client& client_;
  const std::optional<std::string>& only_;
  const std::string host_;
  const std::string token_ = NewToken();
};

}  // namespace

void Serve(const client::Client& client, const std::optional<std::string>& only, Address address,
           const std::function<void(const std::string&)>& announce) {
  const Site site(client, only, address);
  httplib::Server server;
  server.set_default_headers(kSafetyHeaders);
  server.set_payload_max_length(kMaxBodyBytes);
  server.set_tcp_nodelay(true);
  // A body that was refused unread must not be taken for the next request.
  server.set_keep_alive_max_count(1);
  // In place of SO_REUSEPORT, by which a second explorer would get half of the requests.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    using enum httplib::Server::HandlerResponse;
    return site.Screen(request, response) ? Handled : Unhandled;
  });
  server.Post(".{0,512}",
              [&](const Request& request, Response& response, const httplib::ContentReader& read) {
                site.Answer(request, response, read);
              });

  const int port = address.port == 0 ? server.bind_to_any_port(address.host)
                   : server.bind_to_port(address.host, address.port) ? address.port
                                                                     : -1;
  if (port < 0) {
    Fail(ErrorCode::kFailedPrecondition,
         "cannot listen on port {} of {}, which is in use or not this host's; choose another "
         "--listen",
         address.port, address.host);
  }
  announce(fmt::format("http://{}:{}/?token={}", address.HostInUrl(), port, site.token()));
  server.listen_after_bind();
  Fail(ErrorCode::kUnavailable, "the explorer can accept no more connections");
}

}  // namespace hopwave::explorer
