"""What sweeps, checkpoints, rows, size and each interface cost, as whole runs. docs/performance.md gives the method."""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

CELLS = "--agents 1000 --set sweep.seed={from=1,to=1000,count=1000}"

# Prints the median seconds by which a call outlasts the run inside it.
PYTHON_CALLS = """
import statistics, sys, time, cogens
agents, calls = map(int, sys.argv[1:])
whole, inside = [], []
for _ in range(calls):
    start = time.perf_counter()
    inside.append(cogens.run("oldl", agents=agents, threads=1, backend="cpu").summary["run"]["seconds"])
    whole.append(time.perf_counter() - start)
print(statistics.median(a - b for a, b in zip(whole, inside)))
"""


class Runner:
    def __init__(self, program: Path, backend: str, repeats: int) -> None:
        self.program, self.backend, self.repeats = program, backend, repeats

    def run(self, arguments: str) -> tuple[float, float]:
        """The seconds and the peak megabytes of the whole command. OUT stands for a new folder."""
        with tempfile.TemporaryDirectory() as scratch:
            peak = Path(scratch, "peak")
            words = [f"{scratch}/out" if word == "OUT" else word for word in shlex.split(arguments)]
            command = ["time", "-f", "%M", "-o", str(peak), str(self.program), "run", *words, "--backend", self.backend]
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            return time.perf_counter() - start, int(peak.read_text()) * 1024 / 1e6

    def compare(self, name: str, first: str, second: str) -> None:
        """In alternation, so that a change in the machine's speed touches both alike."""
        pairs = [(self.run(first), self.run(second)) for _ in range(self.repeats)]
        plain, other = (statistics.median(pair[i][0] for pair in pairs) for i in (0, 1))
        ratios = sorted(b[0] / a[0] for a, b in pairs)
        spread = f"{statistics.median(ratios):.3f} ({ratios[0]:.3f} to {ratios[-1]:.3f})"
        print(f"| {name} | {plain:.3f} | {other:.3f} | {spread} | {pairs[0][1][1]:.0f} |", flush=True)


def overheads(runner: Runner) -> None:
    print("| Cost of | Without, s | With, s | Ratio | Peak MB |\n|---|---|---|---|---|")
    for study in ["throughput", "oldl", "operant"]:
        runner.compare(f"1,000 cells of {study}", f"{study} --agents 1e6", f"{study} {CELLS}")
    for name, rows in [("checkpoints", "none"), ("checkpoints and rows", "npy")]:
        study = f"oldl --agents 3e5 --set output.agents={rows}"
        runner.compare(name, study, f"{study} --out OUT")


def sizes(runner: Runner) -> None:
    print("| Study | Seconds | Peak MB |\n|---|---|---|")
    studies = [f"operant --agents 1e{power}" for power in (3, 5, 7, 8)]
    studies += [f"operant --agents 1e{power} --set output.agents=npy --out OUT" for power in (6, 7)]
    studies += [f"throughput --agents 256 --set stop.max_epochs={epochs}" for epochs in (10, 10_000)]
    most_cells = "--set sweep.learning.rate={from=0.01,to=0.1,count=1000} --set sweep.seed={from=1,to=100,count=100}"
    studies += [f"operant --agents 10 {most_cells}{folder}" for folder in ("", " --out OUT")]
    for study in [*studies, f"oldl {CELLS} --out OUT"]:
        seconds, peak = runner.run(study)
        print(f"| `{study}` | {seconds:.3f} | {peak:.0f} |", flush=True)


def interfaces(runner: Runner) -> None:
    """The library's own `seconds` is what a call from C++ takes."""
    print("| Agents of oldl | C++, ms | The command adds | Python adds |\n|---|---|---|---|")
    for agents, calls in (16, 200), (50_000, 3):
        inside, added = [], []
        for _ in range(calls):
            command = [str(runner.program), *f"run oldl --agents {agents} --threads 1 --backend cpu --json".split()]
            start = time.perf_counter()
            printed = subprocess.check_output(command)
            whole = time.perf_counter() - start
            inside.append(json.loads(printed)["run"]["seconds"])
            added.append(whole - inside[-1])
        python = subprocess.check_output([sys.executable, "-c", PYTHON_CALLS, str(agents), str(calls)])
        times = statistics.median(inside), statistics.median(added), float(python)
        print(f"| {agents:,} | " + " | ".join(f"{1e3 * seconds:.2f}" for seconds in times) + " |")


def main() -> None:
    tables: dict[str, Callable[[Runner], None]] = {"overheads": overheads, "sizes": sizes, "interfaces": interfaces}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parent.parent / "build/cogens")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tables", nargs="+", choices=list(tables), default=list(tables))
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](Runner(arguments.program, arguments.backend, arguments.repeats))
        print()


if __name__ == "__main__":
    main()
