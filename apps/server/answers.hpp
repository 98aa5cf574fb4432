// Does the work of requests.
#pragma once

#include "report/page.hpp"
#include "server/http.hpp"
#include "server/requests.hpp"

namespace gatework::server {

struct Job {
  Work work;
  Reply reply;
};

// Replies to each. If there are several, all are for plain predictions, which are made together.
void answer(std::span<const Job> jobs, Classifier& classifier);

Response page_response(const report::Page& page, int status = 200);

}  // namespace gatework::server
