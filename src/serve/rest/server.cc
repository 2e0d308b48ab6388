#include "serve/rest/server.h"

#include <httplib.h>

#include <thread>

#include "base/error.h"
#include "serve/rest/service.h"

namespace sandur::rest {
namespace {

constexpr size_t kMostRequestBytes = size_t{16} << 20;
// A connection holds its thread until it has been idle for some seconds.
constexpr size_t kThreads = 64;
constexpr size_t kMostThreads = 512;
constexpr std::string_view kHealthPath = "/health";

using Handled = httplib::Server::HandlerResponse;

std::unique_ptr<httplib::Server> httpServerFor(const session::Serving& serving) {
  if (serving.tlsKey.empty()) return std::make_unique<httplib::Server>();
  return std::make_unique<httplib::SSLServer>(
      httplib::SSLServer::PemMemory{.cert_pem = serving.tlsCertificate.c_str(),
                                    .cert_pem_len = serving.tlsCertificate.size(),
                                    .key_pem = serving.tlsKey.c_str(),
                                    .key_pem_len = serving.tlsKey.size()});
}

std::string_view pathOf(const httplib::Request& request) {
  return std::string_view(request.target).substr(0, request.target.find('?'));
}

// "localhost" of "localhost:8181", and "::1" of "[::1]:8181".
std::string hostOf(const httplib::Request& request) {
  const std::string host = toLower(request.get_header_value("Host"));
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

std::string tokenOf(const httplib::Request& request) {
  constexpr std::string_view kBearer = "bearer ";
  const std::string header = request.get_header_value("Authorization");
  return toLower(header).starts_with(kBearer) ? header.substr(kBearer.size()) : "";
}

// After a DELETE without a length, as Java sends it, the library would discard the connection's next request
// as the body of this one.
void stateEmptyBody(const httplib::Request& request) {
  if (request.has_header("Content-Length") || request.has_header("Transfer-Encoding")) return;
  const_cast<httplib::Request&>(request).set_header("Content-Length", "0");
}

void send(const Response& response, httplib::Response& out) {
  out.status = response.status;
  if (response.status == kUnauthorized) out.set_header("WWW-Authenticate", "Bearer");
  if (!response.json.empty()) out.set_content(response.json, "application/json");
}

// What the library itself refuses has no body yet.
Handled explain(const httplib::Request& /*request*/, httplib::Response& out) {
  if (!out.body.empty()) return Handled::Unhandled;
  const std::string message = out.status == kTooLarge
                                  ? fmt::format("A request may hold {} MiB of JSON", kMostRequestBytes >> 20)
                                  : httplib::status_message(out.status);
  send(refusal(out.status, "BadRequestException", message), out);
  return Handled::Handled;
}

class Server final : public session::Listener {
 public:
  Server(session::Serving serving, int wantedPort)
      : serving_(std::move(serving)), service_(serving_.session), http_(httpServerFor(serving_)) {
    http_->new_task_queue = [] { return new httplib::ThreadPool(kThreads, kMostThreads); };
    http_->set_payload_max_length(kMostRequestBytes).set_tcp_nodelay(true).set_error_handler(explain);
    http_->set_logger([this](const auto& request, const auto& response) { log(request, response); });
    // This runs before a body is read into memory.
    http_->set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& out) {
      stateEmptyBody(request);
      const std::optional<Response> early = screen(request);
      if (early) send(*early, out);
      return early ? Handled::Handled : Handled::Unhandled;
    });
    const httplib::Server::Handler answer = [this](const httplib::Request& request, httplib::Response& out) {
      const Properties query(request.params.begin(), request.params.end());
      const bool createsNamespaces = request.get_header_value("Sandur-Create-Namespaces") == "true";
      send(service_.answer({request.method, pathOf(request), query, request.body, createsNamespaces}), out);
    };
    const std::string any = R"([\s\S]*)";
    http_->Get(any, answer).Post(any, answer).Delete(any, answer).Put(any, answer).Patch(any, answer);
    bind(wantedPort);
    listener_ = std::jthread([this] { http_->listen_after_bind(); });
    http_->wait_until_ready();
  }

  ~Server() override { http_->stop(); }

  int port() const override { return port_; }

 private:
  void bind(int wantedPort) {
    // The library's own options would let a second server share the port, and queue only five connections.
    http_->set_socket_options([this](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      socket_ = socket;
    });
    port_ = wantedPort == 0 ? http_->bind_to_any_port(serving_.host) : wantedPort;
    if (port_ < 0 || (wantedPort != 0 && !http_->bind_to_port(serving_.host, port_))) {
      fail(ErrorCode::kIo, "cannot listen on {}; check --host, --rest-port and the TLS files",
           serving_.address(wantedPort));
    }
    listen(socket_, SOMAXCONN);
  }

  // The response to a request that does not get as far as the catalog.
  std::optional<Response> screen(const httplib::Request& request) const {
    if (pathOf(request) == kHealthPath && (request.method == "GET" || request.method == "HEAD"))
      return Response{kOk, R"({"status":"ok"})"};
    if (!serving_.admits(tokenOf(request), {request.remote_addr, request.remote_port},
                         {request.local_addr, request.local_port})) {
      return refusal(kUnauthorized, "NotAuthorizedException",
                     fmt::format("{}. Set the client's `token`", serving_.refusal()));
    }
    // A web page can send requests to a loopback address, also under a name of its own that resolves to it.
    if (serving_.token.empty() && (request.has_header("Origin") || !session::isLoopback(hostOf(request)))) {
      return refusal(kForbidden, "ForbiddenException",
                     "Without a token, this server answers only to a loopback address, and not to web pages");
    }
    return std::nullopt;
  }

  void log(const httplib::Request& request, const httplib::Response& response) const {
    const auto millis =
        (std::chrono::steady_clock::now() - request.start_time_) / std::chrono::milliseconds(1);
    serving_.log(fmt::format("rest {}:{} {:?} {} {} ms", request.remote_addr, request.remote_port,
                             fmt::format("{} {}", request.method, pathOf(request)), response.status, millis));
  }

  const session::Serving serving_;
  int port_ = 0;
  Service service_;
  std::unique_ptr<httplib::Server> http_;
  int socket_ = -1;
  std::jthread listener_;  // ends when the requests under way are answered
};

}  // namespace

std::unique_ptr<session::Listener> serve(session::Serving serving, int port) {
  return std::make_unique<Server>(std::move(serving), port);
}

}  // namespace sandur::rest
