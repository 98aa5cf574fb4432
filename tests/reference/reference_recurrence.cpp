#include "reference/reference_recurrence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reference {
namespace {

double logistic(double a) { return 1 / (1 + std::exp(-a)); }

struct State {
  Values h, c;
};

struct Step {
  int position;
  State before;
  Values ax, ah;  // x W + b, and h U with any bias of its own
  State after;
};

void lstm_forward(int n, Step& s) {
  const auto a = [&](int at) { return s.ax[at] + s.ah[at]; };
  for (int j = 0; j < n; ++j) {
    s.after.c[j] = logistic(a(n + j)) * s.before.c[j] + logistic(a(j)) * std::tanh(a(2 * n + j));
    s.after.h[j] = logistic(a(3 * n + j)) * std::tanh(s.after.c[j]);
  }
}

void gru_forward(int n, Step& s) {
  for (int j = 0; j < n; ++j) {
    const double r = logistic(s.ax[j] + s.ah[j]);
    const double z = logistic(s.ax[n + j] + s.ah[n + j]);
    s.after.h[j] = (1 - z) * std::tanh(s.ax[2 * n + j] + r * s.ah[2 * n + j]) + z * s.before.h[j];
  }
}

// Each of these takes the gradient at the state after a step. It leaves the part of that at the
// state before which does not go through U, and fills those at `ax` and `ah`.
void lstm_backward(int n, const Step& s, State& d, Values& d_ax, Values& d_ah) {
  const auto a = [&](int at) { return s.ax[at] + s.ah[at]; };
  for (int j = 0; j < n; ++j) {
    const double i = logistic(a(j));
    const double f = logistic(a(n + j));
    const double g = std::tanh(a(2 * n + j));
    const double o = logistic(a(3 * n + j));
    d.c[j] += d.h[j] * o / std::pow(std::cosh(s.after.c[j]), 2);
    d_ax[j] = d.c[j] * g * (i - i * i);
    d_ax[n + j] = d.c[j] * s.before.c[j] * (f - f * f);
    d_ax[2 * n + j] = d.c[j] * i * (1 - g) * (1 + g);
    d_ax[3 * n + j] = d.h[j] * s.after.h[j] * (1 - o);
    d.c[j] *= f;
    d.h[j] = 0;
  }
  d_ah = d_ax;
}

void gru_backward(int n, const Step& s, State& d, Values& d_ax, Values& d_ah) {
  for (int j = 0; j < n; ++j) {
    const double r = logistic(s.ax[j] + s.ah[j]);
    const double z = logistic(s.ax[n + j] + s.ah[n + j]);
    const double a_n = s.ax[2 * n + j] + r * s.ah[2 * n + j];
    d_ax[2 * n + j] = d.h[j] * (1 - z) / std::pow(std::cosh(a_n), 2);
    d_ah[2 * n + j] = d_ax[2 * n + j] * r;
    d_ax[j] = d_ah[j] = d_ax[2 * n + j] * s.ah[2 * n + j] * (r - r * r);
    d_ax[n + j] = d_ah[n + j] = d.h[j] * (s.before.h[j] - std::tanh(a_n)) * (z - z * z);
    d.h[j] *= z;
  }
}

void rnn_backward(int n, const Step& s, State& d, Values& d_ax, Values& d_ah) {
  for (int j = 0; j < n; ++j) {
    d_ax[j] = d_ah[j] = d.h[j] / std::pow(std::cosh(s.ax[j] + s.ah[j]), 2);
    d.h[j] = 0;
  }
}

// Given the gradient at a row of weights' outputs, adds to that row's and returns its input's.
double through_row(const Values& da, double input, const double* row, double* d_row) {
  double d_input = 0;
  for (std::size_t j = 0; j < da.size(); ++j) {
    d_row[j] += input * da[j];
    d_input += row[j] * da[j];
  }
  return d_input;
}

// One direction of one sequence.
struct Run {
  const Layer& layer;
  int sequence;
  int direction;
  State last;
  std::vector<Step> steps;
  int n = layer.hidden;
  int columns = layer.gates() * n;

  [[nodiscard]] int w_row(int input) const {
    return (input * layer.directions + direction) * columns;
  }
  [[nodiscard]] int u_row(int unit) const { return (direction * n + unit) * columns; }
  [[nodiscard]] int b_row() const { return direction * columns; }
  // In a matrix that has D*H columns, and in one of states.
  [[nodiscard]] int place(int row) const { return (row * layer.directions + direction) * n; }
  [[nodiscard]] int state_place(int part) const {
    return sequence * layer.state_width() + place(part);
  }

  [[nodiscard]] State read(const Values& states) const {
    State own = {Values(n), Values(n)};
    if (states.empty()) return own;
    std::copy_n(&states[state_place(0)], n, own.h.begin());
    if (layer.cell == "lstm") std::copy_n(&states[state_place(1)], n, own.c.begin());
    return own;
  }

