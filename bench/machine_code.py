"""Counts the machine instructions on the usual path of a step, for sm_90. docs/performance.md gives the method."""

import argparse
import re
import subprocess
from collections import deque
from pathlib import Path

STEPS = 4  # in one turn of the loop
ISSUED = 132 * 4 * 32 * 1.98e9  # instructions of a thread that an H100 SXM can issue in a second

# A kernel's name, and instructions that one turn must have: the search of the urn, and the making of the points.
KERNELS = {
    "throughput": (
        r"run_agents<.*Plain<\w+::Splittable<.*ResampledFeed",
        {"LDS.64": 4, "IMAD.WIDE": 20, "VIMNMX3": 12},
    ),
    "oldl": (r"run_agents<.*Plain<\w+::Splittable<.*UrnTree<3.*OwnFeed", {"MUFU.RSQ": 4, "IMAD.HI": 36, "VIMNMX3": 12}),
}


def kernels_in(program: Path) -> dict[str, dict[int, str]]:
    """Each kernel's instructions, by address."""
    listing = subprocess.check_output(["cuobjdump", "-sass", "-arch", "sm_90", program], text=True)
    parts = [part.partition("\n") for part in listing.split("Function : ")[1:]]
    names = subprocess.check_output(["c++filt"], input="\n".join(name for name, _, _ in parts), text=True)
    return {
        name: {int(address, 16): text for address, text in re.findall(r"/\*([0-9a-f]{4,})\*/\s+(.*?);", body)}
        for name, (_, _, body) in zip(names.splitlines(), parts, strict=True)
    }


def successors(address: int, text: str) -> list[int]:
    if branch := re.search(r"\bBRA\b.*0x([0-9a-f]+)", text):
        return [int(branch[1], 16)] + ([address + 16] if re.search(r"^@|BRA\S* !?U?[PR]", text) else [])
    return [] if re.match("EXIT|RET|CALL", text) else [address + 16]


def shortest_turn(code: dict[int, str], start: int, needed: dict[str, int]) -> list[str]:
    """The shortest way from an instruction back to itself that has the needed ones; empty if there is none."""
    first, last = (start, (0,) * len(needed)), (start, tuple(needed.values()))
    before = {first: first}
    waiting = deque([first])
    while waiting and last not in before:
        address, counts = place = waiting.popleft()
        counts = tuple(min(most, n + (name in code[address])) for n, (name, most) in zip(counts, needed.items()))
        for following in successors(address, code[address]):
            if following in code and (following, counts) not in before:
                before[following, counts] = place
                waiting.append((following, counts))
    turn = []
    while last in before and last != first:
        last = before[last]
        turn.append(code[last[0]])
    return turn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parent.parent / "build/cogens")
    kernels = kernels_in(parser.parse_args().program)
    print("| Study | Instructions a step | Spills in the kernel | Limit, G steps/s |\n|---|---|---|---|")
    for study, (pattern, needed) in KERNELS.items():
        [code] = [code for name, code in kernels.items() if re.search(pattern, name)]
        starts = [address for address, text in code.items() if next(iter(needed)) in text]
        length = min(len(turn) for start in starts if (turn := shortest_turn(code, start, needed))) / STEPS
        spills = sum("STL" in text for text in code.values())
        print(f"| `{study}` | {length:.1f} | {spills} | {ISSUED / length / 1e9:.0f} |")


if __name__ == "__main__":
    main()
