// Checks on error messages.
#pragma once

#include <initializer_list>
#include <string>

#include <doctest/doctest.h>

#include "gatework/kernels/error.hpp"

namespace gatework::test {

inline void check_mentions(const std::string& message, std::initializer_list<std::string> words) {
  for (const std::string& word : words) {
    CHECK_MESSAGE(message.find(word) != std::string::npos, "no '", word, "' in: ", message);
  }
}

// `action` must throw an Error whose message holds all of `words`.
template <class Action>
void check_refusal(Action action, std::initializer_list<std::string> words) {
  try {
    action();
    FAIL_CHECK("expected an error that mentions '", *words.begin(), "'");
  } catch (const Error& error) {
    check_mentions(error.what(), words);
  }
}

}  // namespace gatework::test
