// HTTP on libmicrohttpd, with the limits that keep one client from harming the others.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gatework/kernels/error.hpp"
#include "server/address.hpp"

namespace gatework::server {

constexpr std::size_t max_body = 8 << 20;

struct Request {
  std::string method;
  std::string path;
  std::string content_type;
  std::string body;
};

struct Response {
  int status = 200;
  std::string body;
  const char* content_type = "application/json";
  std::string security_policy = "default-src 'none'";
  std::vector<std::pair<const char*, const char*>> headers;
};

// {"error": message}
Response error_response(int status, std::string_view message);
Response busy_response();

// A fault of the client's.
class Refusal : public Error {
 public:
  Refusal(int code, const std::string& message) : Error(message), status(code) {}

  int status;
};

// One that waits for an answer. These may be called from any thread, until `reply` has been.
struct Client {
  std::function<void(Response)> reply;
  // Whether it has closed the connection, or only its sending half: the two look the same.
  std::function<bool()> has_hung_up;
};

// Is called on the one thread that serves all connections, so it must be quick. It answers at once,
// or returns none and passes on the client to be answered later.
using Handler = std::function<std::optional<Response>(const Request&, Client)>;

class HttpServer {
 public:
  HttpServer(const Listener& listener, Handler handler);
  // Takes no new request, and waits for those that have begun.
  ~HttpServer();

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Of one name or value of a form.
std::string decode_form_text(std::string_view encoded);

}  // namespace gatework::server
