#include "server/server.hpp"

#include "server/form_page.hpp"

namespace gatework::server {
namespace {

Response wrong_method(const char* allowed) {
  Response response = error_response(405, std::string("this address takes ").append(allowed));
  response.headers = {{"Allow", allowed}};
  return response;
}

}  // namespace

Server::Server(const Listener& listener, Classifier& classifier, const BackendSettings& settings)
    : classifier_(classifier),
      home_(page_response(form_page(classifier))),
      workers_(classifier, settings),
      http_(listener, [this](const Request& request, Client client) {
        return route(request, std::move(client));
      }) {}

std::optional<Response> Server::route(const Request& request, Client client) try {
  const std::string& path = request.path;
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if (path == "/healthz") {
    return reads ? Response{.body = "{\"status\":\"ok\"}\n"} : wrong_method("GET, HEAD");
  }
  const bool is_api = path == "/api/predict";
  if (!is_api && path != "/" && path != "/inspect") {
    return error_response(404,
                          "there is nothing here; try GET /, GET /healthz or POST /api/predict");
  }
  if (reads && !is_api) return home_;
  if (request.method != "POST") return wrong_method(is_api ? "POST" : "GET, HEAD, POST");
  Work work = is_api ? read_json(request, classifier_)
                     : read_form(request, classifier_,
                                 path == "/" ? Work::Kind::verdict_page : Work::Kind::gates_page);
  if (workers_.submit({std::move(work), std::move(client)})) return std::nullopt;
  return busy_response();
} catch (const Refusal& refusal) {
  return error_response(refusal.status, refusal.what());
} catch (const Error& error) {
  return error_response(400, error.what());
}

}  // namespace gatework::server
