#include "session/access/serving.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/crypto.h>

namespace sandur::session {

bool isLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && host.starts_with("127."));
}

bool Serving::admits(std::string_view shown, const Endpoint& peer, const Endpoint& own) const {
  if (token.empty()) return isOwnUser(peer, own);
  return shown.size() == token.size() && CRYPTO_memcmp(shown.data(), token.data(), token.size()) == 0;
}

std::string_view Serving::refusal() const {
  return token.empty()
             ? "This server admits only the user who started it. To share it, start it with SANDUR_TOKEN"
             : "This server needs its token";
}

std::string Serving::address(int port) const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace sandur::session
