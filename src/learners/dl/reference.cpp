#include "learners/dl/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cogens/device/table_maths.hpp"
#include "learners/dl/agent.hpp"

namespace cogens::reference {

using Vector = DlParameters::Vector;
using Matrix = DlParameters::Matrix;

Vector DlParameters::whitened(const Point& x) const { return w.lazyProduct(Vector::Map(x.data(), mean.size()) - mean); }

double DlParameters::log_density(const Point& x) const {
  return w.diagonal().array().log().sum() -
         (whitened(x).squaredNorm() + static_cast<double>(mean.size()) * table::log_two_pi) / 2;
}

DlParameters DlParameters::gradient(const Point& x, bool full, bool learns_mean) const {
  const Vector z = whitened(x);
  DlParameters gradient{Matrix::Zero(z.size(), z.size()), learns_mean ? z : Vector::Zero(z.size())};
  for (Eigen::Index i = 0; i < z.size(); ++i) {
    gradient.w(i, i) = 1 - z[i] * z[i];
    for (Eigen::Index j = 0; j < i && full; ++j) gradient.w(i, j) = -z[i] * z[j];
  }
  return gradient;
}

void DlParameters::step(const DlParameters& delta, const Vector& caps) {
  mean += w.triangularView<Eigen::Lower>().solve(delta.mean);
  Matrix b = delta.w;
  for (Eigen::Index i = 0; i < b.rows(); ++i) b(i, i) = std::min(std::exp(b(i, i)), caps[i] / w(i, i));
  w = b.lazyProduct(w).eval();
}

double normalise_logarithms(std::vector<double>& terms) {
  const double largest = std::ranges::max(terms);
  double sum = 0;
  for (double& term : terms) sum += term = std::exp(term - largest);
  for (double& term : terms) term /= sum;
  return largest + std::log(sum);
}

DlAgent::DlAgent(std::shared_ptr<const DlTasks> tasks, Random random)
    : tasks_(std::move(tasks)),
      problem_(tasks_->front().problem.get()),
      random_(random),
      own_(own_constants()),
      feed_(tasks_->front().world, random),
      box_(feed_.first_box()),
      sds_(Vector::Map(problem_->sds.data(), std::ssize(problem_->sds))),
      p_(problem_->kinds.size(), 1 / static_cast<double>(problem_->kinds.size())),
      p_momenta_(p_.size()),
      momenta_(p_.size(), {Matrix::Zero(sds_.size(), sds_.size()), Vector::Zero(sds_.size())}) {
  const ShuffleGrid& grid = tasks_->front().world.shuffle_grid();
  Shuffle<ScalarLanes> rows(grid, 0);
  u32 drawn = 0;
  const auto keys = [&](Purpose, const Position<u32>& position) { return random(Purpose::starting_row, position); };
  for (std::size_t h = 0; h < p_.size(); ++h) {
    const Point mean = problem_->mixture && is_gaussian(h) ? feed_.row(rows.next(grid, keys, drawn++)) : Point{};
    const Vector spreads = sds_.cwiseProduct(Vector::Map(problem_->spreads.data(), sds_.size()));
    gaussians_.push_back(
        {(problem_->vagueness * spreads).cwiseInverse().asDiagonal(), Vector::Map(mean.data(), sds_.size())});
  }
}

dl::Constants<double> DlAgent::own_constants() const {
  const DlProblem& problem = *problem_;
  const auto own = [&](const Parameter& parameter) { return random_.value_of(parameter); };
  return {problem.rate_scale * own(problem.rate),
          problem.rate_scale * own(problem.prior_rate),
          own(problem.momentum),
          own(problem.prior_momentum),
          own(problem.clip),
          own(problem.threshold),
          own(problem.decay.steps),
          own(problem.decay.power)};
}

std::size_t DlAgent::leader() const {
  return diverged_ ? p_.size() : static_cast<std::size_t>(std::ranges::max_element(p_) - p_.begin());
}

void DlAgent::begin_phase() {
  const DlTask& task = (*tasks_)[++phase_];
  phases_.close(std::exchange(passed_at_, 0), leader(), problem_->phase_starts[phase_]);
  problem_ = task.problem.get();
  own_ = own_constants();
  feed_.change_data(task.world, box_);
}

Point DlAgent::next_point(Feed& feed, u32 n) const {
  const bool in_order = problem_->batch && problem_->mode != DataMode::stream && problem_->order == DataOrder::shuffle;
  return in_order ? feed.row(n % problem_->points) : feed.next(n);
}

void DlAgent::step(u32 n, ReferenceTrace* trace) {
  if (phase_ + 1 < tasks_->size() && n == problem_->phase_starts[phase_ + 1]) begin_phase();
  if (problem_->batch && problem_->running_box && n % problem_->points == 0) {
    for (u32 later = n; later - n < problem_->points; ++later) take_in(next_point(feed_, later));
  }
  const Point x = next_point(feed_, n);
  const std::vector<double> f = learn(n, x);
  if (trace == nullptr) return;
  trace->row = f;
  for (std::size_t i = 0; i < problem_->dimensions(); ++i) trace->row.push_back(x[i] / problem_->sds[i]);
}

double DlAgent::associate(const Point& x, const Box& box, std::vector<double>& f) const {
  const double uniform = box.contains(x) ? box.log_density(problem_->sds) : -std::numeric_limits<double>::infinity();
  f.resize(p_.size());
  for (std::size_t h = 0; h < p_.size(); ++h)
    f[h] = std::log(p_[h]) + (is_gaussian(h) ? gaussians_[h].log_density(x) : uniform);
  return normalise_logarithms(f);  // eq. 3 and 8
}

std::vector<double> DlAgent::learn(u32 n, const Point& x) {
  const DlProblem& problem = *problem_;
  steps_ = n + 1;
  if (problem.running_box) take_in(x);
  std::vector<double> f;
  associate(x, box_, f);
  double squares = 0;
  for (std::size_t h = 0; h < p_.size(); ++h) {
    p_momenta_[h] = f[h] + own_.prior_momentum * p_momenta_[h];  // eq. 9
    if (!is_gaussian(h)) continue;
    squares += gaussians_[h].whitened(x).squaredNorm();
    const DlParameters gradient = gaussians_[h].gradient(x, problem.kinds[h] == dl::Kind::full, problem.learn_means);
    momenta_[h].w = f[h] * gradient.w + own_.momentum * momenta_[h].w;  // eq. 11
    momenta_[h].mean = f[h] * gradient.mean + own_.momentum * momenta_[h].mean;
  }
  diverged_ = !(squares < dl::runaway);
  if (!diverged_ && (!problem.batch || steps_ % problem.points == 0)) move(n);
  return f;
}

/// Eq. 10 and 12, or 4 and 5.
void DlAgent::move(u32 n) {
  const DlProblem& problem = *problem_;
  const u32 epoch = n / problem.points;
  const double rate = own_.rate * Decay::factor(own_.decay_steps, own_.decay_power, n);
  const double cooling =
      problem.cooling ? std::pow(std::min(1.0, 2.0 * (problem.epochs - epoch) / problem.epochs), 2) : 1;
  for (std::size_t h = 0; h < p_.size(); ++h)
    p_[h] += (epoch < problem.hold ? 0 : cooling * own_.prior_rate) * p_momenta_[h];
  const double sum = std::accumulate(p_.begin(), p_.end(), 0.0);
  const auto clipped = [&](double momentum) { return std::clamp(cooling * rate * momentum, -own_.clip, own_.clip); };
  for (std::size_t h = 0; h < p_.size(); ++h) {
    p_[h] /= sum;
    if (is_gaussian(h))
      gaussians_[h].step({momenta_[h].w.unaryExpr(clipped), momenta_[h].mean.unaryExpr(clipped)},
                         problem.max_precision * sds_.cwiseInverse());
    const bool counts = !problem.mixture && (tasks_->size() == 1 || h == problem.best());
    if (counts && passed_at_ == 0 && p_[h] > own_.threshold) {
      passed_at_ = steps_;
      winner_ = h;
    }
    if (!problem.batch) continue;
    p_momenta_[h] = 0;
    momenta_[h].w.setZero();
    momenta_[h].mean.setZero();
  }
}

std::vector<double> DlAgent::ranked_weights() const {
  std::vector<double> weights = p_;
  if (problem_->mixture) std::ranges::sort(weights, std::greater{});
  return weights;
}

/// What a log density gains when every s_i is made 1, as the outputs have it.
double DlAgent::log_scale() const { return sds_.array().log().sum(); }

Figures DlAgent::observe(u32 /*step*/) const {
  const Point x = feed_.probe(0);
  Box box = box_;
  if (problem_->running_box) box.take_in(x);
  std::vector<double> f;
  const double likelihood =
      std::clamp<double>(associate(x, box, f) + log_scale(), -dl::likelihood_limit, dl::likelihood_limit);
  double weights = 0;
  double log_sds = 0;
  for (std::size_t h = 0; h < p_.size(); ++h) {
    if (!is_gaussian(h)) continue;
    weights += p_[h];
    log_sds -= p_[h] * gaussians_[h].w.diagonal().cwiseProduct(sds_).array().log().mean();
  }
  double log_unit = log_scale();
  if (const std::shared_ptr<const DataSet>& user = problem_->user_data) {
    for (const double sd : user->sds) log_unit += std::log(sd);
  }
  Figures figures = weight_figures();
  figures["log_likelihood"] = (diverged_ ? -dl::likelihood_limit : likelihood) - log_unit;
  figures["vagueness"] = diverged_ || weights == 0 ? 0 : std::min(std::exp(log_sds / weights), 2047.0);
  return figures;
}

Figures DlAgent::weight_figures() const {
  Figures figures;
  for (std::size_t h = 0; const double weight : ranked_weights()) figures[problem_->weight_name(h++)] = weight;
  return figures;
}

void DlAgent::add_fit(Figures& figures) const {
  double likelihood = 0;
  std::vector<double> f;
  for (u32 row = 0; row < problem_->points; ++row) likelihood += associate(feed_.row(row), box_, f) + log_scale();
  bool collapsed = false;
  for (std::size_t h = 0; h < p_.size(); ++h) {
    collapsed =
        collapsed || (is_gaussian(h) && gaussians_[h].w.diagonal().cwiseProduct(sds_).maxCoeff() > problem_->collapse);
  }
  const dl::Fit outcome = diverged_ ? dl::diverged : collapsed ? dl::collapsed : dl::fitted;
  figures.insert({{"outcome", outcome}, {"time", 0}, {"log_likelihood", diverged_ ? 0 : likelihood}});
}

void DlAgent::add_parameters(Figures& figures) const {
  for (std::size_t h = 0; h < p_.size(); ++h) {
    const std::string label = problem_->label(h);
    figures["weight_" + label] = diverged_ ? 0 : p_[h];
    for (Eigen::Index i = 0; i < sds_.size() && is_gaussian(h); ++i) {
      const std::string row = label + "_" + std::to_string(i);
      figures["mean_" + row] = diverged_ ? 0 : gaussians_[h].mean[i] / sds_[i];
      for (Eigen::Index j = 0; j <= i; ++j)
        figures["w_" + row + "_" + std::to_string(j)] = diverged_ ? 0 : gaussians_[h].w(i, j) * sds_[j];
    }
  }
}

Figures DlAgent::record() const {
  Figures figures = weight_figures();
  figures["steps"] = steps_;
  add_parameters(figures);
  if (problem_->mixture) {
    add_fit(figures);
    return figures;
  }
  for (std::size_t h = 0; h < p_.size(); ++h) figures["leader_" + problem_->names[h]] = h == leader() ? 1 : 0;
  const std::size_t censored = p_.size() + 1;
  const std::size_t first = diverged_ ? p_.size() : passed_at_ == 0 ? censored : winner_;
  const std::size_t last = problem_->stops || diverged_ ? first : p_[leader()] > own_.threshold ? leader() : censored;
  figures.insert({{"outcome", last}, {"first_passed", first}, {"time", diverged_ ? 0 : passed_at_}});
  if (tasks_->size() == 1) return figures;
  DlAgent ended = *this;
  while (diverged_ && ended.phase_ + 1 < tasks_->size()) ended.begin_phase();
  ended.phases_.add_figures(tasks_->size(), ended.passed_at_, leader(), "epochs", problem_->points, figures);
  return figures;
}

}  // namespace cogens::reference
