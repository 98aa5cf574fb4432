// Any bytes as a model, which then predicts. The checksum is put right, or nothing would get past
// it.
#include <algorithm>
#include <array>

#include <xxhash.h>

#include "fuzz/input_file.hpp"
#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gatework;
  std::vector<std::uint8_t> bytes(data, data + size);
  if (XXH128_canonical_t hash; size > sizeof hash) {
    XXH128_canonicalFromHash(&hash, XXH3_128bits(data, size - sizeof hash));
    std::ranges::copy(hash.digest, bytes.end() - sizeof hash);
  }
  static const auto backend = make_backend({.threads = 1});
  return test::try_reading(bytes, [](const std::string& path) {
    Classifier::load(path, *backend)
        .predict(std::array<std::string_view, 1>{"The council's 語 budget"});
  });
}
