#include "server/messages.hpp"

#include <nlohmann/json.hpp>

#include "report/json.hpp"

namespace gatework::server {

Response error_response(int status, std::string_view message) {
  Response response = {status, report::dump({{"error", message}}) + '\n'};
  if (status == 503) response.headers = {{"Retry-After", "1"}};
  return response;
}

Response busy_response() {
  return error_response(503, "the server is busy; try again in a moment");
}

}  // namespace gatework::server
