// In the cache, models--OWNER--NAME has:
//
//   refs/BRANCH                the commit that it was at
//   blobs/HASH                 a file's contents
//   snapshots/COMMIT/FILE      a link to those
//   .no_exist/COMMIT/FILE      an empty file, for one that the commit lacks
#include "pretrained/hub.hpp"

#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <re2/re2.h>

#include "gatework/core/replacement_file.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/modules.hpp"
#include "gatework/kernels/wording.hpp"
#include "pretrained/http.hpp"

namespace gatework {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr || *value == 0 ? otherwise : value;
}

bool is_set(const char* name) { return RE2::FullMatch(variable(name), "(?i)1|on|yes|true"); }

std::string first_word_of(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

// As in a container's ENV, no shell may have seen it.
std::string path_in(const char* name, const std::string& otherwise) {
  const std::string path = variable(name, otherwise);
  return path.starts_with("~/") ? variable("HOME", ".") + path.substr(1) : path;
}

std::string home() {
  return path_in("HF_HOME", variable("XDG_CACHE_HOME", "~/.cache") + "/huggingface");
}

std::string endpoint() {
  std::string url = variable("HF_ENDPOINT", "https://huggingface.co");
  while (url.ends_with('/')) url.pop_back();
  return url;
}

bool is_commit(const std::string& text) { return RE2::FullMatch(text, "[0-9a-f]{40}"); }

// Each part of it starts with a letter or a digit, so that none can lead out of the cache.
bool is_safe_path(const std::string& text) {
  return RE2::FullMatch(text, R"(\w[\w.-]*(/\w[\w.-]*)*)");
}

HttpResponse fetch(HttpRequest request, const char* timeout_variable) {
  const std::string module = find_module("libgatework_http.so");
  if (module.empty()) return {.failure = "libgatework_http.so, a part of gatework, is missing"};
  if (!is_set("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
    const std::string saved = first_word_of(path_in("HF_TOKEN_PATH", home() + "/token"));
    std::istringstream(variable("HF_TOKEN", saved)) >> request.token;
  }
  request.timeout =
      std::clamp(std::strtol(variable(timeout_variable, "10").c_str(), nullptr, 10), 1L, 86'400L);
  HttpResponse response;
  reinterpret_cast<decltype(&gatework_fetch)>(load_module(module, "gatework_fetch"))(request,
                                                                                     response);
  return response;
}

// A redirect within the hub is for a new name or a small file, and is followed. One to its store
// for large files has all that is needed.
HttpResponse fetch_headers(std::string url) {
  const std::string origin = endpoint().substr(0, endpoint().find('/', endpoint().find("//") + 2));
  for (int hops = 0;; ++hops) {
    HttpResponse answer = fetch({url}, "HF_HUB_ETAG_TIMEOUT");
    url = answer.headers["location"];
    if (url.starts_with('/')) url.insert(0, origin);
    const bool is_enough = answer.headers.contains("x-linked-size");
    if (is_enough || hops == 5 || !url.starts_with(origin + '/')) return answer;
  }
}

void record_absence(const fs::path& marker) {
  std::error_code read_only;
  fs::create_directories(marker.parent_path(), read_only);
  const std::ofstream empty(marker);
}

}  // namespace

ModelFiles::ModelFiles(std::string name, const std::string& revision, TaskProgress on_progress)
    : name_(std::move(name)),
      revision_(revision.empty() ? "main" : revision),
      on_progress_(std::move(on_progress)) {
  std::error_code unreadable;
  if (fs::is_directory(name_, unreadable)) return;
  if (!is_safe_path(name_) || std::ranges::count(name_, '/') > 1) {
    fail("there is no such folder, and it is not a name such as google-bert/bert-base-uncased");
  }
  if (!is_safe_path(revision_)) fail(excerpt(revision_) + " is not a branch, a tag or a commit");
  std::string folder = "models--" + name_;
  RE2::Replace(&folder, "/", "--");
  cache_ = fs::path(path_in("HF_HUB_CACHE", variable("HUGGINGFACE_HUB_CACHE", home() + "/hub"))) /
           folder;
  commit_ = is_commit(revision_) ? revision_ : first_word_of(cache_ / "refs" / revision_);
  if (!is_commit(commit_)) commit_.clear();
}

std::optional<fs::path> ModelFiles::find(const std::string& file) {
  if (!is_safe_path(file)) fail(fmt::format("it names the file {}, outside itself", excerpt(file)));
  const auto place = [&](const char* kind) { return cache_ / kind / commit_ / file; };
  if (cache_.empty()) {
    return fs::exists(fs::path(name_) / file) ? std::optional(fs::path(name_) / file)
                                              : std::nullopt;
  }
  if (!commit_.empty() && fs::exists(place("snapshots"))) return place("snapshots");
  if (!commit_.empty() && fs::exists(place(".no_exist"))) return std::nullopt;
  if (is_set("HF_HUB_OFFLINE")) {
    fail(fmt::format("its {} is not in Hugging Face's cache, and HF_HUB_OFFLINE is set", file));
  }
  const std::optional<Remote> remote = ask_about(file);
  if (!remote) return std::nullopt;
  const fs::path blob = cache_ / "blobs" / remote->hash;
  if (!fs::exists(blob)) download(*remote, file, blob);
  const fs::path link = place("snapshots");
  fs::create_directories(link.parent_path());
  std::error_code raced;
  fs::create_symlink(blob.lexically_relative(link.parent_path()), link, raced);
  if (const fs::path ref = cache_ / "refs" / revision_; !is_commit(revision_)) {
    fs::create_directories(ref.parent_path());
    replace_file(ref, commit_);
  }
  return fs::exists(link) ? link : blob;
}

std::optional<ModelFiles::Remote> ModelFiles::ask_about(const std::string& file) {
  std::string revision = commit_.empty() ? revision_ : commit_;
  RE2::GlobalReplace(&revision, "/", "%2F");
  Remote remote = {fmt::format("{}/{}/resolve/{}/{}", endpoint(), name_, revision, file)};
  HttpResponse answer = fetch_headers(remote.url);
  if (!answer.failure.empty()) {
    fail(fmt::format("cannot reach {} ({}); without a network, give {} a folder", endpoint(),
                     printable(answer.failure), setting::encoder.name()));
  }
  // A mirror may give no code, and then its word is not kept.
  const std::string code = answer.headers["x-error-code"];
  if (answer.status == 404 && !commit_.empty() && file != "config.json") {
    if (code == "EntryNotFound") record_absence(cache_ / ".no_exist" / commit_ / file);
    if (code == "EntryNotFound" || code.empty()) return std::nullopt;
  }
  if (answer.status >= 400) {
    fail(fmt::format(
        "there is no such folder, and {} answers {} for its {}; check the name and the revision, "
        "or for a private model set HF_TOKEN",
        endpoint(), answer.status, file));
  }
  const auto header = [&](const char* preferred, const char* other) {
    return answer.headers[answer.headers.contains(preferred) ? preferred : other];
  };
  if (commit_.empty()) commit_ = answer.headers["x-repo-commit"];
  remote.size = std::strtoll(header("x-linked-size", "content-length").c_str(), nullptr, 10);
  const bool has_size = answer.status == 200 || answer.headers.contains("x-linked-size");
  if (!is_commit(commit_) || !has_size ||
      !RE2::FullMatch(header("x-linked-etag", "etag"),
                      R"re((?:W/)?"?([0-9a-f]{40}|[0-9a-f]{64})"?)re", &remote.hash)) {
    fail(fmt::format("{} gives no commit, size or hash for {}; check HF_ENDPOINT", endpoint(),
                     file));
  }
  return remote;
}

void ModelFiles::download(const Remote& remote, const std::string& file, const fs::path& to) {
  fs::create_directories(to.parent_path());
  ReplacementFile blob(to);
  const std::string title = "downloading " + file;
  std::int64_t received = 0;
  const auto on_data = [&](std::string_view bytes) {
    received += std::ssize(bytes);
    if (received > remote.size) fail(file + " is longer than the hub said; try again");
    blob.write(std::as_bytes(std::span(bytes)));
    if (on_progress_ && remote.size > 1 << 20) on_progress_(title, 1.0 * received / remote.size);
  };
  const HttpResponse answer = fetch({.url = remote.url,
                                     .on_data = on_data,
                                     .hashed_first = fmt::format("blob {}{}", remote.size, '\0')},
                                    "HF_HUB_DOWNLOAD_TIMEOUT");
  if (!answer.failure.empty()) {
    fail(fmt::format("the download of {} failed ({}); try again", file, printable(answer.failure)));
  }
  if (remote.hash != answer.sha256 && remote.hash != answer.git_hash) {
    fail(file + " arrived damaged: its hash is not the one that the hub gave; try again");
  }
  blob.commit();
}

void ModelFiles::fail(std::string_view problem) const {
  throw Error(fmt::format("cannot get the encoder {}: {}", excerpt(name_), problem));
}

}  // namespace gatework
