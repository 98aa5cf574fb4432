#include "server/http.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <thread>

#include <microhttpd.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "report/json.hpp"

namespace gatework::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr unsigned idle_seconds = 10;
constexpr auto longest_upload = 60s;
constexpr std::size_t most_held = 256 << 20;  // of all the bodies together

const Response& too_large() {
  static const Response only = error_response(413, "the body is past the limit of 8 MiB");
  return only;
}

Response stopping() { return error_response(503, "the server is stopping"); }

std::string_view header(MHD_Connection* connection, const char* name) {
  const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
  return value == nullptr ? "" : value;
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

MHD_Result send(MHD_Connection* connection, const Response& response) {
  MHD_Response* message = MHD_create_response_from_buffer(
      response.body.size(), const_cast<char*>(response.body.data()), MHD_RESPMEM_MUST_COPY);
  if (message == nullptr) return MHD_NO;
  const std::string policy = response.security_policy + "; frame-ancestors 'none'";
  MHD_add_response_header(message, "Content-Type", response.content_type);
  MHD_add_response_header(message, "Content-Security-Policy", policy.c_str());
  MHD_add_response_header(message, "X-Content-Type-Options", "nosniff");
  MHD_add_response_header(message, "Cache-Control", "no-store");
  for (const auto& [name, value] : response.headers) MHD_add_response_header(message, name, value);
  const MHD_Result result = MHD_queue_response(connection, response.status, message);
  MHD_destroy_response(message);
  return result;
}

// A socket that is closed with bytes unread resets the connection, and a client that is still
// sending would never see why it was refused. So for a moment they are read and thrown away.
void linger(int socket) {
  static std::atomic<int> lingering = 0;
  const int copy = lingering < 16 ? dup(socket) : -1;
  if (copy < 0) return;
  ++lingering;
  std::thread([copy, end = Clock::now() + 3s] {
    std::vector<char> bytes(1 << 16);
    for (pollfd readable = {copy, POLLIN}; Clock::now() < end && poll(&readable, 1, 1000) > 0;) {
      if (read(copy, bytes.data(), bytes.size()) <= 0) break;
    }
    close(copy);
    --lingering;
  }).detach();
}

std::size_t most_connections() {
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 4224));
  setrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<rlim_t>(files.rlim_cur, 144, 4224) - 128;
}

}  // namespace

// One request, from its headers until its answer has been sent.
struct Exchange {
  Request request;
  std::optional<Response> response;
  std::size_t received = 0;
  std::size_t held = 0;
  bool is_whole = false;
  Clock::time_point start = Clock::now();
};

struct Connection {
  int socket;
  bool is_being_served = false;
  std::list<Connection>::iterator place;
};

class HttpServer::State {
 public:
  State(Listener listener, Handler handler)
      : listener_(std::move(listener)), handler_(std::move(handler)) {
    daemon_ =
        MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr,
                         nullptr, on_data, this, MHD_OPTION_LISTEN_SOCKET, listener_.socket,  //
                         MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,                         //
                         MHD_OPTION_CONNECTION_LIMIT, static_cast<unsigned>(room_ + 64),      //
                         MHD_OPTION_NOTIFY_CONNECTION, on_connection, this,                   //
                         MHD_OPTION_NOTIFY_COMPLETED, on_completion, this, MHD_OPTION_END);
    if (daemon_ == nullptr) throw Error("libmicrohttpd could not start");
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // Work that has begun is always finished. A client that is slow to send or to read is not waited
  // for without end.
  ~State() {
    is_stopping_ = true;
    for (auto end = Clock::now() + 5s; exchanges_ > 0 && Clock::now() < end;) {
      if (suspended_ > 0) end = Clock::now() + 5s;
      std::this_thread::sleep_for(2ms);
    }
    std::unique_lock lock(suspending_);
    takes_work_ = false;
    lock.unlock();
    while (suspended_ > 0) std::this_thread::sleep_for(2ms);
    MHD_stop_daemon(daemon_);
  }

 private:
  static Connection& record_of(MHD_Connection* connection) {
    return *static_cast<Connection*>(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
  }

  // When there are too many, the one that has waited longest without a whole request gives way.
  static void on_connection(void* state, MHD_Connection* connection, void** record,
                            MHD_ConnectionNotificationCode code) {
    State& self = *static_cast<State*>(state);
    std::list<Connection>& all = self.connections_;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
      all.erase(static_cast<Connection*>(*record)->place);
      return;
    }
    const auto idlest = std::ranges::find(all, false, &Connection::is_being_served);
    if (all.size() >= self.room_ && idlest != all.end()) {
      shutdown(idlest->socket, SHUT_RDWR);
      all.splice(all.end(), all, idlest);
    }
    const auto place = all.insert(all.end(), {socket_of(connection)});
    place->place = place;
    *record = &*place;
  }

