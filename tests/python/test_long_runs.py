"""Progress, Ctrl-C, threads and memory."""

import signal
import sys
import threading
import time
from _thread import interrupt_main
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PROGRAM, command

import cogens


class Enough(Exception):
    pass


def seconds_to_stop(work):
    """From a Ctrl-C that comes 0.3 s into it. Time in which other programs had the processors is left out."""
    pressed = []
    timer = threading.Timer(0.3, lambda: (pressed.extend([time.monotonic(), time.process_time()]), interrupt_main()))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
        return min(time.monotonic() - pressed[0], time.process_time() - pressed[1])
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_stops_a_run_within_a_second_and_leaves_its_folder():
    assert seconds_to_stop(lambda: cogens.run("oldl", agents=10**9, out="results", progress=False)) < 1
    result = cogens.load("results")
    assert not result.summary["run"]["complete"]
    assert "incomplete" in str(result)


def test_ctrl_c_stops_reproduce_and_replay():
    assert seconds_to_stop(lambda: cogens.reproduce(1e5)) < 1
    cogens.run("operant", agents=1, set={"stop.until": "horizon", "stop.max_steps": 5e6}, out="results")
    assert seconds_to_stop(lambda: cogens.replay("results", 0)) < 1


def test_a_run_that_its_progress_function_stops_can_be_resumed():
    def stop(progress):
        assert 0 <= progress.fraction < 1
        raise Enough

    with pytest.raises(Enough):
        cogens.run("oldl", agents=16_000, threads=1, out="results", progress=stop)
    assert cogens.load("results").cell()["agents"] < 16_000
    assert cogens.resume("results").digest == cogens.run("oldl", agents=16_000).digest


def test_two_threads_are_inside_their_runs_at_once():
    both = threading.Barrier(2, timeout=30)

    def meet(_):
        both.wait()
        raise Enough

    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(cogens.run, name, agents=10**9, threads=1, progress=meet) for name in ("oldl", "artas")]
        assert [type(run.exception()) for run in runs] == [Enough] * 2
        digests = list(pool.map(lambda seed: cogens.run("oldl", agents=500, seed=seed).digest, [1, 2, 1, 2]))
    assert digests[:2] == digests[2:] == [cogens.run("oldl", agents=500, seed=seed).digest for seed in (1, 2)]


def test_python_goes_on_during_a_run():
    ticks = []

    def count(progress):
        if progress.seconds > 0.3:
            raise Enough

    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(cogens.run, "oldl", agents=10**9, threads=1, progress=count)
        while not run.done():
            ticks.append(time.sleep(0.001))
    assert len(ticks) > 30  # with the GIL held between calls of `count`, there would be about three


def test_a_notebook_gets_a_progress_line_that_is_then_erased(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    with cogens._progress.reporter(True) as report:
        report(0.25, 10.0, 1000)
    assert [line.strip() for line in capsys.readouterr().err.split("\r")] == ["cogens:  25%, 30 s left", "", ""]


def test_ctrl_c_stops_the_planning_of_a_large_cell():
    keys = {"data.dimensions": 16, "data.mode": "shared", "data.points": 100_000, "models.full_counts": [40, 40, 40]}
    assert seconds_to_stop(lambda: cogens.run("oldl", set=keys, progress=False)) < 1


def test_the_largest_sweep_would_need_under_500_megabytes():
    # A small process starts the command, since a child's peak begins at its parent's size.
    peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
    peak += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1000)"

    def megabytes(cells):
        sweep = f"sweep.learning.rate={{from=0.05, to=0.1, count={cells}}}"
        arguments = ["run", "operant", "--agents", 2, "--set", sweep, "--backend", "cpu", "--threads", 2]
        return float(command("-c", peak, PROGRAM, *arguments, program=sys.executable).stdout)

    fewer, more = megabytes(13_000), megabytes(26_000)
    assert fewer + (more - fewer) * 87 / 13 < 500
