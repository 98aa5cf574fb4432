// A naive double-precision LSTM, GRU and RNN to test against. It includes nothing of the engine on
// purpose: a mistake in shared code would pass every comparison between schedules and devices.
#pragma once

#include <string_view>
#include <vector>

namespace reference {

using Values = std::vector<double>;

// With D directions, I inputs, H hidden units and G gates. Matrices are row-major.
struct Layer {
  int inputs = 0;
  int hidden = 0;
  int directions = 1;
  bool all_steps = false;
  Values w;  // [I x D*G*H]
  Values u;  // [D*H x G*H]
  Values b;  // [D*G*H]
  std::string_view cell = "lstm";
  Values b_reset;  // [D*H] a GRU's bias inside its reset gate
  Values state;    // [sequences x state_width] to start from; none for zeros

  [[nodiscard]] int gates() const { return cell == "lstm" ? 4 : (cell == "gru" ? 3 : 1); }
  // D*H of h, and for an LSTM as many of c.
  [[nodiscard]] int state_width() const { return (cell == "lstm" ? 2 : 1) * directions * hidden; }
};

struct Gradients {
  Values w, u, b, x, b_reset, state;
};

// `x` is [positions x I]. The result is [positions or sequences x D*H].
Values forward(const Layer& layer, const std::vector<int>& lengths, const Values& x);
Values final_state(const Layer& layer, const std::vector<int>& lengths, const Values& x);

// The gradients of sum(forward(...) * dy) + sum(final_state(...) * d_state).
Gradients backward(const Layer& layer, const std::vector<int>& lengths, const Values& x,
                   const Values& dy, const Values& d_state = {});

}  // namespace reference
