#include "server/answers.hpp"

#include "report/json.hpp"
#include "report/pages.hpp"
#include "server/form_page.hpp"

namespace gatework::server {
namespace {

// Only one entry at a time is held as a tree.
template <class Entry>
Response list_response(std::size_t count, Entry entry) {
  std::string body = R"({"predictions":[)";
  for (std::size_t at = 0; at < count; ++at)
    body.append(at == 0 ? "" : ",").append(report::dump(entry(at)));
  return {.body = body.append("]}\n")};
}

std::vector<Response> predict(std::span<const Job> jobs, Classifier& classifier) {
  std::vector<Texts> all;
  for (const Job& job : jobs) {
    for (std::size_t at = 0; at < job.work.examples.size(); ++at) all.push_back(job.work.texts(at));
  }
  const std::vector<Prediction> predictions = classifier.predict_all(all);
  std::vector<Response> responses;
  auto next = predictions.begin();
  for (const Job& job : jobs) {
    responses.push_back(list_response(job.work.examples.size(), [&](std::size_t /*at*/) {
      return report::to_json(*next++, classifier);
    }));
  }
  return responses;
}

Response look_closely(const Work& work, Classifier& classifier) {
  if (work.kind == Work::Kind::explanations) {
    return list_response(work.examples.size(), [&](std::size_t at) {
      return report::to_json(explain(classifier, work.texts(at)), work.texts(at), classifier);
    });
  }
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

}  // namespace

void answer(std::span<const Job> jobs, Classifier& classifier) {
  std::vector<Response> responses;
  try {
    responses = jobs[0].work.kind == Work::Kind::predictions
                    ? predict(jobs, classifier)
                    : std::vector{look_closely(jobs[0].work, classifier)};
  } catch (const std::exception& error) {
    if (jobs.size() > 1) {  // so that the fault stays with its own request
      for (const Job& job : jobs) answer({&job, 1}, classifier);
      return;
    }
    responses = {error_response(500, error.what())};
  }
  for (std::size_t at = 0; at < jobs.size(); ++at) jobs[at].reply(std::move(responses[at]));
}

Response page_response(const report::Page& page, int status) {
  return {status, page.markup(), "text/html; charset=utf-8", page.security_policy()};
}

}  // namespace gatework::server
