#pragma once

#include <string>

namespace sandur::session {

struct Endpoint {
  std::string address;  // numeric, of IPv4 or IPv6
  int port = 0;
};

// Whether a process of this process's user holds the `peer` end of a TCP connection to `own`. False wherever
// the kernel cannot vouch for that, as for another machine or a socket that is closed already.
bool isOwnUser(const Endpoint& peer, const Endpoint& own);

}  // namespace sandur::session
