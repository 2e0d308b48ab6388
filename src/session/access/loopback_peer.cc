#include "session/access/loopback_peer.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <sstream>

namespace sandur::session {
namespace {

// An IPv4 address is held as the IPv6 address that it maps to.
using Address = std::array<uint32_t, 4>;

struct End {
  Address address{};
  uint16_t port = 0;

  bool isIpv4() const { return address[0] == 0 && address[1] == 0 && address[2] == htonl(0xFFFF); }
};

struct Socket {
  uid_t user = 0;
  uint64_t inode = 0;  // 0 once no process holds it, when the kernel gives root as its user
  int state = 0;
};

std::optional<End> endOf(const Endpoint& endpoint) {
  End end{.port = static_cast<uint16_t>(endpoint.port)};
  const std::string text =
      (endpoint.address.find(':') == std::string::npos ? "::ffff:" : "") + endpoint.address;
  return inet_pton(AF_INET6, text.c_str(), end.address.data()) == 1 ? std::optional(end) : std::nullopt;
}

// The quick way, which not every kernel has. A question about IPv4 also finds an IPv6 socket that uses it.
std::optional<Socket> askKernel(const End& from, const End& to) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header = {
      .nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST};
  request.body.sdiag_family = from.isIpv4() ? AF_INET : AF_INET6;
  request.body.sdiag_protocol = IPPROTO_TCP;
  request.body.idiag_states = ~0U;
  inet_diag_sockid& id = request.body.id;
  id.idiag_sport = htons(from.port);
  id.idiag_dport = htons(to.port);
  const size_t skipped = from.isIpv4() ? 3 : 0;
  std::copy(from.address.begin() + skipped, from.address.end(), id.idiag_src);
  std::copy(to.address.begin() + skipped, to.address.end(), id.idiag_dst);
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

  const int link = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (link < 0) return std::nullopt;
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  // Once connected, the socket takes messages from the kernel alone.
  const sockaddr_nl kernel{.nl_family = AF_NETLINK};
  const bool answered = connect(link, reinterpret_cast<const sockaddr*>(&kernel), sizeof kernel) == 0 &&
                        send(link, &request, sizeof request, 0) == sizeof request &&
                        recv(link, &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply &&
                        reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  close(link);
  if (!answered) return std::nullopt;
  return Socket{reply.body.idiag_uid, reply.body.idiag_inode, reply.body.idiag_state};
}

std::string asListed(const End& end, bool ipv4) {
  std::string text;
  for (size_t i = ipv4 ? 3 : 0; i < end.address.size(); ++i) text += fmt::format("{:08X}", end.address[i]);
  return fmt::format("{}:{:04X}", text, end.port);
}

std::optional<Socket> findInLists(const End& from, const End& to) {
  for (const bool ipv4 : {true, false}) {
    if (ipv4 && !from.isIpv4()) continue;
    const std::string ends = fmt::format(" {} {} ", asListed(from, ipv4), asListed(to, ipv4));
    std::ifstream list(ipv4 ? "/proc/net/tcp" : "/proc/net/tcp6");
    for (std::string line; std::getline(list, line);) {
      const size_t at = line.find(ends);
      if (at == std::string::npos) continue;
      std::istringstream cells(line.substr(at + ends.size()));
      Socket found;
      std::string unused;
      if (cells >> std::hex >> found.state >> unused >> unused >> unused >> std::dec >> found.user >>
          unused >> found.inode) {
        return found;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

bool isOwnUser(const Endpoint& peer, const Endpoint& own) {
  const auto from = endOf(peer);
  const auto to = endOf(own);
  if (!from || !to || from->isIpv4() != to->isIpv4()) return false;
  auto found = askKernel(*from, *to);
  if (!found) found = findInLists(*from, *to);
  // Where the connection is gone, the kernel may answer with a socket that listens on its port.
  return found && found->inode != 0 && found->state != TCP_LISTEN && found->user == geteuid();
}

}  // namespace sandur::session
