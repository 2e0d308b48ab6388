#include "report/html/server.h"

#include <httplib.h>

#include "base/error.h"
#include "session/access/loopback_peer.h"

namespace sandur::report {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr size_t kLargestRequestBytes = size_t{4} << 20;
// An open tab keeps a connection, and so a thread.
constexpr size_t kThreads = 32;

// A site whose own name resolves to loopback still sends that name. Any port will do, for SSH tunnels.
bool namesLoopback(const std::string& host) {
  const std::string name = toLower(host.substr(0, host.ends_with(']') ? host.size() : host.rfind(':')));
  return name == kLoopback || name == "localhost" || name == "[::1]";
}

// Why the request may not be answered; empty if it may.
std::string objection(const httplib::Request& request) {
  if (!session::isOwnUser({request.remote_addr, request.remote_port},
                          {request.local_addr, request.local_port}))
    return "This report answers only the user who started it. To share it, save it with -o.\n";
  const std::string host = request.get_header_value("Host");
  if (!namesLoopback(host)) return "This report answers only to the host names 127.0.0.1 and localhost.\n";
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    return "This report answers only its own page.\n";
  }
  return {};
}

}  // namespace

void serve(Report& report, int port, const std::function<void(const std::string& address)>& onListening) {
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  // httplib would set SO_REUSEPORT, and two reports would then share one port unnoticed.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(kLargestRequestBytes);
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}, {"X-Frame-Options", "DENY"}});

  // The check follows the reading of the body, lest a refused body be taken for the next request.
  const auto guarded = [](const httplib::Server::Handler& handler) -> httplib::Server::Handler {
    return [handler](const httplib::Request& request, httplib::Response& response) {
      if (const std::string reason = objection(request); !reason.empty()) {
        response.status = httplib::StatusCode::Forbidden_403;
        response.set_content(reason, "text/plain");
      } else {
        handler(request, response);
      }
    };
  };
  const std::string page = report.livePage();
  server.Get("/", guarded([&](const httplib::Request&, httplib::Response& response) {
               response.set_content(page, "text/html; charset=utf-8");
             }));
  server.Post("/api/:name", guarded([&](const httplib::Request& request, httplib::Response& response) {
                response.set_content(report.call(request.path_params.at("name"), request.body),
                                     "application/json");
              }));

  int bound = port;
  if (port == 0) {
    bound = server.bind_to_any_port(kLoopback);
  } else if (!server.bind_to_port(kLoopback, port)) {
    bound = -1;
  }
  if (bound < 0)
    fail(ErrorCode::kIo, "cannot listen on {}:{}; choose another port with --port", kLoopback, port);
  onListening(fmt::format("http://{}:{}/", kLoopback, bound));
  if (!server.listen_after_bind()) fail(ErrorCode::kIo, "the report server can accept no more connections");
}

}  // namespace sandur::report
