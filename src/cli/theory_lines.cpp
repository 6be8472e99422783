#include "cli/theory_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/text.hpp"

namespace cogens::cli {
namespace {

std::string candidate_line(const Theory& theory, const char* measure, std::size_t k) {
  const CandidateTheory& candidate = theory.candidates[k];
  const std::string reward = candidate.reward_se > 0 ? with_error(candidate.reward, candidate.reward_se)
                                                     : fmt::format("{:.5g}", candidate.reward);
  return fmt::format("  best by {}: candidate {} ({}), mean reward {}, log-likelihood {:.3f} a point\n", measure, k,
                     candidate.outcome, reward, candidate.log_likelihood);
}

std::string lock_in_lines(const LockIn& chance) {
  const std::string exact = std::isnan(chance.exact) ? "not resolved by the solver" : probability(chance.exact, 7);
  return fmt::format(
      "  exact chance of ending on the worse arm: {}\n  classical bounds {} to {}; diffusion approximation {}\n", exact,
      probability(chance.lower, 5), probability(chance.upper, 5), probability(chance.diffusion, 5));
}

std::string band_text(const Band& band) { return with_error(band.mean, band.half_width); }

}  // namespace

std::string theory_lines(const Theory& theory) {
  std::string text = "Theory\n";
  if (theory.best_by_likelihood) {
    text += candidate_line(theory, "reward", theory.best_by_reward) +
            candidate_line(theory, "likelihood", *theory.best_by_likelihood);
  }
  if (theory.lock_in) text += lock_in_lines(*theory.lock_in);
  text += std::isnan(theory.wrong_bound)
              ? "  The theory has no chance of ending wrong, since it is about the outcome that the reward prefers.\n"
              : fmt::format("  bound on the chance of ending wrong: {}\n", probability(theory.wrong_bound, 2));
  if (theory.threshold < 0.999999 && !std::isnan(theory.wrong_bound)) {
    text += fmt::format("  `wrong` is counted at {}, from where some agents would still turn back\n", theory.threshold);
  }
  for (const std::string& assumption : theory.broken_assumptions)
    text += fmt::format("  assumption broken: {}\n", assumption);
  return text;
}

std::string proof_lines(const ProofResult& proof) {
  std::vector<std::vector<std::string>> rows{
      {"window", "steps", "raw", "Rao-Blackwell", "predicted", "z", "reward", "replicator"}};
  for (const ProofWindow& window : proof.windows) {
    rows.push_back({fmt::to_string(rows.size()), fmt::format("{}-{}", window.from, window.to), band_text(window.raw),
                    band_text(window.rao_blackwell), band_text(window.predicted),
                    window.usable ? fmt::format("{: .1f}", window.z) : "unusable", band_text(window.reward),
                    fmt::format("{:.4g}", window.replicator)});
  }
  return fmt::format(
      "Change in expected reward a step, with bands that hold for all windows at once at {:g}% (|z| < {:.2f})\n{}\n"
      "eq. 26, that reward does not fall: {}\n  {}\nthe exact identity: {}\n  {}\n",
      100 * (1 - proof.alpha), proof.z_limit, aligned(rows), proof.reward_rises.word, proof.reward_rises.explanation,
      proof.identity.word, proof.identity.explanation);
}

std::string rare_lines(const RareEstimate& rare) {
  if (!rare.problem.empty())
    return fmt::format("{}, by splitting: no estimate\n  {}\n", printable(rare.event), rare.problem);
  const int digits = rare.se > 0 ? std::clamp(decimals_for(rare.se / rare.share), 2, 6) : 4;
  return fmt::format(
      "{}, by splitting: {} (95% interval {} to {})\n  {} groups of {} agents, worth {:.0f} equal ones; digest "
      "{:016x}\n",
      printable(rare.event), probability(rare.share, digits), probability(rare.interval[0], digits),
      probability(rare.interval[1], digits), grouped(rare.groups), grouped(rare.group), rare.effective_groups,
      rare.digest);
}

}  // namespace cogens::cli
