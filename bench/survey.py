"""Rates across what users run, on sizes that no kernel was tuned to. docs/performance.md gives the method."""

import argparse
import json
import random
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Row = tuple[str, str]


def grid(full: str, diag: str) -> str:
    return f"--set models.full_counts=[{full}] --set models.diag_counts=[{diag}]"


def data_file(folder: Path, rows: int) -> Path:
    """Three correlated columns."""
    draw = random.Random(rows).gauss
    path = folder / f"{rows}.csv"
    with path.open("w") as file:
        file.write("a,b,c\n")
        for _ in range(rows):
            common = draw(0, 1)
            file.write(",".join(f"{common + draw(0, 0.6):.6f}" for _ in range(3)) + "\n")
    return path


def rows(folder: Path) -> Iterator[Row]:
    """Each row's name, and its arguments to `cogens run`."""
    for study in ["throughput", "oldl", "operant", "sequential-dl", "batch-dl", "mixture"]:
        yield study, study
    yield "operant, 10 arms", "operant --set bandit.means=[0.1,0.18,0.26,0.34,0.42,0.5,0.58,0.66,0.74,0.82]"
    for mode, order in [("own", "replace"), ("shared", "shuffle"), ("shared", "replace"), ("stream", "shuffle")]:
        yield f"oldl, {mode}, {order}", f"oldl --set data.mode={mode} --set data.order={order}"
    yield "oldl, fixed horizon", "oldl --set stop.until=horizon --set stop.max_epochs=7"
    yield "oldl, no curves", "oldl --set curves.enabled=false"
    yield "oldl, with the proof", "oldl --set proof.enabled=true"
    for study, rates, phase in [
        ("oldl", "5e-6,2e-5", "learning.cutoff=9"),
        ("operant", "0.05,0.15", "learning.rate=0.05"),
    ]:
        yield f"{study}, a falling rate", f"{study} --set learning.decay_steps=20000"
        yield f"{study}, regret", f"{study} --set output.regret=true"
        yield f"{study}, phases", f"{study} --set phases=[{{at=777,{phase}}}]"
        yield f"{study}, a population", f"{study} --set population.learning.rate.uniform=[{rates}]"
    for kind in ["npy", "csv"]:
        yield f"oldl, rows as {kind}", f"oldl --set output.agents={kind} --out OUT"
        yield f"operant, rows as {kind}", f"operant --set output.agents={kind} --out OUT"
    two = folder / "two.csv"
    two.write_text("path,kind,cov_1_1,cov_1_2,cov_2_2\nbox,uniform\nbell,gaussian,1,0.8,1\n")
    for count, models in [
        (2, f"--set models.file={two}"),
        (31, grid("3,2,4", "2,3")),
        (511, grid("5,5,12", "14,15")),
        (637, grid("8,9,8", "6,10")),
        (4096, grid("10,10,20", "5,419")),
    ]:
        yield f"oldl, {count} candidates", f"oldl {models}"
    kinds = ",".join(["'full'"] * 7)
    yield "mixture, 7 components", f'mixture --set "models.components=[{kinds}]"'
    for dimensions in [1, 3, 5, 7, 9, 16]:
        for study in ["oldl", "sequential-dl"]:
            yield f"{study}, d = {dimensions}", f"{study} --set data.dimensions={dimensions}"
    for count in [50, 997, 100_003, 1_000_000]:
        yield f"oldl, file of {count} rows", f"oldl --set data.file={data_file(folder, count)}"
    for word in ["CAT", "PLANT", "ELEPHANT", "ARCHITECTURE"]:
        yield f"artas, {word}", f"artas --set puzzle.word={word} --set puzzle.distractors=BFGM"


def run_once(program: Path, arguments: str, agents: int, options: list[str]) -> Json:
    with tempfile.TemporaryDirectory() as out:
        words = [out if word == "OUT" else word for word in shlex.split(arguments)]
        start = time.perf_counter()
        printed = subprocess.check_output([str(program), "run", *words, "--agents", str(agents), "--json", *options])
        seconds = time.perf_counter() - start
    summary = json.loads(printed)
    steps = sum(cell["steps"] for cell in summary["cells"])
    simulation = summary["run"]["simulation_seconds"]
    return {"agents": agents, "steps": steps, "whole": seconds, "simulation": simulation, "digest": summary["digest"]}


def measure(programs: list[Path], arguments: str, seconds: float, repeats: int, options: list[str]) -> list[Json]:
    """Grows the ensemble until the first program simulates for about `seconds`. The programs then take turns."""
    run = run_once(programs[0], arguments, 101, options)
    while run["simulation"] < seconds / 2:
        run = run_once(programs[0], arguments, int(run["agents"] * min(30, seconds / run["simulation"])) | 1, options)
    rounds = [[run_once(program, arguments, run["agents"], options) for program in programs] for _ in range(repeats)]
    return [
        runs[0] | {time: statistics.median(each[time] for each in runs) for time in ("simulation", "whole")}
        for runs in zip(*rounds, strict=True)
    ]


def comparison(ours: Json, theirs: Json) -> str:
    ratio = ours["steps"] / ours["simulation"] / (theirs["steps"] / theirs["simulation"])
    return f" {ratio:.2f}{'' if ours['digest'] == theirs['digest'] else ', with another digest'} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parent.parent / "build/cogens")
    parser.add_argument("--against", type=Path, help="another build of cogens, to give the ratio to its rates")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--seconds", type=float, default=0.5, help="of simulation in each run")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="the rows whose names match this regular expression")
    arguments = parser.parse_args()
    options = ["--backend", arguments.backend] + (["--threads", "1"] if arguments.backend == "cpu" else [])

    programs = [arguments.program] + ([arguments.against] if arguments.against else [])
    header = "| Study | Agents | M steps/s | Agents/s | Outside the simulation, ms |" + " Ratio |" * len(programs[1:])
    print(header + "\n" + "|---" * (4 + len(programs)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, study in rows(Path(folder)):
            if not re.search(arguments.only, name):
                continue
            run, *others = measure(programs, study, arguments.seconds, arguments.repeats, options)
            steps, agents = run["steps"] / run["simulation"] / 1e6, run["agents"] / run["simulation"]
            outside = 1e3 * (run["whole"] - run["simulation"])
            ratios = "".join(comparison(run, other) for other in others)
            print(f"| {name} | {run['agents']:,} | {steps:.4g} | {agents:,.0f} | {outside:.0f} |{ratios}", flush=True)


if __name__ == "__main__":
    main()
