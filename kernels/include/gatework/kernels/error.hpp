// The one exception type of all gatework libraries.
#pragma once

#include <stdexcept>

namespace gatework {

// Its message says what is wrong, where, and what to do about it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gatework