  void write(const State& own, Values& states) const {
    std::ranges::copy(own.h, &states[state_place(0)]);
    if (layer.cell == "lstm") std::ranges::copy(own.c, &states[state_place(1)]);
  }

  void advance(const Values& x, int position) {
    const double* b = &layer.b[b_row()];
    Step step = {position, last, Values(b, b + columns), Values(columns), last};
    if (layer.cell == "gru") std::copy_n(&layer.b_reset[place(0)], n, &step.ah[2 * n]);
    const auto add_row = [this](double input, const double* row, double* sums) {
      for (int j = 0; j < columns; ++j) sums[j] += input * row[j];
    };
    for (int k = 0; k < layer.inputs; ++k) {
      add_row(x[position * layer.inputs + k], &layer.w[w_row(k)], step.ax.data());
    }
    for (int k = 0; k < n; ++k) add_row(last.h[k], &layer.u[u_row(k)], step.ah.data());
    if (layer.cell == "lstm") lstm_forward(n, step);
    if (layer.cell == "gru") gru_forward(n, step);
    if (layer.cell == "rnn") {
      for (int j = 0; j < n; ++j) step.after.h[j] = std::tanh(step.ax[j] + step.ah[j]);
    }
    last = step.after;
    steps.push_back(std::move(step));
  }

  void unwind(const Values& x, const Values& dy, const Values& d_state, Gradients& d) const {
    State back = read(d_state);
    const auto add_output = [&](int row) {
      for (int j = 0; j < n; ++j) back.h[j] += dy[place(row) + j];
    };
    if (!layer.all_steps) add_output(sequence);
    Values d_ax(columns);
    Values d_ah(columns);
    for (std::size_t t = steps.size(); t-- > 0;) {
      const Step& s = steps[t];
      if (layer.all_steps) add_output(s.position);
      if (layer.cell == "lstm") lstm_backward(n, s, back, d_ax, d_ah);
      if (layer.cell == "gru") gru_backward(n, s, back, d_ax, d_ah);
      if (layer.cell == "rnn") rnn_backward(n, s, back, d_ax, d_ah);
      for (int j = 0; j < n && layer.cell == "gru"; ++j) d.b_reset[place(0) + j] += d_ah[2 * n + j];
      through_row(d_ax, 1, &layer.b[b_row()], &d.b[b_row()]);
      for (int k = 0; k < layer.inputs; ++k) {
        const int at = s.position * layer.inputs + k;
        d.x[at] += through_row(d_ax, x[at], &layer.w[w_row(k)], &d.w[w_row(k)]);
      }
      for (int k = 0; k < n; ++k) {
        back.h[k] += through_row(d_ah, s.before.h[k], &layer.u[u_row(k)], &d.u[u_row(k)]);
      }
    }
    write(back, d.state);
  }
};

template <class Use>
void for_each_run(const Layer& layer, const std::vector<int>& lengths, const Values& x, Use use) {
  int start = 0;
  int sequence = 0;
  for (const int length : lengths) {
    for (int direction = 0; direction < layer.directions; ++direction) {
      Run run = {layer, sequence, direction};
      run.last = run.read(layer.state);
      for (int t = 0; t < length; ++t)
        run.advance(x, start + (direction == 0 ? t : length - 1 - t));
      use(run);
    }
    start += length;
    ++sequence;
  }
}

}  // namespace

Values forward(const Layer& layer, const std::vector<int>& lengths, const Values& x) {
  const std::size_t rows =
      layer.all_steps ? std::reduce(lengths.begin(), lengths.end()) : lengths.size();
  Values y(rows * layer.directions * layer.hidden);
  for_each_run(layer, lengths, x, [&](const Run& run) {
    if (!layer.all_steps) {
      std::ranges::copy(run.last.h, &y[run.place(run.sequence)]);
      return;
    }
    for (const Step& step : run.steps)
      std::ranges::copy(step.after.h, &y[run.place(step.position)]);
  });
  return y;
}

Values final_state(const Layer& layer, const std::vector<int>& lengths, const Values& x) {
  Values states(lengths.size() * layer.state_width());
  for_each_run(layer, lengths, x, [&](const Run& run) { run.write(run.last, states); });
  return states;
}

Gradients backward(const Layer& layer, const std::vector<int>& lengths, const Values& x,
                   const Values& dy, const Values& d_state) {
  Gradients d = {Values(layer.w.size()),       Values(layer.u.size()),
                 Values(layer.b.size()),       Values(x.size()),
                 Values(layer.b_reset.size()), Values(lengths.size() * layer.state_width())};
  for_each_run(layer, lengths, x, [&](const Run& run) { run.unwind(x, dy, d_state, d); });
  return d;
}

}  // namespace reference
