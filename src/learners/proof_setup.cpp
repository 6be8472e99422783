#include "learners/proof_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cogens {
namespace {

/// The power of two that takes values up to `bound` to within 2^31.
double scale_for(double bound) {
  int exponent = 0;
  std::frexp(std::max(bound, 1e-20), &exponent);
  return std::ldexp(1, 31 - exponent);
}

}  // namespace

const std::vector<Key>& proof_keys() {
  using Type = Key::Type;
  constexpr const char* follows = "only with the proof";
  static const std::vector<Key> keys{
      {"proof.enabled",
       Type::flag,
       false,
       "Test the convergence proof, window by window.",
       0,
       0,
       {},
       "true if another proof key is set"},
      {"proof.windows", Type::integer, 20, "The windows into which the horizon is divided.", 1, 1000, {}, follows},
      {"proof.alpha",
       Type::real,
       0.01,
       "The chance that a correct learner fails, over all windows.",
       1e-12,
       0.5,
       {},
       follows},
      {"proof.control",
       Type::choice,
       "none",
       "A faulty update, as the paper prints it, that the test should catch. It runs on the reference backend.",
       0,
       0,
       {"none", "typo7", "stale"},
       follows},
  };
  return keys;
}

std::string read_until(Settings& settings) {
  if (!wants_proof(settings)) return settings.get<std::string>("stop.until");
  if (settings.get<std::string>("stop.until", "horizon") != "horizon") {
    settings.refuse("stop.until",
                    ", but stopping at convergence would bias the proof's windows; set it to \"horizon\" or remove it");
  }
  return "horizon";
}

void read_proof(Settings& settings, SelectionSpec& spec) {
  if (!wants_proof(settings)) return;
  spec.windows = static_cast<u32>(settings.get<std::int64_t>("proof.windows", std::min(20U, spec.horizon)));
  if (spec.windows > spec.horizon) {
    settings.refuse("proof.windows",
                    fmt::format(", but the horizon is {} steps; choose no more windows than that", spec.horizon));
  }
  spec.alpha = settings.get<double>("proof.alpha");
  const auto control = settings.get<std::string>("proof.control");
  spec.control = control == "none" ? Control::none : control == "typo7" ? Control::typo7 : Control::stale;
}

ProofParams set_up_proof(const SelectionSpec& spec, const RewardRange& rewards, Model& model) {
  if (spec.windows == 0) return {};
  // A step moves M by at most a times the spread, and adds at most a quarter of that to the prediction. The prediction
  // of a long window passes x spreads with a chance under exp(1 - x), so never 32.
  const double largest_step = spec.rate * rewards.largest;
  const double window = std::ceil(1.0 * spec.horizon / spec.windows);
  const double gain_scale =
      scale_for(std::min(32.0, 1.25 * window * largest_step + (rewards.moves ? 1 : 0)) * rewards.spread);
  const double reward_scale = scale_for(rewards.largest * 1.001);
  const ProofParams params{spec.windows, spec.horizon, static_cast<float>(reward_scale),
                           static_cast<float>(gain_scale)};

  ProofTest& test = model.proof.emplace();
  for (u32 window_number = 0; window_number <= spec.windows; ++window_number)
    test.marks.push_back(params.mark(window_number));
  test.alpha = spec.alpha;
  test.first_column = model.curves.size();
  test.largest_jump = largest_step * rewards.spread;
  test.rounding = 1 / gain_scale + 0x1p-26 * std::min(1.0, window * largest_step) * rewards.spread;

  const auto add_signed = [&](const char* name, double scale) {
    model.curves.push_back(
        {.name = name, .type = Column::Type::fixed, .unit = 1 / scale, .offset = -0x1p31 / scale, .listed = false});
  };
  for (const char* name : {"expected_reward", "raw"}) add_signed(name, reward_scale);
  for (const char* name : {"rao_blackwell", "predicted", "residual"}) add_signed(name, gain_scale);
  model.curves.resize(test.first_column + proof_columns,
                      {.name = "square", .type = Column::Type::label, .listed = false});

  if (spec.control != Control::none) {
    model.only_reference = "the negative controls of proof.control are not urns";
    model.usual_agents = 10'000;
  }
  model.layout.heading_keys.emplace_back("proof.control");
  return params;
}

}  // namespace cogens
