"""The worked studies show what their comments and docs/python.md say, here with fewer agents."""

from support import ROOT

import cogens


def cells_of(name, agents):
    return cogens.run(ROOT / "examples" / f"{name}.toml", agents=agents).frame()


def test_the_phase_diagram_has_all_three_phases():
    cells = cells_of("lock_in_phases", 100)
    step = cells["learning.rate"] * (cells["learning.cutoff"] - 2) ** 3
    assert set(cells["censored_share"][step < 1e-4]) == {1}
    assert set(cells["full_share"][step.between(4e-4, 6e-3)]) == {1}
    assert cells["wrong_low"][step > 0.1].min() > 0.2


def test_the_proof_holds_only_under_its_assumptions():
    assert list(cells_of("proof_check", 1000)["proof"]) == ["pass", "fail", "fail"]


def test_the_word_hunt_needs_all_but_wr_and_a_new_order():
    cells = cells_of("artas_ablation", 100).set_index("variant")
    assert list(cells.index[cells["solved_low"] > 0.5]) == ["intact", "one-order", "fixed-wr"]
    assert sum(cells["solved_high"] < 0.1) == 4
