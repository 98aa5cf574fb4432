// Recognises texts that are equal but for case and spacing, whatever rules will tokenize them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace gatework {

// `texts` must be in NFC. `scratch` only saves an allocation for each call.
std::uint64_t hash_text(std::span<const std::string_view> texts, std::string& scratch);

}  // namespace gatework
