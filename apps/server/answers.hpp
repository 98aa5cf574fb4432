// Does the work of requests.
#pragma once

#include <chrono>

#include "report/page.hpp"
#include "server/http.hpp"
#include "server/requests.hpp"

namespace gatework::server {

// A request's work, which is done a slice of its examples at a time.
struct Job {
  [[nodiscard]] Range rest() const { return {slice.end, std::ssize(work.examples)}; }
  [[nodiscard]] std::size_t cost_of_rest() const;
  // Moves `slice` on to the next example, and as many more as fit the budget.
  void choose_slice(std::size_t budget);
  void finish(Response response);

  Work work;
  Client client;
  std::chrono::steady_clock::time_point arrival = std::chrono::steady_clock::now();
  Range slice = {0, 0};
  std::string entries;  // of the answer's list so far
  bool is_answered = false;
};

// Does each one's slice, and replies to those that it finishes or whose clients have gone. If there
// are several, all are for plain predictions, which are made together.
void answer(std::span<Job> jobs, Classifier& classifier);

Response page_response(const report::Page& page, int status = 200);

}  // namespace gatework::server
