// The nearest training rows vote, by Euclidean distance.
//
// The rows are sorted by their first feature, which after PCA has the widest spread. A search goes
// outward from the query's place, until that feature alone is further than the worst neighbour.
#include <algorithm>
#include <numeric>

#include "learners/families.hpp"
#include "learners/moments.hpp"

namespace gatework {
namespace {

class Neighbours final : public Learner {
 public:
  Neighbours(int count, const Task& task, std::vector<float> rows, std::vector<float> labels)
      : count_(std::min<Index>(count, labels.size())),
        task_(task),
        rows_(std::move(rows)),
        labels_(std::move(labels)) {}

  [[nodiscard]] Votes score(const Examples& examples, int threads) const override {
    std::vector<double> scores(examples.size() * task_.classes);
    for_each_block(examples.size(), 64, threads, [&](Range queries) {
      for (Index query = queries.begin; query < queries.end; ++query) {
        for (const Found& one : nearest(rows_of(examples, task_).row(query))) {
          ++scores[query * task_.classes + static_cast<Index>(labels_[one.second])];
        }
      }
    });
    std::ranges::transform(scores, scores.begin(), log_of_votes);
    return votes_from(scores, task_.classes);
  }

  [[nodiscard]] Index size() const override { return std::ssize(rows_) + std::ssize(labels_); }

  void write(SafetensorsWriter& writer) const override {
    writer.add_array("neighbours.rows", {std::ssize(labels_), task_.width()}, rows_);
    writer.add_floats("neighbours.labels", labels_);
  }

 private:
  using Found = std::pair<float, Index>;  // a squared distance and a row

  [[nodiscard]] std::vector<Found> nearest(const float* query) const {
    const Index width = task_.width();
    const Index size = std::ssize(labels_);
    Range place = {0, size};
    while (place.size() > 0) {
      const Index middle = std::midpoint(place.begin, place.end);
      place = rows_[middle * width] < *query ? Range{middle + 1, place.end}
                                             : Range{place.begin, middle};
    }
    std::vector<Found> heap;
    const auto is_worth = [&](float distance) {
      return std::ssize(heap) < count_ || distance < heap.front().first;
    };
    const auto visit = [&](Index row) {
      if (row < 0 || row >= size) return false;
      const auto difference =
          Eigen::VectorXf::Map(&rows_[row * width], width) - Eigen::VectorXf::Map(query, width);
      if (!is_worth(difference[0] * difference[0])) return false;
      const float distance = difference.squaredNorm();
      if (!is_worth(distance)) return true;
      heap.emplace_back(distance, row);
      std::ranges::push_heap(heap);
      if (std::ssize(heap) <= count_) return true;
      std::ranges::pop_heap(heap);
      heap.pop_back();
      return true;
    };
    bool goes_up = true;
    bool goes_down = true;
    for (Index step = 0; goes_up || goes_down; ++step) {
      goes_up = goes_up && visit(place.begin + step);
      goes_down = goes_down && visit(place.begin - 1 - step);
    }
    return heap;
  }

  Index count_;
  Task task_;
  std::vector<float> rows_;
  std::vector<float> labels_;
};

}  // namespace

std::unique_ptr<Learner> fit_neighbours(const Fit& job) {
  const ConstMatrix x = rows_of(job.examples, job.task);
  std::vector<std::int32_t> order = numbers_below(x.rows);
  std::ranges::sort(order, {}, [&](Index row) { return std::pair(*x.row(row), row); });
  std::vector<float> rows;
  std::vector<float> labels;
  for (const Index row : order) {
    rows.insert(rows.end(), x.row(row), x.row(row + 1));
    labels.push_back(job.examples.labels[row]);
  }
  return std::make_unique<Neighbours>(job.settings.neighbours, job.task, std::move(rows),
                                      std::move(labels));
}

std::unique_ptr<Learner> read_neighbours(int count, const Task& task, const SafetensorsFile& file) {
  const std::span<const float> labels = file.floats("neighbours.labels");
  const auto is_class = [&](float label) { return label >= 0 && label < task.classes; };
  if (!std::ranges::all_of(labels, is_class)) file.fail("a neighbour's label is no class");
  return std::make_unique<Neighbours>(
      count, task, file.copy("neighbours.rows", {std::ssize(labels), task.width()}),
      std::vector(labels.begin(), labels.end()));
}

}  // namespace gatework
