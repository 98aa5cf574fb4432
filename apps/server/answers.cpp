#include "server/answers.hpp"

#include <nlohmann/json.hpp>

#include "report/json.hpp"
#include "report/pages.hpp"
#include "server/form_page.hpp"

namespace gatework::server {
namespace {

using namespace std::chrono_literals;

// A client may close its sending half and still wait for the answer, so a quick one is always sent.
bool is_abandoned(const Job& job) {
  return std::chrono::steady_clock::now() > job.arrival + 500ms && job.client.has_hung_up();
}

// Only one entry at a time is held as a tree.
template <class Entry>
void add_entries(Job& job, Entry entry) {
  for (Index at = job.slice.begin; at < job.slice.end; ++at) {
    job.entries.append(at == 0 ? "" : ",").append(report::dump(entry(at)));
  }
  if (job.rest().size() > 0) return;
  job.finish({.body = R"({"predictions":[)" + std::move(job.entries) + "]}\n"});
}

void predict(std::span<Job* const> jobs, Classifier& classifier) {
  std::vector<Texts> all;
  for (const Job* job : jobs) {
    for (Index at = job->slice.begin; at < job->slice.end; ++at) all.push_back(job->work.texts(at));
  }
  const std::vector<Prediction> predictions = classifier.predict_all(all);
  auto next = predictions.begin();
  for (Job* job : jobs) {
    add_entries(*job, [&](Index /*at*/) { return report::to_json(*next++, classifier); });
  }
}

void explain_slice(Job& job, Classifier& classifier) {
  add_entries(job, [&](Index at) {
    const Texts texts = job.work.texts(at);
    return report::to_json(explain(classifier, texts), texts, classifier);
  });
}

Response make_page(const Work& work, Classifier& classifier) {
  const Texts texts = work.texts(0);
  try {
    if (work.kind == Work::Kind::gates_page) {
      return page_response(report::inspection_page(inspect(classifier, texts)));
    }
    const Explanation verdict = classifier.can_explain() ? explain(classifier, texts)
                                                         : Explanation{classifier.predict(texts)};
    return page_response(form_page(classifier, texts, &verdict));
  } catch (const Error& error) {
    return page_response(form_page(classifier, texts, nullptr, error.what()), 422);
  }
}

void do_slices(std::span<Job* const> jobs, Classifier& classifier) try {
  Job& first = *jobs.front();
  if (first.work.kind == Work::Kind::predictions) return predict(jobs, classifier);
  if (first.work.kind == Work::Kind::explanations) return explain_slice(first, classifier);
  first.finish(make_page(first.work, classifier));
} catch (const std::exception& error) {
  if (jobs.size() == 1) return jobs.front()->finish(error_response(500, error.what()));
  // Each is tried alone, so that the fault stays with its own request. Only whole ones are batched.
  for (Job* const& job : jobs) {
    job->entries.clear();
    if (!job->is_answered) do_slices({&job, 1}, classifier);
  }
}

}  // namespace

std::size_t Job::cost_of_rest() const {
  std::size_t cost = 0;
  for (Index at = rest().begin; at < rest().end; ++at) cost += work.cost(at);
  return cost;
}

void Job::choose_slice(std::size_t budget) {
  slice.begin = slice.end;
  for (std::size_t cost = 0; rest().size() > 0; ++slice.end) {
    cost += work.cost(slice.end);
    if (cost > budget && slice.size() > 0) return;
  }
}

void Job::finish(Response response) {
  client.reply(std::move(response));
  is_answered = true;
}

void answer(std::span<Job> jobs, Classifier& classifier) {
  std::vector<Job*> wanted;
  for (Job& job : jobs) {
    if (is_abandoned(job)) {
      job.finish(error_response(408, "the client closed its end before the answer was ready"));
    } else {
      wanted.push_back(&job);
    }
  }
  if (!wanted.empty()) do_slices(wanted, classifier);
}

Response page_response(const report::Page& page, int status) {
  return {status, page.markup(), "text/html; charset=utf-8", page.security_policy()};
}

}  // namespace gatework::server
