#include "reference/reference_lstm.hpp"

#include <cmath>
#include <numeric>

namespace reference {
namespace {

double logistic(double a) { return 1 / (1 + std::exp(-a)); }

struct Step {
  int position;
  int output;  // where its h goes in the result, or -1
  Values h_before, c_before, i, f, g, o, c, h;
};

// One direction of one sequence.
struct Run {
  const Lstm& lstm;
  int direction;
  std::vector<Step> steps;

  [[nodiscard]] int w_row(int input) const {
    return (input * lstm.directions + direction) * 4 * lstm.hidden;
  }
  [[nodiscard]] int u_row(int unit) const {
    return (direction * lstm.hidden + unit) * 4 * lstm.hidden;
  }
  [[nodiscard]] int b_row() const { return direction * 4 * lstm.hidden; }

  void advance(const Values& x, int position, int output) {
    const int n = lstm.hidden;
    Step step = {position, output, steps.empty() ? Values(n) : steps.back().h,
                 steps.empty() ? Values(n) : steps.back().c};
    Values a(&lstm.b[b_row()], &lstm.b[b_row()] + 4 * n);
    for (int k = 0; k < lstm.inputs; ++k) {
      for (int j = 0; j < 4 * n; ++j) a[j] += x[position * lstm.inputs + k] * lstm.w[w_row(k) + j];
    }
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < 4 * n; ++j) a[j] += step.h_before[k] * lstm.u[u_row(k) + j];
    }
    for (int j = 0; j < n; ++j) {
      step.i.push_back(logistic(a[j]));
      step.f.push_back(logistic(a[n + j]));
      step.g.push_back(std::tanh(a[2 * n + j]));
      step.o.push_back(logistic(a[3 * n + j]));
      step.c.push_back(step.f[j] * step.c_before[j] + step.i[j] * step.g[j]);
      step.h.push_back(step.o[j] * std::tanh(step.c[j]));
    }
    steps.push_back(step);
  }

  // Given the gradient at a row of weights' outputs, adds to that row's and returns its input's.
  static double through_row(const Values& da, double input, const double* row, double* d_row) {
    double d_input = 0;
    for (std::size_t j = 0; j < da.size(); ++j) {
      d_row[j] += input * da[j];
      d_input += row[j] * da[j];
    }
    return d_input;
  }

  void unwind(const Values& x, const Values& dy, Gradients& d) const {
    const int n = lstm.hidden;
    Values dh(n);
    Values dc(n);
    Values da(4 * n);
    for (std::size_t t = steps.size(); t-- > 0;) {
      const Step* s = &steps[t];
      for (int j = 0; j < n; ++j) {
        if (s->output >= 0) dh[j] += dy[s->output + j];
        dc[j] += dh[j] * s->o[j] / std::pow(std::cosh(s->c[j]), 2);
        da[j] = dc[j] * s->g[j] * (s->i[j] - s->i[j] * s->i[j]);
        da[n + j] = dc[j] * s->c_before[j] * (s->f[j] - s->f[j] * s->f[j]);
        da[2 * n + j] = dc[j] * s->i[j] * (1 - s->g[j]) * (1 + s->g[j]);
        da[3 * n + j] = dh[j] * s->h[j] * (1 - s->o[j]);
        dc[j] *= s->f[j];
      }
      through_row(da, 1, &lstm.b[b_row()], &d.b[b_row()]);
      for (int k = 0; k < lstm.inputs; ++k) {
        const int at = s->position * lstm.inputs + k;
        d.x[at] += through_row(da, x[at], &lstm.w[w_row(k)], &d.w[w_row(k)]);
      }
      for (int k = 0; k < n; ++k) {
        dh[k] = through_row(da, s->h_before[k], &lstm.u[u_row(k)], &d.u[u_row(k)]);
      }
    }
  }
};

template <class Use>
void for_each_run(const Lstm& lstm, const std::vector<int>& lengths, const Values& x, Use use) {
  int start = 0;
  int sequence = 0;
  for (const int length : lengths) {
    for (int direction = 0; direction < lstm.directions; ++direction) {
      Run run = {lstm, direction};
      for (int t = 0; t < length; ++t) {
        const int position = start + (direction == 0 ? t : length - 1 - t);
        const int row = lstm.all_steps ? position : sequence;
        const bool shown = lstm.all_steps || t == length - 1;
        run.advance(x, position, shown ? (row * lstm.directions + direction) * lstm.hidden : -1);
      }
      use(run);
    }
    start += length;
    ++sequence;
  }
}

}  // namespace

Values forward(const Lstm& lstm, const std::vector<int>& lengths, const Values& x) {
  const std::size_t rows =
      lstm.all_steps ? std::reduce(lengths.begin(), lengths.end()) : lengths.size();
  Values y(rows * lstm.directions * lstm.hidden);
  for_each_run(lstm, lengths, x, [&](const Run& run) {
    for (const Step& step : run.steps) {
      if (step.output >= 0) std::copy(step.h.begin(), step.h.end(), &y[step.output]);
    }
  });
  return y;
}

Gradients backward(const Lstm& lstm, const std::vector<int>& lengths, const Values& x,
                   const Values& dy) {
  Gradients d = {Values(lstm.w.size()), Values(lstm.u.size()), Values(lstm.b.size()),
                 Values(x.size())};
  for_each_run(lstm, lengths, x, [&](const Run& run) { run.unwind(x, dy, d); });
  return d;
}

}  // namespace reference
