"""Runs PROGRAM ARGUMENT... as the manual's `sh` blocks are tested: with few agents, and little time."""

import os
import sys
from pathlib import Path

AGENTS = 64


def with_option(arguments, name, value):
    at = arguments.index(name) if name in arguments else len(arguments)
    return [*arguments[:at], name, str(value), *arguments[at + 2 :]]


def shrunk(arguments):
    match arguments:
        case ["run" | "verify", *rest]:
            study = Path(rest[0]).read_text() if rest and Path(rest[0]).is_file() else ""
            splits = "rare.enabled=true" in rest or "[rare]\nenabled = true" in study
            return with_option(arguments, "--agents", AGENTS) + ["--set", "rare.agents=4096"] * splits
        case ["resume", *rest] if "--agents" in rest:
            return with_option(arguments, "--agents", 2 * AGENTS)
        case ["reproduce", *_]:
            return with_option(arguments, "--seconds", 0)
        case ["replay", folder, agent, *rest]:
            return ["replay", folder, str(int(agent) % AGENTS), *rest]
    return arguments


if __name__ == "__main__":
    os.execv(sys.argv[1], [sys.argv[1], *shrunk(sys.argv[2:])])
