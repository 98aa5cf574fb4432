// Serves a classifier's page and JSON API, for as long as it lives.
#pragma once

#include "server/workers.hpp"

namespace gatework::server {

class Server {
 public:
  // It takes the listener's socket. The classifier must outlive it, and is its alone meanwhile.
  Server(const Listener& listener, Classifier& classifier, const BackendSettings& settings);

 private:
  std::optional<Response> route(const Request& request, Client client);

  const Classifier& classifier_;  // for what never changes in it
  Response home_;
  Workers workers_;
  HttpServer http_;  // which ends first, once its requests are answered
};

}  // namespace gatework::server
