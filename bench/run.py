"""Times cogens beside the baselines, in one run on one machine. docs/performance.md gives the method."""

import argparse
import importlib.util
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SCALES = {"steps": ("M", 1e6), "agents": ("k", 1e3)}


@dataclass
class Workload:
    """Something to time. `measure` returns its units per second."""

    name: str
    measure: Callable[[], float]
    baseline: str = ""
    unit: str = "steps"
    rates: list[float] = field(default_factory=list)


def output_of(*command: object) -> str:
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True).stdout


class Cogens:
    def __init__(self, program: Path) -> None:
        self.program = program
        self.digests: dict[tuple[str, int], str] = {}
        self.devices: set[str] = set()

    def command(self, study: str, agents: int, options: str) -> list[str]:
        return [str(self.program), "run", *shlex.split(study), "--agents", str(agents), *options.split()]

    def supports(self, options: str) -> bool:
        return subprocess.run(self.command("operant", 1, options), capture_output=True).returncode == 0

    def simd_targets(self) -> list[str]:
        return [name for name in ["avx512", "avx2", "neon"] if self.supports(f"--simd {name}")]

    def rate(self, study: str, agents: int, options: str, unit: str = "steps") -> Callable[[], float]:
        """The rate counts allocation, statistics and transfers. Every run of a study must give the same digest."""

        def measure() -> float:
            summary: Json = json.loads(output_of(*self.command(study, agents, options), "--json"))
            if self.digests.setdefault((study, agents), summary["digest"]) != summary["digest"]:
                sys.exit(f"{study} gave another digest with {options}")
            self.devices.add(summary["run"]["device"].split(",")[0])
            return float(summary["cells"][0][unit] / summary["run"]["simulation_seconds"])

        return measure

    def seconds(self, study: str, agents: int) -> float:
        """Of the whole command."""
        start = time.perf_counter()
        output_of(*self.command(study, agents, ""))
        return time.perf_counter() - start


def baseline_rate(*command: object, unit: str = "steps") -> Callable[[], float]:
    """The fastest of the forms that a baseline prints."""
    return lambda: max(float(json.loads(line)[f"{unit}_per_second"]) for line in output_of(*command).splitlines())


def build_baseline(source: Path, binary: Path) -> Path | None:
    """With the flags at the top of its source. Without nvcc, a binary that was built elsewhere is used."""
    if shutil.which("nvcc"):
        flags = ["-O3", "-std=c++20", "-arch=sm_90", "--use_fast_math", "-Xcompiler", "-march=native"]
        output_of("nvcc", *flags, source, "-o", binary)
    return binary if binary.exists() else None


def cpu_workloads(cogens: Cogens, plain: Path | None) -> list[Workload]:
    baseline = "baseline, 1 core"
    workloads = [Workload(baseline, baseline_rate(plain, "cpu", 3000))] if plain else []
    for simd in cogens.simd_targets():
        for study, agents in [("throughput", 32_768), ("oldl", 49_152)]:
            rate = cogens.rate(study, agents, f"--simd {simd} --threads 1")
            workloads.append(Workload(f"{study}, {simd}, 1 core", rate, baseline))
    one = "throughput, 1 thread"
    workloads.append(Workload(one, cogens.rate("throughput", 65_536, "--backend cpu --threads 1")))
    workloads.append(
        Workload("throughput, 2 threads", cogens.rate("throughput", 65_536, "--backend cpu --threads 2"), one)
    )
    workloads.append(Workload("proof, 1 core", cogens.rate("proof", 32_768, "--backend cpu --threads 1"), one))
    return workloads


def gpu_workloads(cogens: Cogens, plain: Path | None, jax: Path) -> list[Workload]:
    baseline = "baseline gpu-shared"
    workloads = [Workload(baseline, baseline_rate(plain, "gpu-shared", 1_000_000))] if plain else []
    throughput = cogens.rate("throughput", 40_000_000, "--backend gpu")
    workloads.append(Workload("throughput, GPU", throughput, baseline))
    workloads.append(Workload("oldl, GPU", cogens.rate("oldl", 40_000_000, "--backend gpu"), baseline))
    workloads.append(Workload("proof, GPU", cogens.rate("proof", 40_000_000, "--backend gpu"), "throughput, GPU"))
    if importlib.util.find_spec("jax"):
        workloads.append(Workload("baseline JAX", baseline_rate(sys.executable, jax, 1_000_000)))
        workloads.append(Workload("throughput, GPU, again", throughput, "baseline JAX"))
    return workloads


def hunt_workloads(cogens: Cogens, plain: Path | None, font: Path | None, backend: str) -> list[Workload]:
    on_gpu = backend == "gpu"
    place, scale, baseline_agents = ("GPU", 500, 1_000_000) if on_gpu else ("1 core", 1, 1000)
    baseline = f"artas baseline, {place}"
    workloads = []
    if plain:
        workloads.append(
            Workload(baseline, baseline_rate(plain, backend, baseline_agents, unit="agents"), "", "agents")
        )

    def add(name: str, agents: int, study: str, options: str, against: str = "") -> None:
        rate = cogens.rate(study, agents * scale, f"--backend {backend} --threads 1 {options}", "agents")
        workloads.append(Workload(f"{name}, {place}", rate, against, "agents"))

    if on_gpu:
        add("artas", 24_000, "artas", "", baseline)
    for simd in [] if on_gpu else cogens.simd_targets():
        add(f"artas, {simd}", 24_000, "artas", f"--simd {simd}", baseline)
    if font:
        letters = "--set puzzle.word=bird --set puzzle.distractors=cfglmnt"
        add("artas, bird, font file", 12_000, f"artas {letters} --set puzzle.font={shlex.quote(str(font))}", "")
    return workloads


