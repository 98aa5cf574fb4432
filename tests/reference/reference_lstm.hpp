// A naive double-precision LSTM to test against. It includes nothing of the engine on purpose:
// a mistake in shared code would pass every comparison between schedules and devices.
#pragma once

#include <vector>

namespace reference {

using Values = std::vector<double>;

// With D directions, I inputs and H hidden units. Matrices are row-major.
struct Lstm {
  int inputs = 0;
  int hidden = 0;
  int directions = 1;
  bool all_steps = false;
  Values w;  // [I x D*4H]
  Values u;  // [D*H x 4H]
  Values b;  // [D*4H]
};

struct Gradients {
  Values w, u, b, x;
};

// `x` is [positions x I]. The result is [positions or sequences x D*H].
Values forward(const Lstm& lstm, const std::vector<int>& lengths, const Values& x);

// The gradients of sum(forward(...) * dy).
Gradients backward(const Lstm& lstm, const std::vector<int>& lengths, const Values& x,
                   const Values& dy);

}  // namespace reference
