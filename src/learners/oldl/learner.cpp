// The `oldl` learner's declaration, and the single-precision tables of its fast backends.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "cogens/device/table_maths.hpp"
#include "learners/oldl/kernels.hpp"
#include "learners/oldl/reference.hpp"
#include "learners/oldl/rewards.hpp"
#include "learners/oldl/truth.hpp"
#include "learners/shared/points/answer.hpp"
#include "learners/shared/points/fast_data.hpp"
#include "learners/shared/selection/prepare.hpp"
#include "learners/shared/selection/theory.hpp"
#include "study/memo.hpp"

namespace cogens {
namespace {

void add_point(const DataParams& data, const std::vector<double>& x, double otherwise, TableBuilder& tables) {
  for (u32 i = 0; i < data.words_per_point(); ++i)
    tables.add(i < x.size() ? x[i] : i < data.dimensions ? otherwise : 0);
}

void add_candidates(const OldlProblem& problem, OldlParams& params, TableBuilder& tables) {
  bool shifted = false;
  bool bounded = false;
  for (const auto& [path, density] : problem.candidates) {
    tables.add(density.kind == Density::Kind::data_box ? 0 : problem.level(density.log_peak));
    for (std::size_t i = 0; i < problem.dimensions(); ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        tables.add(density.kind == Density::Kind::gaussian ? density.whitening[i][j] / std::numbers::sqrt2 : 0);
    }
    tables.finish_row();
    shifted = shifted || std::ranges::any_of(density.mean, [](double x) { return x != 0; });
    bounded = bounded || density.kind == Density::Kind::box;
  }
  params.box_candidate = static_cast<u32>(problem.box_candidate());
  if (shifted) {
    params.means_at = tables.size() / 4;
    for (const auto& [path, density] : problem.candidates) add_point(params.data, density.mean, 0, tables);
    tables.finish_row();
  }
  if (bounded) {
    constexpr double everywhere = std::numeric_limits<double>::infinity();
    params.corners_at = tables.size() / 4;
    for (const auto& [path, density] : problem.candidates) {
      add_point(params.data, density.box.low, -everywhere, tables);
      add_point(params.data, density.box.high, everywhere, tables);
    }
  }
}

/// The largest reward that any candidate can earn, even if the box is as small as it can be.
double largest_reward(const OldlProblem& problem) {
  const double highest_cutoff = problem.cutoff.trait.high - problem.cutoff.typical;
  if (!problem.has_box()) return problem.capped_reward(problem.log_peak() + highest_cutoff);
  double uniform_peak = 0;
  for (const double sd : problem.sds) uniform_peak -= table::log(sd);
  return problem.capped_reward(std::max(problem.log_peak(), uniform_peak) + highest_cutoff);
}

RewardSizes reward_sizes(const OldlProblem& problem, const MeanRewards& means) {
  // In d dimensions most points score (d - 2) / 2 further below the peak than in two.
  const double usual_peak = problem.log_peak() - std::max(0.0, static_cast<double>(problem.dimensions()) / 2 - 1);
  // An agent with a low cutoff of its own has smaller rewards, as the best candidate's mean level would give them.
  const double best = std::ranges::max(means.by_candidate);
  const double lower = problem.cutoff.typical - problem.cutoff.small;
  const double typical =
      lower > 0 ? std::pow(std::max(std::pow(best, 1 / problem.power) - lower, 0.0), problem.power) : best;
  return {.typical = typical,
          .large = problem.capped_reward(usual_peak + (problem.cutoff.large - problem.cutoff.typical))};
}

RewardRange reward_range(const OldlProblem& problem, const MeanRewards& means) {
  const double largest = largest_reward(problem);
  const bool moves = problem.running_box && problem.has_box();
  if (moves || problem.mode == DataMode::own) return {largest, largest, moves};
  const auto [lowest, highest] = std::ranges::minmax(means.by_candidate);
  return {means.largest, highest - lowest, false};
}

/// The proof and the theory assume independent points from one distribution, and densities that do not change.
std::vector<std::string> broken_assumptions(const OldlProblem& problem) {
  std::vector<std::string> broken;
  if (problem.running_box && problem.has_box())
    broken.emplace_back("the running box lowers the uniform model's reward as it grows, against eq. 25");
  if (problem.mode != DataMode::stream && problem.order == DataOrder::shuffle) {
    broken.emplace_back("reshuffled points are not independent, which matters only slightly");
  }
  if (problem.mode == DataMode::own)
    broken.emplace_back("each agent has its own mean rewards; the theory's are those of the source");
  if (problem.mode == DataMode::stream)
    broken.emplace_back("a stream's mean rewards are sampled, which a very large ensemble will resolve");
  return broken;
}

/// All that the candidates' mean rewards on a user's data depend on. The rate matters only if its cap can be reached.
std::string scoring_key(const OldlProblem& problem) {
  const double highest = std::pow(std::max(problem.level(std::max(problem.log_peak(), 0.0)), 0.0), problem.power);
  return fmt::format("{} {} {} {} {} {}", problem.data_key, problem.level(0), problem.power,
                     std::min(problem.max_reward(), 2 * highest), problem.outcome_level, candidates_text(problem));
}

MeanRewards rewards_of(Settings& settings, const OldlProblem& problem, const FastData& data, u64 seed) {
  if (problem.user_data)
    return *settings.memo().once(scoring_key(problem), [&] { return mean_rewards(problem, data.points()); });
  if (problem.mode == DataMode::shared) return mean_rewards(problem, data.points());
  const auto survey = [&](u32 first, u32 count) {
    return draw_points(data.params, seed, Purpose::survey_point, first, count);
  };
  return survey_rewards(problem, survey, data.bounds,
                        wants_proof(settings) || wants_rare(settings) || problem.selection.regret);
}

/// About what a running box holds by the end of this problem's phase.
Bounds box_after(const OldlProblem& problem, const DataParams& data, u64 seed) {
  const Purpose purpose = problem.mode == DataMode::shared ? Purpose::shared_point : Purpose::survey_point;
  Bounds box = Bounds::of(draw_points(data, seed, purpose, 0, problem.points));
  if (problem.earlier_box) box.take_in(*problem.earlier_box);
  return box;
}

/// Fills in one phase's parameters and tables, as far as they are OL-DL's own.
SelectionTask prepare_task(Settings& settings, OldlProblem& problem, u64 seed, OldlParams& params,
                           TableBuilder& tables) {
  const FastData data(problem, problem.sds, seed, problem.level(0));
  params.data = data.params;
  params.box = data.box;
  params.rate = static_cast<float>(problem.selection.rate.typical);
  params.whole_power = static_cast<u32>(problem.power);
  params.power_fraction = static_cast<float>(problem.power - params.whole_power);
  params.max_reward = static_cast<float>(problem.max_reward());
  params.own_cutoff = problem.cutoff.varies();
  params.cutoff = problem.cutoff.typical;

  const MeanRewards means = rewards_of(settings, problem, data, seed);
  if (problem.mode == DataMode::stream) problem.stream_rewards = means.by_candidate;
  problem.selection.means = means.by_candidate;
  add_candidates(problem, params, tables);
  params.data.points_at = tables.size() / 4;
  if (problem.mode == DataMode::shared) data.add_points(tables);
  params.mean_rewards_at = tables.size() / 4;
  for (const double mean : means.by_candidate) {
    tables.add(mean);
    tables.add(0U);
  }
  const auto [lowest, highest] = std::ranges::minmax(means.by_candidate);
  return {
      &problem.selection, means, reward_sizes(problem, means), reward_range(problem, means), {problem.cutoff}, false,
      highest - lowest};
}

PreparedLearner prepare_oldl(Settings& settings, u64 seed) {
  const auto first = std::make_shared<OldlProblem>(read_oldl_problem(settings));
  const std::vector<u32>& starts = first->selection.phase_starts;
  std::vector<OldlParams> params(starts.size());
  std::vector<TableBuilder> tables(starts.size());
  std::vector<SelectionTask> tasks;
  const auto worlds = std::make_shared<reference::OldlWorlds>();
  std::shared_ptr<OldlProblem> problem = first;
  Truth truth;
  double largest = 0;
  for (std::size_t phase = 0; phase < starts.size(); ++phase) {
    settings.enter_phase(phase);
    if (phase > 0) {
      OldlProblem later = read_later_problem(settings, *problem);
      if (later.running_box && !later.user_data) later.earlier_box = box_after(*problem, params[phase - 1].data, seed);
      problem = std::make_shared<OldlProblem>(std::move(later));
    }
    truth = truth_of(*problem,
                     tasks.emplace_back(prepare_task(settings, *problem, seed, params[phase], tables[phase])).rewards);
    if (starts.size() > 1 && truth.outcomes.empty())
      settings.refuse(
          "models.file",
          fmt::format(", and all of its candidates rule out some points of phase {}; add one that does not", phase));
    problem->selection.best = truth.outcomes;
    largest = std::max(largest, largest_reward(*problem));
    worlds->emplace_back(problem, seed);
  }
  settings.enter_phase(0);

  PreparedLearner prepared;
  for (OldlParams& own : params) own.reward_scale = static_cast<float>(reward_scale_for(largest));
  ColumnList own_columns;
  OldlAgent<ScalarLanes, LargeUrn, 2>{}.columns(params.front(), own_columns);
  declare_selection(first->selection, own_columns, reward_scale_for(largest), prepared);
  declare_data(*first, std::vector<double>(first->dimensions(), 1), prepared);
  if (first->models_file) prepared.program.inputs.push_back(std::move(*first->models_file));
  if (prepared.data)
    prepared.default_agents = 2000;  // each takes 10 to 200 times as many steps, and the answer is a share
  if (truth.evidence) prepared.analyses.push_back(answer_analysis(*truth.evidence));
  prepared.schema.layout.best_remark = truth.remark;
  if (tasks.size() == 1 && tasks.front().has_fixed_rewards()) {
    prepared.analyses.push_back(theory_analysis([first, means = tasks.front().rewards](const std::vector<u32>& marks) {
      Theory theory = selection_theory(first->selection, means, marks);
      theory.broken_assumptions = broken_assumptions(*first);
      return theory;
    }));
  }
  const SelectionSetup setup = set_up_tasks(settings, tasks, tables, prepared);
  use_selection_kernels<Oldl>(settings, setup, params, tables, starts, prepared.program);
  prepared.default_mark_spacing = 400;
  prepared.program.reference = [worlds, seed, proof = setup.proof](u64 agent) {
    return std::make_unique<reference::OldlAgent>(worlds, reference::Random(seed, agent), proof);
  };
  return prepared;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the built-in list calls it
std::vector<Learner> oldl_learners() {
  std::vector<const Section*> sections = selection_sections();
  sections.insert(sections.begin(), answer_section());
  return {{
      .name = "oldl",
      .keys = oldl_keys(),
      .studies = {{"oldl",
                   "The experiment of Ilin et al. (2013): OL-DL finds the model of 800 points",
                   {},
                   {0x225fd0654830ab0f, 0xd3672665aee4a4c7, 0x3361c521e98a5072, 0xb65eee786f948e08, 0x4ea46548e8eabdca,
                    0xe23464880600a0df, 0x78b6c49090147c54, 0x7f05c4bc9af9655f}},
                  {"throughput",
                   "The benchmark: 8000 steps of OL-DL an agent, on shared points",
                   {{"data.mode", "shared"},
                    {"data.order", "replace"},
                    {"stop.until", "horizon"},
                    {"stop.max_epochs", 10},
                    {"curves.enabled", false}},
                   {0x162163d7127004a2, 0x409c06e8d2b900c4, 0xbb01f01eb7915c1b, 0xbffcc16fb01fe986, 0x57f20b723a539447,
                    0x695e22c2779940d3, 0x6d22603eb178c126, 0xda16c4e95d1f7427}},
                  {"proof",
                   "The test of the convergence proof, on independent points and a fixed box",
                   {{"data.mode", "shared"},
                    {"data.order", "replace"},
                    {"models.box", "fixed"},
                    {"proof.enabled", true},
                    {"curves.enabled", false}},
                   {0x889fc353b10cd7f8, 0x1701da144b5e8335, 0xd73a923e3caa5430, 0x59fc776eed81e725, 0xd851471b80a913f4,
                    0x9e9f9336e681a76a, 0x756ac280a95e9d07}}},
      .checks =
          {{},
           {"data.source=uniform", "models.box=fixed", "data.points=301"},
           {"data.source=diag", "data.mode=stream", "models.box=fixed"},
           {"data.mode=shared", "data.order=replace", "stop.until=horizon", "stop.max_epochs=5"},
           {"data.dimensions=1", "data.order=replace", "learning.rate=1e-4", "stop.until=candidate"},
           {"data.dimensions=3", "data.mode=shared", "learning.rate=1e-3"},
           {"data.dimensions=4", "models.box=fixed", "data.points=70", "learning.rate=1e-3", "stop.max_epochs=9"},
           {"data.dimensions=16", "models.box=fixed", "learning.rate=2e-5"},
           {"data.dimensions=6", "data.mode=stream", "learning.rate=1e-4", "stop.max_epochs=0.2"},
           {"models.full_counts=[5,5,12]", "models.diag_counts=[15,20]", "learning.rate=1e-4"},
           {"models.diag_counts=[8,7]", "data.dimensions=5", "models.box=fixed", "learning.rate=5e-5"},
           {"models.file=example", "learning.rate=3e-4", "learning.power=2.5", "rare.group=128", "stop.max_epochs=1"},
           {"models.file=example", "data.dimensions=5", "data.mode=shared", "learning.rate=1e-4"},
           {"models.diag_counts=[8,7]", "learning.power=4", "models.box=fixed", "stop.until=candidate",
            "data.order=replace"},
           {"models.file=example", "proof.windows=4", "data.points=70", "learning.rate=1e-4", "stop.max_epochs=6"},
           {"proof.windows=5", "data.mode=shared", "data.order=replace", "models.box=fixed", "stop.max_epochs=2"},
           {"proof.windows=7", "data.points=70", "learning.rate=1e-4", "rare.group=128"},
           {"proof.windows=3", "data.mode=stream", "data.dimensions=3", "models.box=fixed", "stop.max_epochs=1"},
           {"data.mode=shared", "data.order=replace", "learning.rate=1e-4", "learning.decay_steps=300",
            "output.regret=true", R"(phases=[{at=401,data.source="diag"}])", "stop.max_epochs=1.5",
            R"(output.trials=["choice","x1","p_diag"])"},
           {"population.learning.rate.log_normal=[1e-4,0.5]", "population.learning.cutoff.uniform=[8,11]",
            "models.box=fixed", "data.points=70",
            R"(phases=[{at=150,data.source="uniform"},{at=300,learning.cutoff=6}])", "stop.max_epochs=6"},
           {"population.learning.rate.uniform=[5e-5,1e-4]", "learning.decay_steps=200", "learning.decay_power=0.7",
            "proof.windows=3", "rare.group=64", "data.mode=stream", "stop.max_epochs=1"}},
      .prepare = prepare_oldl,
      .sections = sections,
      .scene = oldl_scene,
      .candidates = [](Settings& settings) { return candidates_text(read_oldl_problem(settings)); },
      .claims = oldl_claims,
      .claims_weight = 24.5,
  }};
}

}  // namespace cogens
