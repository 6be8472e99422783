#include "learners/artas_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cogens/learners/art.hpp"

namespace cogens {
namespace {

constexpr double max_loop_steps = 4e9;  // an agent counts them in a word
constexpr const char* not_probing = "not in probe mode";

Key real(const std::string& name, double usual, double min, double max, const std::string& help) {
  return {name, Key::Type::real, usual, help, min, max};
}

Key integer(const std::string& name, std::int64_t usual, double min, double max, const std::string& help) {
  return {name, Key::Type::integer, usual, help, min, max};
}

Key ablation(const std::string& name, const std::string& help) {
  return {name, Key::Type::flag, false, "Ablation: " + help};
}

std::vector<Key> network_keys() {
  return {
      {"probe.enabled", Key::Type::flag, false,
       "Only sweep the puzzle, with art.rho, d1, d2 and l fixed, and count the nodes."},
      {"probe.sweeps",
       Key::Type::integer,
       5,
       "The sweeps of a probe.",
       1,
       artas::max_iterations,
       {},
       "only in probe mode"},
      real("art.rho", 0.35, 0, 2, "The vigilance ρ at the start."),
      real("art.d1", 0.75, 0, 1000, "The top-down gain D1 at the start."),
      real("art.d2", 0.6, 1e-6, 1000,
           "The bottom-up gain D2 at the start. It scales every node's input alike, so it changes no choice."),
      real("art.l", 1, 0.01, 1e6, "L, of eq. 15, at the start."),
      {"art.nodes",
       Key::Type::integer,
       std::nullopt,
       "M, the nodes of F2.",
       1,
       artas::max_nodes,
       {},
       "the pixels, up to 64, but at least twice the puzzle's letters"},
      real("art.h", 0.03, 1e-4, 0.25, "The size of an Euler step."),
      integer("art.stm_steps", 100, 1, 10'000, "Euler steps for F1 to settle."),
      integer("art.ltm_steps", 20, 1, 10'000, "Euler steps of learning on resonance. Calibrated."),
      real("art.a1", 1, 0, 2, "A1, of eq. 1."),
      real("art.c1", 1, 0, 2, "C1, of eq. 1."),
      real("art.b1", 1, 0, 1.5, "B1, of eq. 1, before its random part."),
      real("art.b_max", 0.02, 0, 0.5, "The range of the random part of B1. Calibrated."),
      real("art.inhibition", 1, 0, 1, "J-, of eq. 10, while F2 is active."),
      real("art.k1", 1, 0, 4, "K1, the bottom-up rate of eq. 4."),
      real("art.k2", 1, 0, 2, "K2, the top-down rate of eq. 9."),
      real("art.decay", 1, 0.1, 2, "E, the top-down decay of eq. 9."),
      real("art.w0", 0.01, 0, 1, "The range of the random starting weights."),
      ablation("art.b1_small", "B1 is only its random part, as printed."),
      ablation("art.test_fresh", "uncommitted nodes face the vigilance test too."),
      ablation("art.fixed_order", "every sweep of a hunt has the same order."),
  };
}

std::vector<Key> task_keys() {
  std::vector<Key> keys{
      real("art.reset_rho", 0.5, 0, 2, "ρ at the start of later hunts."),
      real("art.reset_d1", 0.5, 0, 1000, "D1, likewise."),
      real("art.reset_d2", 0.3, 1e-6, 1000, "D2, likewise."),
      real("art.reset_l", 5, 0.01, 1e6, "L, likewise."),
      real("art.reward_level", 0.15, 0, 1, "A hunt ends when the critic's error δ is below this."),
      real("art.rho_max", 1, 0, std::numeric_limits<double>::infinity(), "The cap on ρ. The paper has none."),
      real("art.delta_max", 0.95, 0, 0.999, "The cap on δ in eq. 18, where g = δ / (1 - δ)."),
      real("art.d1_gain", 0.4, 0, 1, "Eq. 18 sets D1 to this times abs(D1 - g)."),
      real("art.d2_gain", 0.1, 1e-6, 1, "Eq. 18 sets D2 to this times abs(D2 - g)."),
      real("art.l_gain", 1.3, 1, 1.9, "Eq. 18 sets L to art.l_offset plus this times abs(L + g)."),
      real("art.l_offset", 0.3, 0, 1000, "See art.l_gain."),
      integer("art.cap", 50, 1, artas::max_iterations, "A hunt that fails this many times is an art_timeout."),
      ablation("art.eq18_raw", "eq. 18 takes the summed error, uncapped, as printed."),
      ablation("art.frozen", "eq. 18 is off."),
      ablation("art.keep_ltm", "the weights are kept from one hunt to the next."),
      real("as.lam", 0.5, -2, 2, "λ, of eq. 12."),
      real("as.a", 3, 0.01, 20, "The slope a of f."),
      real("as.offset", 0.45, 0, 1, "Where f is 1/2."),
      real("as.w_d", 0.5, -10, 10, "Wd, off its diagonal: the competition between channels."),
      real("as.theta", 0.5, 0, 1, "The action is the only channel whose p ends above this."),
      real("as.tol", 1e-4, 1e-5, 1, "The loop has settled when no value changes by this much."),
      integer("as.loop_cap", 200, 1, 100'000, "The most loop steps in a trial."),
      real("as.w0", 0.01, 0, 10, "The range of the random starting Wc and Wv."),
      real("as.wr0", 0.1, 0, 10, "The range of the random starting Wr."),
      real("as.sigma", 0.08, 0, 10, "The scale of the logistic noise on the drive. Calibrated."),
      real("as.nu", 0.01, 0, 10, "The range of the noise on Wv."),
      real("as.reward", 1, 0, 100, "R, for a right place."),
      real("as.eta_c", 0.1, 0, 10, "The rate of Wc, eq. 21."),
      real("as.eta_v", 0.1, 0, 10, "The rate of Wv, eq. 20."),
      real("as.eta_r", 0.1, 0, 10, "The rate of Wr, eq. 20."),
      integer("as.streak", 20, 1, 1e6, "Rewards in a row, at one place, that fill it."),
      integer("as.cap", 20'000, 1, 1e7, "An item that is not placed in this many trials is an as_timeout."),
      ablation("as.raw_input", "templates are not scaled to unit length."),
      ablation("as.td_same_state", "V(t+1) is V(t), as printed, so δ is the reward."),
  };
  for (Key& key : keys) key.follows = not_probing;
  return keys;
}

class Reader {
 public:
  Reader(Settings& settings, std::string section) : settings_(settings), section_(std::move(section)) {}

  [[nodiscard]] double real(const std::string& name) const { return settings_.get<double>(section_ + name); }
  [[nodiscard]] bool flag(const std::string& name) const { return settings_.get<bool>(section_ + name); }
  [[nodiscard]] u32 count(const std::string& name) const {
    return static_cast<u32>(settings_.get<std::int64_t>(section_ + name));
  }
  [[nodiscard]] ArtasProblem::Steering steering(const std::string& prefix) const {
    return {real(prefix + "rho"), real(prefix + "d1"), real(prefix + "d2"), real(prefix + "l")};
  }

 private:
  Settings& settings_;
  std::string section_;
};

ArtasProblem::Art read_network(Settings& settings, const Puzzle& puzzle) {
  const Reader key(settings, "art.");
  ArtasProblem::Art art{};
  art.first = art.reset = key.steering("");
  art.h = key.real("h");
  art.a1 = key.real("a1");
  art.c1 = key.real("c1");
  art.k1 = key.real("k1");
  art.k2 = key.real("k2");
  art.decay = key.real("decay");
  art.inhibition = key.real("inhibition");
  art.b1 = key.real("b1");
  if (key.flag("b1_small")) art.b1 = 0;
  art.b_max = key.real("b_max");
  art.w0 = key.real("w0");
  const std::size_t nodes =
      std::max(std::min<std::size_t>(puzzle.pixels(), artas::max_nodes), 2 * puzzle.letters.size());
  art.nodes = static_cast<u32>(settings.get("art.nodes", static_cast<std::int64_t>(nodes)));
  art.stm_steps = key.count("stm_steps");
  art.ltm_steps = key.count("ltm_steps");
  art.test_fresh = key.flag("test_fresh");
  art.fixed_order = key.flag("fixed_order");
  return art;
}

void read_critic(Settings& settings, ArtasProblem::Art& art) {
  const Reader key(settings, "art.");
  art.reset = key.steering("reset_");
  art.rho_max = key.real("rho_max");
  art.delta_max = key.real("delta_max");
  art.reward_level = key.real("reward_level");
  art.d1_gain = key.real("d1_gain");
  art.d2_gain = key.real("d2_gain");
  art.l_offset = key.real("l_offset");
  art.l_gain = key.real("l_gain");
  art.cap = key.count("cap");
  art.eq18_raw = key.flag("eq18_raw");
  art.frozen = key.flag("frozen");
  art.keep_ltm = key.flag("keep_ltm");
}

ArtasProblem::Selection read_selection(Settings& settings, std::size_t places) {
  const Reader key(settings, "as.");
  const ArtasProblem::Selection as{
      .lam = key.real("lam"),
      .a = key.real("a"),
      .offset = key.real("offset"),
      .w_d = key.real("w_d"),
      .theta = key.real("theta"),
      .tol = key.real("tol"),
      .w0 = key.real("w0"),
      .wr0 = key.real("wr0"),
      .sigma = key.real("sigma"),
      .nu = key.real("nu"),
      .reward = key.real("reward"),
      .eta_c = key.real("eta_c"),
      .eta_v = key.real("eta_v"),
      .eta_r = key.real("eta_r"),
      .loop_cap = key.count("loop_cap"),
      .streak = key.count("streak"),
      .cap = key.count("cap"),
      .raw_input = key.flag("raw_input"),
      .td_same_state = key.flag("td_same_state"),
  };
  if (static_cast<double>(places) * as.cap * as.loop_cap > max_loop_steps) {
    settings.refuse(
        settings.given("as.cap") ? "as.cap" : "as.loop_cap",
        fmt::format(
            ", but the word's {} letters times as.cap times as.loop_cap may be at most {:g}; lower one of the caps",
            places, max_loop_steps));
  }
  return as;
}

/// Euler's steps on eq. 4 diverge unless h K1 E < 2. Eq. 18 only raises L, and so lowers E.
void check_stability(const Settings& settings, const ArtasProblem& problem, const std::string& key, double l) {
  const Puzzle::Letter& boldest = *std::ranges::max_element(problem.puzzle.letters, {}, &Puzzle::Letter::ink);
  const double step = problem.art.h * problem.art.k1 * std::max(1 + (boldest.ink - 1) / l, boldest.ink / l);
  if (step < 2) return;
  settings.refuse(key, fmt::format(", so h K1 E is {:.3g} for the {} ink pixels of {}, and from 2 the Euler steps "
                                   "diverge; raise it, or lower art.h or art.k1",
                                   step, boldest.ink, boldest.name));
}

}  // namespace

std::vector<Key> artas_keys() {
  std::vector<Key> keys = puzzle_keys();
  std::ranges::move(network_keys(), std::back_inserter(keys));
  std::ranges::move(task_keys(), std::back_inserter(keys));
  return keys;
}

ArtasProblem read_artas_problem(Settings& settings) {
  ArtasProblem problem{read_puzzle(settings), settings.get<bool>("probe.enabled"), {}, {}};
  problem.art = read_network(settings, problem.puzzle);
  check_stability(settings, problem, "art.l", problem.art.first.l);
  if (problem.probe) {
    problem.art.cap = Reader(settings, "probe.").count("sweeps");
    problem.art.frozen = true;
    return problem;
  }
  read_critic(settings, problem.art);
  check_stability(settings, problem, "art.reset_l", problem.art.reset.l);
  problem.as = read_selection(settings, problem.places());
  return problem;
}

}  // namespace cogens
