#include "lakehouse/serving.h"

#include <fmt/format.h>
#include <openssl/crypto.h>

namespace sandur::lakehouse {

bool Serving::admits(std::string_view shown) const {
  return token.empty() ||
         (shown.size() == token.size() && CRYPTO_memcmp(shown.data(), token.data(), token.size()) == 0);
}

std::string Serving::address(int port) const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace sandur::lakehouse
