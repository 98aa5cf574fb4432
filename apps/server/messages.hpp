// What passes between the HTTP layer and the routes.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "gatework/kernels/error.hpp"

namespace gatework::server {

constexpr std::size_t max_body = 8 << 20;
constexpr std::size_t max_texts = 1024;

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

}  // namespace gatework::server
