#include "lakehouse/serving.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/crypto.h>

namespace sandur::lakehouse {

bool isLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && host.starts_with("127."));
}

bool Serving::admits(std::string_view shown) const {
  return token.empty() ||
         (shown.size() == token.size() && CRYPTO_memcmp(shown.data(), token.data(), token.size()) == 0);
}

std::string Serving::address(int port) const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace sandur::lakehouse
