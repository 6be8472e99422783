#include "learners/shared/points/reference.hpp"

#include <algorithm>
#include <limits>

namespace cogens::reference {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Point mixture_point(const Array<u32, 4>& words) {
  Point x{MixtureSource::half_side * symmetric_uniform(words[0]),
          MixtureSource::half_side * symmetric_uniform(words[1])};
  const Array<double, 2> z = normal_pair(words[0], words[1]);
  double below = MixtureSource::uniform_weight;
  for (const MixtureSource::Gaussian& part : MixtureSource::gaussians) {
    if (words[2] * 0x1p-32 < below) break;
    const double deviation = std::sqrt(part.xx) * z[0];
    x = {part.mean[0] + deviation,
         part.mean[1] + part.xy / part.xx * deviation + std::sqrt(part.yy - part.xy * part.xy / part.xx) * z[1]};
    below += part.weight;
  }
  return x;
}

}  // namespace

Box::Box() {
  low_.fill(infinity);
  high_.fill(-infinity);
}

void Box::take_in(const Point& x) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    low_[i] = std::min(low_[i], x[i]);
    high_[i] = std::max(high_[i], x[i]);
  }
}

double Box::log_density(std::span<const double> min_sides) const {
  double log_g = 0;
  for (std::size_t i = 0; i < min_sides.size(); ++i) log_g -= std::log(std::max(high_[i] - low_[i], min_sides[i]));
  return log_g;
}

bool Box::contains(const Point& x) const {
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] < low_[i] || x[i] > high_[i]) return false;
  }
  return true;
}

Point DataWorld::draw(const Random& random, Purpose purpose, u32 index) const {
  if (problem_->source == SourceKind::mixture) return mixture_point(random(purpose, {index}));
  Point z{};
  for (std::size_t i = 0; i < problem_->dimensions(); i += 2) {
    const Array<u32, 4> block = random(purpose, {index, problem_->first_part() + static_cast<u32>(i / 4)});
    const u32 first = block[static_cast<int>(i % 4)];
    const u32 second = block[static_cast<int>(i % 4 + 1)];
    const Array<double, 2> pair =
        problem_->source == SourceKind::uniform
            ? Array<double, 2>{std::sqrt(3.0) * symmetric_uniform(first), std::sqrt(3.0) * symmetric_uniform(second)}
            : normal_pair(first, second);
    z[i] = pair[0];
    z[i + 1] = pair[1];
  }
  const double rho = problem_->correlation;
  Point x{};
  for (std::size_t i = 0; i < problem_->dimensions(); ++i) {
    if (i > 0) z[i] = rho * z[i - 1] + std::sqrt(1 - rho * rho) * z[i];
    x[i] = problem_->source_sd(i) * z[i];
  }
  return x;
}

Point DataWorld::shared_point(u32 row) const {
  const std::shared_ptr<const DataSet>& user_data = problem_->user_data;
  if (!user_data) return draw(common_, Purpose::shared_point, row);
  Point x{};
  for (std::size_t i = 0; i < problem_->dimensions(); ++i) x[i] = user_data->points.at(row, i);
  return x;
}

const Box& DataWorld::shared_box() const {
  std::call_once(once_, [&] {
    for (u32 row = 0; row < problem_->points; ++row) shared_box_.take_in(shared_point(row));
  });
  return shared_box_;
}

Point Feed::row(u32 number) const {
  return world_->data().mode == DataMode::own ? world_->draw(random_, Purpose::point, number)
                                              : world_->shared_point(number);
}

Point Feed::next(u32 n) {
  const DataProblem& data = world_->data();
  if (data.mode == DataMode::stream) return world_->draw(random_, Purpose::point, n);
  if (data.order == DataOrder::replace) return row(static_cast<u32>(random_.uniform(Purpose::row, n) * data.points));
  return row(shuffle_.next(world_->shuffle_grid(), random_, n));
}

Point Feed::probe(u32 number) const {
  if (world_->data().mode == DataMode::stream) return world_->draw(random_, Purpose::probe, number);
  return row(static_cast<u32>(random_(Purpose::probe, {number})[0] * 0x1p-32 * world_->data().points));
}

Box Feed::first_box() const {
  const DataProblem& data = world_->data();
  if (data.running_box) return {};
  if (data.mode != DataMode::own) return world_->shared_box();
  Box box;
  for (u32 number = 0; number < data.points; ++number) box.take_in(row(number));
  return box;
}

}  // namespace cogens::reference
