#include "server/address.hpp"

#include <cerrno>
#include <cstring>
#include <memory>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <unistd.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework::server {
namespace {

bool is_loopback_address(const std::string& text) {
  in_addr old_kind = {};
  in6_addr new_kind = {};
  if (inet_pton(AF_INET, text.c_str(), &old_kind) == 1) return ntohl(old_kind.s_addr) >> 24 == 127;
  return inet_pton(AF_INET6, text.c_str(), &new_kind) == 1 &&
         (IN6_IS_ADDR_LOOPBACK(&new_kind) ||
          (IN6_IS_ADDR_V4MAPPED(&new_kind) && new_kind.s6_addr[12] == 127));
}

void read_own_address(Listener& listener) {
  sockaddr_storage address = {};
  socklen_t size = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  getsockname(listener.socket, general, &size);
  char host[NI_MAXHOST] = {};
  char port[NI_MAXSERV] = {};
  getnameinfo(general, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
  listener.port = std::stoi(port);
  listener.is_loopback = is_loopback_address(host);
}

}  // namespace

std::string Listener::url() const {
  const bool is_bracketed = host.contains(':');
  return fmt::format("http://{}{}{}:{}/", is_bracketed ? "[" : "", host, is_bracketed ? "]" : "",
                     port);
}

bool Listener::accepts(std::string_view host_header) const {
  if (!is_loopback || host_header.empty()) return true;
  const std::string name(host_header.starts_with('[')
                             ? host_header.substr(1, host_header.find(']') - 1)
                             : host_header.substr(0, host_header.rfind(':')));
  return strcasecmp(name.c_str(), "localhost") == 0 ||
         strcasecmp(name.c_str(), host.c_str()) == 0 || is_loopback_address(name);
}

Listener listen_on(const std::string& host, int port) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    throw Error(
        fmt::format("cannot listen on {}: {}; check --host", excerpt(host), gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* one = found; one != nullptr && error != EADDRINUSE; one = one->ai_next) {
    Listener listener = {socket(one->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                         host};
    const int yes = 1;
    if (listener.socket >= 0 &&
        setsockopt(listener.socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(listener.socket, one->ai_addr, one->ai_addrlen) == 0 &&
        listen(listener.socket, SOMAXCONN) == 0) {
      read_own_address(listener);
      return listener;
    }
    error = errno;
    if (listener.socket >= 0) close(listener.socket);
  }
  if (error == EADDRINUSE) {
    throw Error(fmt::format("port {} is in use on {}; choose another with --port, or 0 for any",
                            port, printable(host)));
  }
  throw Error(
      fmt::format("cannot listen on {}, port {}: {}", excerpt(host), port, std::strerror(error)));
}

}  // namespace gatework::server
