"""The real GPU backend, with its launches, Thrust and CUB, interpreted by tests/ptxrun. It must give the CPU's bits."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import MPI, PROGRAM, command, summary_of, untimed

import cogens

PTXRUN = PROGRAM.with_name("cogens-ptxrun")
pytestmark = pytest.mark.skipif(not PTXRUN.exists(), reason="this build has no CUDA")

STUDIES = re.findall(r"^(\S+)  +[A-Z]", command("show").stdout, re.MULTILINE)
SHORT = {"mixture": ["stop.max_epochs=3", "learning.hold=1"], "batch-dl": ["stop.max_epochs=5"]}


def card(**settings):
    return os.environ | {f"PTXRUN_{name.upper()}": str(value) for name, value in settings.items()}


def study(name, agents, *assignments):
    return [name, "--agents", agents, *(word for each in assignments for word in ("--set", each))]


def run_both(arguments, *options, program=PTXRUN, **settings):
    """Checks that the GPU's summary is the CPU's. Returns the `run` part of it, and ptxrun's profile."""
    done = command(
        "run", *arguments, *options, "--backend", "gpu", "--json", program=program, env=card(profile=1, **settings)
    )
    found = json.loads(done.stdout)
    assert untimed(found) == untimed(summary_of(*arguments, "--backend", "cpu", program=program))
    assert "ptxrun" in found["run"]["device"]
    return found["run"], done.stderr


def events(profile, name):
    return sum(map(int, re.findall(rf"^ +(\d+) +\d+  {name}$", profile, re.MULTILINE)))


def peak_memory(profile):
    return int(re.search(r"(\d+)  peak memory of device 0", profile)[1])


def kernels(profile, name):
    """For each kernel of that name: its launches, its threads, and the warp instructions of its longest launch."""
    rows = re.findall(rf"^ +(\d+) +(\d+) +\d+ +(\d+) +\d+ +\S+% +\S+%  {name}", profile, re.MULTILINE)
    assert rows
    return [tuple(map(int, row)) for row in rows]


@pytest.mark.parametrize(
    "settings",
    [{"card": "h100"}, {"card": "t4", "devices": 2, "warp_order": "reverse", "approx": "farther", "poison": 0xFF}],
    ids=["h100", "two-t4s"],
)
def test_verify_passes_without_a_race_and_reaches_every_learners_kernel(settings):
    done = command("verify", "--agents", 34, program=PTXRUN, env=card(races=1, profile=1, **settings))
    assert " 0 failed" in done.stdout and not re.search(r"skipped +(split, )?gpu", done.stdout)
    assert re.search(r"ok +gpu( 1)?, in a sweep", done.stdout)
    # The interpreter has no built-in study. It is run in test_graphs.py.
    assert re.findall(r"^never launched: (run_(?!.*Interpreter).*)", done.stderr, re.MULTILINE) == []


def test_a_kernel_that_is_not_launched_is_listed():
    _, profile = run_both(study("operant", 3))
    assert "never launched: run_agents<Splittable<AnalysedOldl" in profile


@pytest.mark.parametrize("name", STUDIES)
def test_a_built_in_study_gives_the_cpus_summary_in_little_memory(name):
    agents = 300 if name == "operant" else 40
    run_both(study(name, agents, "first_agent=4294967280", *SHORT.get(name, [])), memory="64M")


def test_several_blocks_wait_for_their_tables():
    run_both(study("throughput", 600, "stop.max_epochs=0.05"), races=1)