def dl_workloads(cogens: Cogens, faithful: Path | None, sklearn: Path, backend: str) -> list[Workload]:
    place, scale = ("GPU", 1000) if backend == "gpu" else ("1 core", 1)
    options = f"--backend {backend} --threads 1"
    workloads = []
    for learner, dimensions, agents in [
        ("sequential-dl", 2, 60_000),
        ("sequential-dl", 4, 30_000),
        ("sequential-dl", 16, 6000),
        ("batch-dl", 2, 4000),
    ]:
        name, study = f"{learner}, d = {dimensions}", f"{learner} --set data.dimensions={dimensions}"
        if backend == "cpu":
            workloads.append(
                Workload(f"{name}, reference", cogens.rate(study, agents // 30, "--backend reference --threads 1"))
            )
        workloads.append(
            Workload(f"{name}, {place}", cogens.rate(study, agents * scale, options), f"{name}, reference")
        )
    if faithful and backend == "cpu" and importlib.util.find_spec("sklearn"):
        workloads.append(
            Workload("scikit-learn", baseline_rate(sys.executable, sklearn, faithful, unit="agents"), "", "agents")
        )
        study = f"mixture --set data.file={shlex.quote(str(faithful))} --set models.components=[\\'full\\',\\'full\\']"
        for learner in ("batch-dl", "sequential-dl"):
            rate = cogens.rate(f"{study} --set learner={learner}", 1000, options, "agents")
            workloads.append(Workload(f"Old Faithful, {learner}", rate, "scikit-learn", "agents"))
    return workloads


def time_workloads(workloads: list[Workload], repeats: int) -> list[Json]:
    """In rounds, so that a change in the machine's speed touches all of them alike."""
    for _ in range(repeats):
        for workload in workloads:
            workload.rates.append(workload.measure())
    medians = {workload.name: statistics.median(workload.rates) for workload in workloads}
    rows = []
    print(f"{'workload':34}{'rate':>10}{'':11}{'range':>20}  ratio")
    for workload in workloads:
        median = medians[workload.name]
        ratio = median / medians[workload.baseline] if workload.baseline in medians else None
        prefix, scale = SCALES[workload.unit]
        spread = f"{min(workload.rates) / scale:.2f} to {max(workload.rates) / scale:.2f}"
        against = f"{ratio:.2f}x {workload.baseline}" if ratio else ""
        print(f"{workload.name:34}{median / scale:10.2f} {prefix} {workload.unit + '/s':8}{spread:>20}  {against}")
        rows.append({key: getattr(workload, key) for key in ("name", "unit", "rates", "baseline")} | {"ratio": ratio})
    return rows


def main() -> None:
    here = Path(__file__).parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=here.parent / "build/cogens")
    parser.add_argument("--baselines", type=Path, default=here / "baselines", help="the folder of their sources")
    parser.add_argument("--font", type=Path, help="a BDF font with lower case, such as 8x13.bdf of X11")
    parser.add_argument("--faithful", type=Path, help="Old Faithful as CSV, to race scikit-learn if it is installed")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--json", type=Path, help="a file for the measurements")
    arguments = parser.parse_args()

    cogens = Cogens(arguments.program.resolve())
    for study in ["throughput", "oldl", "artas", "sequential-dl"]:
        print(study, output_of(cogens.program, "verify", study).splitlines()[-1])
    plain = build_baseline(arguments.baselines / "oldl_plain.cu", cogens.program.parent / "oldl_plain")
    plain_hunt = build_baseline(arguments.baselines / "artas_plain.cu", cogens.program.parent / "artas_plain")
    if not plain:
        print("The baselines need nvcc, so there are no ratios to them.")
    workloads = cpu_workloads(cogens, plain) + hunt_workloads(cogens, plain_hunt, arguments.font, "cpu")
    sklearn = here / "baselines/mixture_sklearn.py"
    workloads += dl_workloads(cogens, arguments.faithful, sklearn, "cpu")
    if cogens.supports("--backend gpu"):
        workloads += gpu_workloads(cogens, plain, arguments.baselines / "oldl_jax.py")
        workloads += hunt_workloads(cogens, plain_hunt, arguments.font, "gpu")
        workloads += dl_workloads(cogens, None, sklearn, "gpu")
    else:
        print("There is no GPU, so there are no GPU rows.")
    record: Json = {"workloads": time_workloads(workloads, arguments.repeats)}

    record["small_run_seconds"] = statistics.median(cogens.seconds("oldl", 1000) for _ in range(11))
    print(f"oldl, 1000 agents, whole command: {record['small_run_seconds']:.3f} s")
    if cogens.supports("--backend gpu"):
        record["billion_seconds"] = cogens.seconds("oldl", 10**9)
        print(f"oldl, 10^9 agents, whole command: {record['billion_seconds']:.1f} s")
    record |= {
        "devices": sorted(cogens.devices),
        "cpus": os.cpu_count(),
        "version": output_of(cogens.program, "--version").strip(),
    }
    print("on", ", ".join(record["devices"]))
    if arguments.json:
        arguments.json.write_text(json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    main()
