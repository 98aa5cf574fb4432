#include "server/requests.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gatework/io/printable.hpp"

namespace gatework::server {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_texts = 1024;

// Refuses at the first thing out of place, so no body costs more than its texts.
class BodyReader final : public Json::json_sax_t {
 public:
  explicit BodyReader(const Classifier& classifier) : classifier_(classifier) {}

  bool start_object(std::size_t /*size*/) override {
    if (place_ == Place::outside) return go(Place::top);
    if (place_ != Place::text && place_ != Place::list) refuse();
    add_example();
    after_object_ = place_ == Place::list ? Place::list : Place::top;
    return go(Place::columns);
  }
  bool end_object() override {
    return go(place_ == Place::columns ? after_object_ : Place::outside);
  }

  bool key(std::string& name) override {
    if (place_ == Place::columns) {
      column_ = classifier_.column_named(name);
      return go(Place::column);
    }
    if (name == "explain") return go(Place::explain);
    if ((name != "texts" && name != "text") || std::exchange(has_texts_, true)) refuse();
    return go(name == "text" ? Place::text : Place::texts);
  }

  bool start_array(std::size_t /*size*/) override {
    if (place_ != Place::texts) refuse();
    return go(Place::list);
  }
  bool end_array() override { return go(Place::top); }

  bool string(std::string& text) override {
    if (place_ == Place::column) {
      work_.examples.back()[column_] = std::move(text);
      return go(Place::columns);
    }
    if (place_ != Place::list && place_ != Place::text) refuse();
    add_example()[classifier_.schema().body_column()] = std::move(text);
    return go(place_ == Place::list ? Place::list : Place::top);
  }

  bool boolean(bool value) override {
    if (place_ != Place::explain) refuse();
    work_.kind = value ? Work::Kind::explanations : Work::Kind::predictions;
    return go(Place::top);
  }

  bool null() override {
    if (place_ != Place::column) refuse();
    return go(Place::columns);
  }
  bool number_integer(std::int64_t /*value*/) override { refuse(); }
  bool number_unsigned(std::uint64_t /*value*/) override { refuse(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { refuse(); }
  bool binary(Json::binary_t& /*value*/) override { refuse(); }
  bool parse_error(std::size_t byte, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    throw Refusal(400, fmt::format("the body is not JSON in UTF-8, from about byte {} on", byte));
  }

  Work finish() {
    if (!has_texts_) refuse();
    return std::move(work_);
  }

 private:
  enum class Place : std::uint8_t { outside, top, explain, text, texts, list, columns, column };

  bool go(Place next) {
    place_ = next;
    return true;
  }

  std::vector<std::string>& add_example() {
    if (work_.examples.size() == max_texts)
      throw Refusal(413, "there are more texts than the limit of 1,024");
    return work_.examples.emplace_back(classifier_.schema().text.size());
  }

  [[noreturn]] void refuse() const {
    throw Refusal(
        400, fmt::format(R"(send {{"texts": [...]}}, and perhaps "explain": true. Each text is a )"
                         "string, or an object with a string for any of {}",
                         excerpts(classifier_.schema().text)));
  }

  const Classifier& classifier_;
  Work work_;
  Place place_ = Place::outside;
  Place after_object_ = Place::top;
  std::size_t column_ = 0;
  bool has_texts_ = false;
};

}  // namespace

std::size_t Work::cost(std::size_t example) const {
  std::size_t bytes = 0;
  for (const std::string& text : examples[example]) bytes += text.size() + 16;
  return kind == Kind::predictions && !uses_encoder ? bytes : 100 * bytes;
}

Work read_json(const Request& request, const Classifier& classifier) {
  BodyReader reader(classifier);
  Json::sax_parse(request.body, &reader);
  Work work = reader.finish();
  work.uses_encoder = !classifier.can_explain();
  if (work.kind == Work::Kind::explanations && work.uses_encoder) {
    throw Refusal(422, "this model cannot be explained: its words go through a frozen encoder");
  }
  return work;
}

std::string field_name(std::size_t column) { return fmt::format("text{}", column + 1); }

Work read_form(const Request& request, const Classifier& classifier, Work::Kind kind) {
  if (!request.content_type.starts_with("application/x-www-form-urlencoded")) {
    throw Refusal(415, "this address takes the page's form; JSON goes to /api/predict");
  }
  Work work = {kind, {{}}};
  const std::string body = fmt::format("&{}", request.body);
  for (std::size_t column = 0; column < classifier.schema().text.size(); ++column) {
    const std::string key = fmt::format("&{}=", field_name(column));
    const std::size_t at = body.find(key);
    const std::string_view rest =
        std::string_view(body).substr(at == std::string::npos ? body.size() : at + key.size());
    work.examples[0].push_back(decode_form_text(rest.substr(0, rest.find('&'))));
  }
  const CleanTexts is_valid(work.texts(0));
  return work;
}

}  // namespace gatework::server
