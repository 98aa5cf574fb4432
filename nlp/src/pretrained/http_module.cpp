#include <algorithm>
#include <exception>
#include <memory>

#include <curl/curl.h>
#include <fmt/format.h>
#include <openssl/evp.h>

#include "pretrained/http.hpp"

namespace gatework {
namespace {

class Hash {
 public:
  explicit Hash(const EVP_MD* kind) { EVP_DigestInit_ex(state_.get(), kind, nullptr); }

  void add(std::string_view bytes) { EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()); }
  std::string finish() {
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    EVP_DigestFinal_ex(state_.get(), bytes, &size);
    return fmt::format("{:02x}", fmt::join(bytes, bytes + size, ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

struct Transfer {
  const HttpRequest& request;
  Hash sha256{EVP_sha256()};
  Hash sha1{EVP_sha1()};
  std::exception_ptr thrown;  // which must not unwind through C
};

std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* state) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  try {
    transfer.sha256.add({data, size});
    transfer.sha1.add({data, size});
    transfer.request.on_data({data, size});
    return size;
  } catch (...) {
    transfer.thrown = std::current_exception();
    return 0;
  }
}

void configure(CURL* curl, Transfer& transfer) {
  const HttpRequest& request = transfer.request;
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "gatework/" GATEWORK_VERSION);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, request.timeout);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request.timeout);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    const char* path = std::getenv(variable);
    if (path != nullptr && *path != 0) curl_easy_setopt(curl, CURLOPT_CAINFO, path);
  }
  if (!request.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }
  if (!request.on_data) {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    return;
  }
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
}

}  // namespace
}  // namespace gatework

void gatework_fetch(const gatework::HttpRequest& request, gatework::HttpResponse& response) {
  using namespace gatework;
  Transfer transfer = {request};
  transfer.sha1.add(request.hashed_first);
  char reason[CURL_ERROR_SIZE] = {};  // it must outlive the handle
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, reason);
  configure(curl.get(), transfer);
  const CURLcode result = curl_easy_perform(curl.get());
  if (transfer.thrown) std::rethrow_exception(transfer.thrown);
  response = {.sha256 = transfer.sha256.finish(), .git_hash = transfer.sha1.finish()};
  if (result != CURLE_OK) response.failure = *reason != 0 ? reason : curl_easy_strerror(result);
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &response.status);
  for (curl_header* header = curl_easy_nextheader(curl.get(), CURLH_HEADER, -1, nullptr);
       header != nullptr; header = curl_easy_nextheader(curl.get(), CURLH_HEADER, -1, header)) {
    std::string name = header->name;
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    response.headers[name] = header->value;
  }
}
