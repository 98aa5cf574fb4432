// Requests through libcurl. They are in a module of their own, since loading it and its TLS library
// would double the time that gatework takes to start.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace gatework {

struct HttpRequest {
  std::string url;
  std::string token;  // a bearer token, which no other host than the URL's gets
  long timeout = 10;  // in seconds without a byte
  // With this, it is a GET that follows redirects, and otherwise a HEAD that does not.
  std::function<void(std::string_view)> on_data;
  std::string hashed_first;  // goes into `git_hash` before the body
};

struct HttpResponse {
  std::string failure;  // why there was no whole answer, if there was none
  long status = 0;
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string sha256;                          // of the body, in hexadecimal
  std::string git_hash;                        // SHA-1
};

}  // namespace gatework

// It passes on what `on_data` throws.
extern "C" [[gnu::visibility("default")]] void gatework_fetch(const gatework::HttpRequest& request,
                                                              gatework::HttpResponse& response);
