#include <algorithm>
#include <cmath>

#include "report/charts.hpp"

namespace gatework::report {
namespace {

constexpr double width = 360;
constexpr double height = 230;

struct Box {
  double x;  // of its centre
  double y;
  double width;
  double height;

  [[nodiscard]] bool overlaps(const Box& other) const {
    return 2 * std::abs(x - other.x) < width + other.width + 8 &&
           2 * std::abs(y - other.y) < height + other.height;
  }
};

// In ems, roughly. The browser is told to fit the text to this, whatever its font.
double width_of(std::string_view text) {
  double ems = 0;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80) {
      ems += byte < 0xC0 ? 0 : (byte < 0xE3 ? 0.6 : 1);  // from U+3000 on, characters are square
    } else if (std::string_view("fijlrt").contains(letter)) {
      ems += 0.35;
    } else {
      ems += letter == 'm' || letter == 'w' ? 0.88 : 0.6;
    }
  }
  return ems;
}

// Moves the box out along a spiral until it is clear of the others.
bool find_room(Box& box, const std::vector<Box>& taken, double start_angle) {
  for (int step = 0; step < 3300; ++step) {
    const double turn = std::sqrt(6.0 * step);  // which makes the steps equally long
    box.x = width / 2 + 1.6 * turn * std::cos(turn + start_angle);
    box.y = height / 2 + turn * std::sin(turn + start_angle);
    const bool inside = std::abs(2 * box.x - width) + box.width <= width &&
                        std::abs(2 * box.y - height) + box.height <= height;
    if (inside && std::ranges::none_of(taken, [&](const Box& any) { return box.overlaps(any); })) {
      return true;
    }
  }
  return false;
}

}  // namespace

Html word_cloud(std::span<const Phrase> phrases) {
  Fields fields;
  std::vector<Box> taken;
  for (const Phrase& phrase : phrases) {
    const double spread = std::max<double>(phrases.front().times - phrases.back().times, 1);
    const double ems = width_of(phrase.text);
    const double size = std::min(
        10 + 30 * std::pow((phrase.times - phrases.back().times) / spread, 0.7), 0.9 * width / ems);
    Box box = {.width = size * ems, .height = 1.05 * size};
    if (size < 9 || !find_room(box, taken, 2.4 * taken.size())) continue;
    fields.item("words", Fields()
                             .text("text", phrase.text)
                             .text("times", std::to_string(phrase.times))
                             .number("x", box.x)
                             .number("y", box.y + 0.28 * size)
                             .number("size", size)
                             .number("width", box.width)
                             .number("tone", taken.size() % 3));
    taken.push_back(box);
  }
  return render("cloud", fields);
}

}  // namespace gatework::report
