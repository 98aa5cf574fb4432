// The listening socket, and which Host headers may reach it.
#pragma once

#include <string>
#include <string_view>

namespace gatework::server {

struct Listener {
  int socket = -1;  // the caller's to close
  std::string host;
  int port = 0;
  bool is_loopback = true;

  [[nodiscard]] std::string url() const;
  // On loopback, a name other than this machine's means that some site has pointed its own at it.
  [[nodiscard]] bool accepts(std::string_view host_header) const;
};

// Port 0 takes any that is free.
Listener listen_on(const std::string& host, int port);

}  // namespace gatework::server
