#include "reference/oldl.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace cogens::reference {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

std::vector<double> OldlWorld::mean_rewards(const std::function<Point(u32)>& point) const {
  std::vector<double> m(problem_->selection.priors.size());
  for (u32 row = 0; row < problem_->points; ++row) {
    const Point x = point(row);
    for (std::size_t k = 1; k < m.size(); ++k) m[k] += capped_reward(log_density(k, {}, x)) / problem_->points;
  }
  return m;
}

OldlWorld::OldlWorld(std::shared_ptr<const OldlProblem> problem, u64 seed)
    : DataWorld(*problem, seed), problem_(std::move(problem)) {}

const std::vector<double>& OldlWorld::shared_rewards() const {
  std::call_once(once_, [&] { shared_rewards_ = mean_rewards([&](u32 row) { return shared_point(row); }); });
  return shared_rewards_;
}

double OldlWorld::reward(double log_g) const {
  return std::pow(std::max(0.0, problem_->cutoff + log_g + problem_->grid.reward_offset), 3);
}

double OldlWorld::capped_reward(double log_g) const {
  return std::min(reward(log_g), problem_->selection.max_step / problem_->selection.rate);
}

double OldlWorld::log_density(std::size_t k, const Box& box, const Point& x) const {
  if (k == 0) return box.contains(x) ? box.log_density(problem_->sds) : -infinity;
  const Gaussian& gaussian = problem_->gaussian(k);
  double log_g = gaussian.log_peak;
  for (const std::vector<double>& row : gaussian.whitening) {
    const double z = std::inner_product(row.begin(), row.end(), x.begin(), 0.0);
    log_g -= z * z / 2;
  }
  return log_g;
}

OldlAgent::OldlAgent(std::shared_ptr<const OldlWorld> world, Random random, const ProofParams& proof)
    : world_(std::move(world)),
      problem_(world_->problem()),
      random_(random),
      feed_(*world_, random),
      progress_(problem_.selection),
      drift_(problem_.selection, proof),
      box_(feed_.first_box()),
      p_(problem_.models.size(), 1 / static_cast<double>(problem_.models.size())) {
  u32 first = 0;
  for (const u32 end : problem_.selection.group_ends) {
    within_.emplace_back(end - first, 1.0 / (end - first));
    first = end;
  }
  if (drift_.wanted()) {
    means_ = problem_.mode == DataMode::stream   ? problem_.stream_rewards
             : problem_.mode == DataMode::shared ? world_->shared_rewards()
                                                 : world_->mean_rewards([&](u32 row) { return feed_.row(row); });
  }
}

double OldlAgent::learn(const Point& x, double u1, double u2, ReferenceTrace* trace) {
  if (problem_.running_box) box_.take_in(x);
  const std::size_t h = pick(p_, u1);
  const std::size_t s = pick(within_[h], u2);
  const std::size_t k = problem_.selection.group_ends[h] - within_[h].size() + s;
  const double theta = world_->reward(world_->log_density(k, box_, x));
  const double a = progress_.step_size(theta);
  const Control control = problem_.selection.control;
  const double old_p = p_[h];
  reinforce_model(p_, h, a, control);                                                        // eq. 13-14
  reinforce(within_[h], s, std::min(1.0, a / (control == Control::stale ? old_p : p_[h])));  // eq. 15-16
  test_threshold();
  if (trace != nullptr) {
    trace->row = {static_cast<double>(k), theta, a};
    trace->row.insert(trace->row.end(), x.begin(), x.begin() + static_cast<long>(problem_.dimensions()));
  }
  return std::min(theta, problem_.max_reward());
}

void OldlAgent::step(u32 n, ReferenceTrace* trace) {
  if (!drift_.wanted()) {
    take_step(n, trace);
    return;
  }
  const std::vector<double> q = joint();
  const std::vector<double> m = mean_rewards();
  drift_.note_step(n, q, m, take_step(n, trace));
}

/// The uniform model's is its reward inside the box, unless a stream's points can fall outside a fixed one.
std::vector<double> OldlAgent::mean_rewards() const {
  std::vector<double> m = means_;
  if (problem_.running_box || problem_.mode != DataMode::stream)
    m[0] = world_->capped_reward(box_.log_density(problem_.sds));
  return m;
}

/// Both picks come from one word, as the fast backends' single draw does: u2 is where u falls within the model.
double OldlAgent::take_step(u32 n, ReferenceTrace* trace) {
  const double u = random_.uniform(Purpose::choice, n);
  const std::size_t h = pick(p_, u);
  const double below = std::accumulate(p_.begin(), p_.begin() + static_cast<long>(h), 0.0);
  return learn(feed_.next(n), u, (u - below) / p_[h], trace);
}

std::vector<double> OldlAgent::observe(u32 step) const {
  std::vector<double> m(problem_.selection.priors.size());
  Point x{};
  if (problem_.mode == DataMode::shared) {
    m = world_->shared_rewards();
  } else {
    x = feed_.probe(step);
    for (std::size_t k = 0; k < m.size(); ++k) m[k] = world_->capped_reward(world_->log_density(k, box_, x));
  }
  if (problem_.running_box || problem_.mode == DataMode::shared)
    m[0] = world_->capped_reward(box_.log_density(problem_.sds));
  std::vector<double> values = progress_.observe(p_, joint(), m);
  if (drift_.wanted()) drift_.observe(joint(), mean_rewards(), OldlAgent(*this).take_step(step, nullptr), values);
  return values;
}

std::vector<double> OldlAgent::joint() const {
  std::vector<double> q;
  q.reserve(problem_.selection.priors.size());
  for (std::size_t h = 0; h < p_.size(); ++h) {
    for (const double within : within_[h]) q.push_back(p_[h] * within);
  }
  return q;
}

/// A threshold is at least 1/2, so only the leading model, or one of its candidates, can pass.
void OldlAgent::test_threshold() {
  const auto h = static_cast<std::size_t>(std::ranges::max_element(p_) - p_.begin());
  progress_.test(h, problem_.selection.by_candidate ? p_[h] * std::ranges::max(within_[h]) : p_[h]);
}

}  // namespace cogens::reference
