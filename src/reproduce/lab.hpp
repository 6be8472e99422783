// Ensembles that are sized to a share of the time, and the rules by which claims are judged.
#pragma once

#include <chrono>
#include <span>

#include "cogens/reproduce.hpp"
#include "study/cell.hpp"

namespace cogens {

struct Ensemble {
  CellResult cell;
  Model model;
  std::vector<std::vector<u32>> records;  ///< of the first agents

  [[nodiscard]] const Share& share(const std::string& name) const { return cell.share(name); }
  [[nodiscard]] const Estimate& metric(const std::string& name) const { return cell.metric(name); }
  /// The time, or a column of the rows, for each recorded agent that converged.
  [[nodiscard]] std::vector<double> values(const std::string& name) const;
};

class Lab {
 public:
  /// `weights` is the sum of those of all the ensembles to come.
  Lab(double seconds, double weights, u64 seed, Options options);

  /// A built-in study with KEY=VALUE changes. It takes `weight`'s share of the time, or `least` agents if that is more.
  Ensemble run(const std::string& name, const std::vector<std::string>& changes, double weight, u64 least = 1000);

 private:
  using Clock = std::chrono::steady_clock;
  void report_progress() const;
  [[nodiscard]] double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  double seconds_, weights_, weights_done_ = 0;
  u64 seed_, steps_ = 0;
  Options options_;
  Clock::time_point start_ = Clock::now();
};

/// A paper's figure is held to agree if a sample of the paper's size would be as extreme this often.
inline constexpr double agreement_level = 0.01;

/// A statistic over disjoint samples of a paper's size.
class Samples {
 public:
  using Statistic = double (*)(std::span<const double>);
  static double mean(std::span<const double> sample);
  static double sd(std::span<const double> sample);
  static double least(std::span<const double> sample);
  static double most(std::span<const double> sample);

  Samples(const std::vector<double>& values, std::size_t size, Statistic statistic);

  /// Whether the paper's value is in neither tail of ours. With no sample it is not.
  [[nodiscard]] bool agree_with(double theirs) const;
  /// The mean over samples, with its standard error.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<double> statistics_;
};

/// Whether `count` of `trials` is in neither tail of a binomial with our share.
bool agrees(const Share& ours, int count, int trials);

/// Whether b exceeds a by more than three standard errors.
bool exceeds(const Estimate& b, const Estimate& a);

std::string text(const Estimate& estimate);
std::string text(const Share& share);

enum class Tuned : std::uint8_t { no, yes };

std::string verdict(bool holds, Tuned tuned = Tuned::no);

inline constexpr double oldl_weights = 24.5, artas_weights = 14;
std::vector<Claim> oldl_claims(Lab& lab);
std::vector<Claim> artas_claims(Lab& lab);

}  // namespace cogens
