// The mean rewards of OL-DL's candidates, which the proof and splitting need.
#pragma once

#include "learners/oldl/candidates.hpp"
#include "learners/shared/selection/splitting.hpp"

namespace cogens {

/// A round of scans finds the mean rewards of this many candidates, which share the making of each point. The
/// paper's take two rounds.
inline constexpr int means_per_scan = 36;

/// The rounds of scans in which an agent finds its own mean rewards; 0 if it reads those in the tables.
COGENS_INLINE u32 mean_scans(const OldlParams& params) {
  const bool needed = params.proof.windows > 0 || params.selection.scores_at != 0;
  return needed && params.data.mode == DataMode::own ? (params.selection.candidates - 1) / means_per_scan + 1 : 0;
}

/// They are in the tables, but for the proof or for splitting an agent with its own points keeps its own, four to a row
/// after the selection's. For splitting it keeps its least κ in their place. The last rows hold the rounding errors of
/// the sums between two scans.
template <class L, class Tree, int D, bool MayBeOwn, bool General>
class OldlMeans {
  using U = typename L::U;
  using F = typename L::F;
  using M = typename L::M;
  using Params = OldlParams;
  using Candidates = OldlCandidates<L, D, General>;

 public:
  COGENS_INLINE static u32 rows(const Params& params) { return keeps_own(params) ? mean_rows(params) + scan_rows : 0; }

  /// Adds these points to the sums of a round's candidates. The last point turns the sums into means, and the box
  /// candidate gets the source's.
  template <class Site>
  COGENS_INLINE static void scan(const Params& params, const Site& site, u32 round, Steps points) {
    const u32 row = round * scan_rows;
    const u32 errors_row = first_row(params) + mean_rows(params);
    const auto count = static_cast<int>(min(means_per_scan, params.selection.candidates - 4 * row));
    Array<portable::CompensatedSum<F>, means_per_scan> sums;
    COGENS_GPU_UNROLL(scan_rows)
    for (int r = 0; r < scan_rows && 4 * r < count && points.from > 0; ++r) {
      const Array<U, 4> totals = site.memory.load(first_row(params) + row + static_cast<u32>(r));
      const Array<U, 4> errors = site.memory.load(errors_row + static_cast<u32>(r));
      COGENS_GPU_UNROLL(4)
      for (int i = 0; i < 4; ++i) sums[4 * r + i] = {from_bits(totals[i]), from_bits(errors[i])};
    }
    for (u32 n = points.from; n < points.to; ++n) {
      const Point<L, D> x = generate_point_apart<L, D>(params.data, site.lineage, Purpose::point, n);
      COGENS_GPU_UNROLL(D == 2 && !General ? means_per_scan : 1)
      for (int i = 0; i < means_per_scan && i < count; ++i) {
        const F level = Candidates::level(params, site.hot_tables, 4 * row + static_cast<u32>(i), x);
        sums[i].add_product(Candidates::capped_reward(params, level), 1.F);
      }
    }
    const float divisor = points.to == params.data.grid.size ? to_float(points.to) : 1.F;
    COGENS_GPU_UNROLL(scan_rows)
    for (int r = 0; r < scan_rows && 4 * r < count; ++r) {
      store_means(params, site, row + static_cast<u32>(r), [&](int i, u32 k) {
        return k != Candidates::box_candidate(params)
                   ? sums[4 * r + i].sum / divisor
                   : F(from_bits(load_pair(site.tables + params.mean_rewards_at, k)[0]));
      });
      const auto error = [&](int i) { return to_bits(sums[4 * r + i].excess); };
      site.memory.store(errors_row + static_cast<u32>(r), {error(0), error(1), error(2), error(3)});
    }
  }

  template <class Site>
  COGENS_INLINE static void start(const Params& params, const Site& site) {
    if (keeps_own(params) && params.selection.scores_at != 0) turn_means_into_kappas(params, site);
  }

  /// The mean reward of candidate `k`, which is a word for each lane or one for them all.
  template <class Site, class Index>
  COGENS_INLINE static F of(const Params& params, const Site& site, const Index& k) {
    if (!MayBeOwn || params.data.mode != DataMode::own)
      return from_bits(load_pair(site.tables + params.mean_rewards_at, k)[0]);
    const Array<U, 4> row = site.memory.load((k >> 2) + first_row(params));
    const M even = (U(k) & 1U) == U(0U);
    return from_bits(select((U(k) & 2U) == U(0U), select(even, row[0], row[1]), select(even, row[2], row[3])));
  }

  /// Gives `of` for each candidate in turn from 0, and loads each row once.
  template <class Site>
  COGENS_INLINE static auto in_order(const Params& params, const Site& site) {
    return [&params, &site, row = Array<U, 4>{0U, 0U, 0U, 0U}](u32 k) mutable -> F {
      if (!MayBeOwn || params.data.mode != DataMode::own) return of(params, site, k);
      if (k % 4 == 0) row = site.memory.load(k / 4 + first_row(params));
      return from_bits(element(row, k % 4));
    };
  }

 private:
  static constexpr int scan_rows = means_per_scan / 4;

  COGENS_INLINE static bool keeps_own(const Params& params) { return MayBeOwn && mean_scans(params) > 0; }
  COGENS_INLINE static u32 mean_rows(const Params& params) { return (params.selection.candidates + 3) / 4; }

  COGENS_INLINE static u32 first_row(const Params& params) {
    return Selection<L, Tree, General>::rows(params.selection);
  }

  /// Sets the row's four values to `value(i, k)`.
  template <class Site, class Value>
  COGENS_INLINE static void store_means(const Params& params, const Site& site, u32 row, const Value& value) {
    Array<U, 4> words;
    COGENS_UNROLL_IF_SHORT
    for (int i = 0; i < 4; ++i)
      words[i] = to_bits(value(i, min(4 * row + static_cast<u32>(i), params.selection.candidates - 1)));
    site.memory.store(first_row(params) + row, words);
  }

  /// Luck in an agent's points changes its chance of going wrong by orders of magnitude, so its score must know.
  template <class Site>
  COGENS_INLINE static void turn_means_into_kappas(const Params& params, const Site& site) {
    const ScoreTable table(params.selection, site.tables);
    F best_wrong = 0.F;
    for (u32 k = 0; k < params.selection.candidates; ++k) {
      if (table.score_of_winner(k) == reached_score) best_wrong = max(best_wrong, of(params, site, k));
    }
    for (u32 row = 0; row < mean_rows(params); ++row) {
      store_means(params, site, row,
                  [&](int, u32 k) { return max(of(params, site, k) - best_wrong, 0.F) * table.kappa_per_lead(k); });
    }
  }
};

}  // namespace cogens