@pytest.mark.parametrize("devices", [1, 3])
@pytest.mark.parametrize(
    "arguments",
    [
        ["operant", "--set", "sweep.agents=[17000, 128, 3]", "--set", "sweep.stop.max_steps=[5, 40]"],
        study(
            "oldl", 70, "sweep.learning.rate=[1e-3, 3e-3]", 'sweep.data.source=["full", "diag"]', "data.correlation=0.8"
        ),
        study("artas", 3, 'sweep.puzzle.word=["BIRD", "DIRT", "CAT"]'),
        study(
            "mixture", 5, *SHORT["mixture"], "sweep.data.points=[30, 50]", 'sweep.learner=["batch-dl", "sequential-dl"]'
        ),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_sweep_gives_the_cpus_summary(arguments, devices):
    run_both(arguments, devices=devices)


def test_small_cells_share_their_launches():
    def launches(cells):
        _, profile = run_both(
            study("operant", 20, f"sweep.seed={{from=1, to={cells}, count={cells}}}", "stop.max_steps=60")
        )
        return events(profile, "launch")

    assert launches(400) <= 2 * launches(20)


def test_bench_gives_the_known_digests_and_the_host_seldom_waits_and_steps_stay_short():
    found = json.loads(command("bench", "--seconds", 0, "--json", program=PTXRUN).stdout)
    assert found["backend"] == "gpu"
    assert found["correct"]
    # What the counts were when they were last improved. Another nvcc may differ a little.
    known = {
        "oldl": (30, 0.88, 382),
        "throughput": (7, 0.97, 170),
        "proof": (19, 0.98, 237),
        "sequential-dl": (52, 0.93, 620),
        "batch-dl": (74, 0.87, 624),
        "operant": (46, 0.74, 102),
        "artas": (60, 0.60, 6983),
    }
    for name, counts in found["counts"].items():
        trips, lanes, size = known.pop(name)
        assert 0 < counts["round_trips"] <= trips + 5, name
        assert counts["lanes_used"] >= lanes - 0.03, name
        assert counts["instructions_a_step"] <= 1.05 * size, name
    assert not known


def test_round_trips_do_not_grow_with_the_cells():
    def round_trips(cells):
        sweep = f"sweep.seed={{from=1, to={cells}, count={cells}}}"
        return events(run_both(study("operant", 2, sweep, "stop.max_steps=20"))[1], "round trip")

    assert round_trips(5000) <= round_trips(50)


def test_five_thousand_agents_reach_every_multiprocessor_of_an_h100():
    _, trace = run_both(study("operant", 5000, "stop.max_steps=8"), trace=1)
    grids = re.findall(r"\((\d+), 1, 1\) blocks .* run_agents<", trace)
    assert grids and int(grids[0]) >= 132


def test_splitting_gives_the_cpus_estimate():
    run_both(study("operant", 10, "learning.rate=0.05", "rare.group=64", "rare.agents=1024"), "--batch", 256, races=1)


def test_a_folder_goes_from_one_backend_to_the_other_and_back():
    arguments = ["operant", "--set", "sweep.learning.rate=[0.1, 0.2]", "--set", "output.agents=csv"]
    command("run", *arguments, "--agents", 70, "--backend", "gpu", "--out", "mixed", program=PTXRUN)
    command("resume", "mixed", "--agents", 200, "--backend", "cpu")
    command("resume", "mixed", "--agents", 333, "--backend", "gpu", program=PTXRUN)
    command("run", *arguments, "--agents", 333, "--backend", "cpu", "--out", "whole")
    for name in "agents.npy", "agents.csv", "cells.csv", "curves.csv":
        assert Path("mixed", name).read_bytes() == Path("whole", name).read_bytes()
    assert "as in its stored record" in command("replay", "mixed", 332, "--cell", 1).stderr


@pytest.mark.parametrize("name", ["reward-penalty", "walk", "delta-rule"])
def test_an_outside_rule_gives_the_cpus_summary(name):
    run_both(study(name, 300, "sweep.seed=[1, 2]"), program=PROGRAM.with_name("rules-ptxrun"), races=1)
    run_both(study(name, 33), program=PROGRAM.with_name("rules-ptxrun"), card="t4")


@pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no MPI")
def test_mpi_ranks_share_devices():
    arguments = study("operant", 3000, "learning.rate=0.2")
    launch = ["-n", 3, PTXRUN, "run", *arguments, "--mpi", "--backend", "gpu", "--batch", 200, "--json"]
    found = json.loads(command(*launch, program="mpirun", env=card(devices=2) | MPI).stdout)
    assert untimed(found) == untimed(summary_of(*arguments))
    assert found["run"]["device"].startswith("3 MPI ranks") and "ptxrun" in found["run"]["device"]


def test_python_runs_on_the_gpu_from_two_threads():
    package = Path(shutil.copytree(Path(cogens.__file__).parent, "cogens"))
    shutil.copy(PROGRAM.with_name("libcore-ptxrun.so"), next(package.glob("_core.*.so")))
    script = """
import cogens, concurrent.futures
def run(seed):
    result = cogens.run("operant", agents=90, seed=seed, backend="gpu")
    return result.digest, result.summary["run"]["device"], int(result.agents["steps"].sum())
print(list(concurrent.futures.ThreadPoolExecutor(2).map(run, [1, 2])))
"""
    results = [cogens.run("operant", agents=90, seed=seed, backend="cpu") for seed in (1, 2)]
    expected = [(result.digest, "ptxrun H100", int(result.agents["steps"].sum())) for result in results]
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{expected}\n"


LARGE_AGENTS = [
    "models.full_counts=[20,20,20]",
    "stop.max_epochs=0.01",
    "curves.enabled=false",
    "data.mode=shared",
    "data.points=400",
]


def test_cells_of_one_agent_take_the_memory_of_one_agent():
    # An agent has 8,029 weights of four bytes, and a cell's tables take seven words for each.
    _, profile = run_both(study("oldl", 1, *LARGE_AGENTS, "sweep.seed={from=1, to=40, count=40}"))
    assert peak_memory(profile) < 1.5 * 40 * 8029 * 4 * (1 + 7)


@pytest.mark.parametrize(
    "agents", [["--agents", 200], ["--agents", 4, "--set", "sweep.seed={from=1, to=50, count=50}"]]
)
def test_jobs_are_sized_to_the_free_memory(agents):
    _, profile = run_both(["oldl", *agents, *study("", 0, *LARGE_AGENTS)[3:]], memory="4M")
    assert events(profile, "failed allocation") == 0


def test_jobs_leave_room_for_the_kernels_stack_frames():
    arguments = study("mixture", 2000, 'models.components=["diag","diag","diag","diag","diag"]', "data.points=5")
    arguments += ["--set", "stop.max_epochs=1", "--set", "learning.hold=0", "--set", "curves.enabled=false"]
    _, profile = run_both(arguments, card="t4")
    needed = peak_memory(profile)
    assert needed > 500 << 20  # nearly all of it for the frames
    _, profile = run_both(arguments, card="t4", memory=needed - (1 << 20))
    assert events(profile, "failed allocation") == 0


@pytest.mark.parametrize("left", ["400K", "2M"])
def test_a_run_goes_on_when_another_program_takes_the_memory(left):
    taken = (64 << 20) - int(left[:-1]) * {"K": 1 << 10, "M": 1 << 20}[left[-1]]
    _, profile = run_both(study("oldl", 70, *LARGE_AGENTS, "sweep.seed=[1, 2, 3]"), memory="64M", taken=taken)
    assert events(profile, "failed allocation") > 0


def test_an_agent_that_does_not_fit_is_refused_with_the_remedy():
    done = command(
        "run", *study("oldl", 9, *LARGE_AGENTS), "--backend", "gpu", program=PTXRUN, env=card(memory="100K"), status=1
    )
    assert "too little free memory for one agent" in done.stderr and "--backend cpu" in done.stderr


@pytest.mark.parametrize(("fault", "remedy"), [("busy", "busy or unavailable"), ("old-driver", "update the driver")])
def test_an_unusable_gpu_is_explained_and_the_others_are_used(fault, remedy):
    checks = command("verify", "operant", "--agents", 40, program=PTXRUN, env=card(devices=2, fault=fault)).stdout
    assert re.search(rf"skipped +gpu 0 .*{remedy}", checks)
    assert re.search(r"ok +gpu 1 ", checks) and re.search(r"ok +reference, agents", checks)
    run_both(study("operant", 40), devices=2, fault=fault)
    assert (
        remedy in command("run", "operant", "--backend", "gpu", program=PTXRUN, env=card(fault=fault), status=2).stderr
    )
    assert (
        json.loads(command("bench", "--seconds", 0, "--json", program=PTXRUN, env=card(fault=fault)).stdout)["backend"]
        == "cpu"
    )


@pytest.mark.parametrize(
    "assignments",
    [
        ["mixture", "learning.hold=0"],
        ["batch-dl", "data.mode=stream"],
        ["sequential-dl", "models.box=fixed"],
        ["oldl", "proof.windows=1", "models.box=fixed", "models.full_counts=[1,1,2]", "models.diag_counts=[4,4]"],
    ],
    ids=lambda assignments: assignments[0],
)
def test_no_launch_grows_with_the_data(assignments):
    def longest(points):
        name, *more = assignments
        _, profile = run_both(study(name, 2, *more, f"data.points={points}", "stop.max_epochs=1"))
        return max(row[2] for row in kernels(profile, "run_"))

    assert longest(32_000) < 1.6 * longest(8_000)  # a pass may be half as long again, to reach a mark


def test_a_sweep_is_started_in_slices():
    _, profile = run_both(
        study("operant", 1100, "sweep.seed={from=1, to=250, count=250}", "stop.max_steps=1", "curves.enabled=false")
    )
    [(launches, *_)] = kernels(profile, r"run_cells<Splittable<AnalysedOperant.*\(PassKind\)1>")
    assert launches >= 250 * 1100 / 2**17


def test_threads_that_share_a_cpu_sleep_while_they_wait():
    assert events(run_both(study("operant", 600), "--threads", 1, devices=4)[1], "spinning wait") == 0
    assert events(run_both(study("operant", 600), "--threads", 9, devices=4)[1], "spinning wait") > 0
