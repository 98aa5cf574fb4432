// gatework serve
#include <csignal>
#include <future>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "server/server.hpp"
#include "tasks.hpp"

namespace gatework::cli {

void run(const Serve& command) {
  require_classifier("serve", command.model);
  Console console(command.output);
  const server::Listener listener = server::listen_on(command.host, command.port);
  // Any thread that starts from here on leaves these signals to this one.
  sigset_t stops;
  sigemptyset(&stops);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&stops, signal);
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::unique_ptr<Backend> backend;
  std::optional<Classifier> classifier;
  // Loading may mean a download, which a signal should end at once.
  std::future<void> loading = std::async(std::launch::async, [&] {
    backend =
        command.compute.open([&] { return prediction_operations(command.model, endless_bytes); });
    classifier = console.load(command.model, command.encoder, *backend);
  });
  pthread_sigmask(SIG_UNBLOCK, &stops, nullptr);
  loading.get();
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);

  const server::Server server(
      listener, *classifier,
      command.compute.settings(backend->device(),
                               command.compute.schedule.value_or(Schedule::fused)));
  if (!listener.is_loopback)
    console.warn("other machines can reach this, with no password and no encryption");
  const std::string_view precision = name_of(classifier->precision());
  if (command.output.json) {
    print_json({{"url", listener.url()}, {"port", listener.port}, {"precision", precision}});
  } else {
    fmt::print("serving {} in {} at {}\n", printable(command.model), precision, listener.url());
  }
  flush_results();
  std::signal(SIGPIPE, SIG_IGN);
  int signal = 0;
  sigwait(&stops, &signal);
  pthread_sigmask(SIG_UNBLOCK, &stops, nullptr);  // so that a second one ends it at once
  console.note("stopping, once the requests in flight are answered");
}

}  // namespace gatework::cli
