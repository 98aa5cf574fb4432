// The optional parts of gatework: shared libraries that are loaded only when they are wanted, so
// that a program starts quickly, and runs where what they need is not installed.
#pragma once

#include <string>

namespace gatework {

// Beside the program or library that gatework is linked into, or else where it was installed.
// Empty if there is none of this name.
std::string find_module(const char* name);

// The address of one of its functions. The module stays loaded. Throws if it cannot be.
void* load_module(const std::string& path, const char* function, bool export_symbols = false);

}  // namespace gatework