  static void on_completion(void* state, MHD_Connection* connection, void** context,
                            MHD_RequestTerminationCode /*why*/) {
    State& self = *static_cast<State*>(state);
    const std::unique_ptr<Exchange> exchange(
        static_cast<Exchange*>(std::exchange(*context, nullptr)));
    if (!exchange) return;
    self.held_ -= exchange->held;
    --self.exchanges_;
    Connection& record = record_of(connection);
    record.is_being_served = false;
    self.connections_.splice(self.connections_.end(), self.connections_, record.place);
  }

  // Called for the headers, for each part of the body, at its end, and again after a suspension.
  static MHD_Result on_data(void* state, MHD_Connection* connection, const char* path,
                            const char* method, const char* /*version*/, const char* data,
                            std::size_t* size, void** context) try {
    State& self = *static_cast<State*>(state);
    if (*context == nullptr) {
      *context = new Exchange{{method, path, std::string(header(connection, "Content-Type"))}};
      ++self.exchanges_;
      return self.begin(connection);
    }
    Exchange& exchange = *static_cast<Exchange*>(*context);
    if (*size > 0) return self.receive({data, std::exchange(*size, 0)}, exchange);
    // The library stops reading only once this call returns, and then calls again. If it were
    // suspended now it would read on resuming, and drop a client that had closed its sending half.
    if (!std::exchange(exchange.is_whole, true)) return MHD_YES;
    const std::scoped_lock lock(self.suspending_);
    if (!exchange.response && self.dispatch(connection, exchange)) return MHD_YES;
    return send(connection, *exchange.response);
  } catch (const std::exception&) {  // must not unwind through C
    return MHD_NO;
  }

  MHD_Result begin(MHD_Connection* connection) {
    const std::size_t length =
        std::strtoull(header(connection, "Content-Length").data(), nullptr, 10);
    std::optional<Response> refusal;
    if (length > max_body) refusal = too_large();
    if (is_stopping_) refusal = stopping();
    if (!listener_.accepts(header(connection, "Host"))) {
      refusal = error_response(403, "the Host header names another site; use " + listener_.url());
    }
    if (!refusal) return MHD_YES;
    linger(socket_of(connection));
    return send(connection, *refusal);
  }

  // The library cannot answer in the middle of a body, so the rest of a refused one is dropped.
  MHD_Result receive(std::string_view bytes, Exchange& exchange) {
    exchange.received += bytes.size();
    if (exchange.received > 16 * max_body || Clock::now() > exchange.start + longest_upload)
      return MHD_NO;
    if (exchange.received > max_body) {
      exchange.response = too_large();
    } else if (held_ + bytes.size() > most_held) {
      exchange.response = busy_response();
    }
    if (exchange.response) {
      std::string().swap(exchange.request.body);
      held_ -= std::exchange(exchange.held, 0);
    } else {
      exchange.request.body += bytes;
      exchange.held += bytes.size();
      held_ += bytes.size();
    }
    return MHD_YES;
  }

  // Returns whether the answer is to come later. The caller's lock keeps that from coming before
  // the connection is suspended.
  bool dispatch(MHD_Connection* connection, Exchange& exchange) {
    record_of(connection).is_being_served = true;
    const auto reply = [this, connection, &exchange](Response response) {
      {
        const std::scoped_lock lock(suspending_);
        exchange.response = std::move(response);
      }
      MHD_resume_connection(connection);
      --suspended_;
    };
    // The library neither watches nor closes the socket of a suspended connection.
    const auto has_hung_up = [socket = socket_of(connection)] {
      pollfd closed = {socket, POLLRDHUP};
      return poll(&closed, 1, 0) > 0;
    };
    exchange.response = takes_work_ ? handler_(exchange.request, {reply, has_hung_up}) : stopping();
    std::string().swap(exchange.request.body);
    if (exchange.response) return false;
    ++suspended_;
    MHD_suspend_connection(connection);
    return true;
  }

  Listener listener_;
  Handler handler_;
  MHD_Daemon* daemon_ = nullptr;
  std::size_t room_ = most_connections();
  // These two are for the library's thread alone.
  std::list<Connection> connections_;  // by when their last request ended
  std::size_t held_ = 0;

  std::mutex suspending_;
  bool takes_work_ = true;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<int> exchanges_ = 0;
  std::atomic<int> suspended_ = 0;
};

HttpServer::HttpServer(const Listener& listener, Handler handler)
    : state_(std::make_unique<State>(listener, std::move(handler))) {}

HttpServer::~HttpServer() = default;

Response error_response(int status, std::string_view message) {
  Response response = {status, report::dump({{"error", message}}) + '\n'};
  if (status == 503) response.headers = {{"Retry-After", "1"}};
  return response;
}

Response busy_response() {
  return error_response(503, "the server is busy; try again in a moment");
}

std::string decode_form_text(std::string_view encoded) {
  std::string text(encoded);
  std::ranges::replace(text, '+', ' ');
  text.resize(MHD_http_unescape(text.data()));
  return text;
}

}  // namespace gatework::server
