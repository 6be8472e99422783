"""What Python adds to a run: a call's time, less the time that the library reports for the same run."""

import statistics
import time

import cogens

for agents, calls in (16, 200), (50_000, 3):
    added, own = [], []
    for _ in range(calls):
        start = time.perf_counter()
        result = cogens.run("oldl", agents=agents, threads=1, backend="cpu")
        own.append(result.summary["run"]["seconds"])
        added.append(time.perf_counter() - start - own[-1])
    print(f"{agents} agents: {statistics.median(own):.4f} s, and Python adds {1e3 * statistics.median(added):.2f} ms")
