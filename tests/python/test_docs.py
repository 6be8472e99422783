"""The code blocks of the README and the manual. docs/building.md has the rules."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from matplotlib import pyplot
from support import MPI, PROGRAM, ROOT, correlated_points, write_csv

BLOCK = re.compile(r"^(?:<!-- (file|not run): (.+) -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
PROGRAMS = {"cogens": Path(sys.executable).with_name("cogens"), "build/cogens": PROGRAM}


class Block(NamedTuple):
    mark: str
    remark: str
    language: str
    text: str


def write_script(path, line):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\nexec {line}\n")
    Path(path).chmod(0o755)


def write_font(path):
    """Glyphs of random ink, for Latin and Greek letters."""
    random = np.random.default_rng(1)
    codes = [*range(0x41, 0x7B), *range(0x3B1, 0x3CA)]
    glyphs = "".join(
        f"STARTCHAR {code}\nENCODING {code}\nBBX 6 8 0 0\nBITMAP\n"
        + "".join(f"{4 * row:02X}\n" for row in random.integers(1, 64, 8))
        + "ENDCHAR\n"
        for code in codes
    )
    Path(path).write_text(f"STARTFONT 2.1\nFONTBOUNDINGBOX 8 13 0 0\nCHARS {len(codes)}\n{glyphs}ENDFONT\n")


def prepare_folder():
    """With what the pages take their reader to have."""
    shutil.copytree(ROOT / "examples", "examples")
    write_csv("points.csv", correlated_points(), ["length", "width"])
    clusters = correlated_points() + np.arange(150)[:, None] % 2 * [9, 5]
    write_csv("faithful.csv", clusters, ["eruptions", "waiting"])
    write_font("8x13.bdf")
    small = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("small_cogens.py"))])
    for name, program in PROGRAMS.items():
        both = f'${{FULL_SIZE-{small}}} {shlex.quote(str(program))} "$@"'
        write_script(name if "/" in name else f"bin/{name}", both)
    write_script("bin/make", f'{shutil.which("make")} --dry-run --directory {shlex.quote(str(ROOT))} "$@"')
    Path("build/cmake_install.cmake").symlink_to(PROGRAM.with_name("cmake_install.cmake"))
    write_script("bin/srun", '"$@"')
    for name in "pip", "git", "sudo", "sbatch":  # which would change the machine
        write_script(f"bin/{name}", f"sh -c 'echo a block with {name} must be marked: not run >&2; false'")


def shell(text, **variables):
    environment = (
        os.environ | MPI | {"HOME": str(Path.cwd()), "PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}"} | variables
    )
    arguments = ["bash", "-e", "-o", "pipefail", "-c", text]
    done = subprocess.run(arguments, env=environment, stdout=subprocess.PIPE, text=True, timeout=300, check=False)
    assert done.returncode == 0, text
    return done.stdout


def run_sh(text):
    array = re.search(r"^#SBATCH --array=(\d+)-(\d+)", text, re.MULTILINE)
    tasks = range(int(array[1]), int(array[2]) + 1) if array else [0]
    for task in tasks:
        shell(text, SLURM_ARRAY_TASK_ID=str(task), SLURM_ARRAY_TASK_COUNT=str(len(tasks)))


def run_console(text):
    for typed, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        printed = shell(typed, FULL_SIZE="")
        lines = ("(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
        assert re.search("^" + "".join(lines), printed, re.MULTILINE), f"{typed}\n{printed}"


def run_page(page):
    """Returns how many blocks ran."""
    prepare_folder()
    names, count = {}, 0
    for block in map(Block._make, BLOCK.findall(page)):
        if block.mark == "file":
            Path(block.remark).write_text(block.text)
        if block.mark == "not run" or ("mpirun" in block.text and not shutil.which("mpirun")):
            if block.language == "sh":
                subprocess.run(["bash", "-n", "-c", block.text], check=True)
            continue
        match block.language:
            case "sh":
                run_sh(block.text)
            case "console":
                run_console(block.text)
            case "toml":
                Path("block.toml").write_text(block.text)
                shell("build/cogens run block.toml")
            case "python":
                exec(block.text, names)
                pyplot.close("all")
            case _:
                continue
        count += 1
    return count


PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if re.search("```[sctp]", page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run(page):
    run_page(page.read_text())


def test_a_sound_page_passes():
    page = "<!-- file: a.toml -->\n```toml\nseed = 2\n```\n```console\n$ cogens run a.toml --agents 70\n{}\n...\n```\n"
    assert run_page(page.format("oldl, seed 2, source full, rate 1e-05: 70 agents")) == 2


@pytest.mark.parametrize(
    "page",
    [
        "```sh\ncogens run oldl --set no.such=key\ntrue\n```\n",
        "```sh\nmake no-such-target\n```\n",
        "```sh\npip --version\n```\n",
        "```console\n$ build/cogens run oldl --agents 70\noldl, seed 1, source full, rate 1e-05: 64 agents\n...\n```\n",
        "```toml\nagent = 3\n```\n",
        "```python\nassert False\n```\n",
    ],
)
def test_a_faulty_page_fails(page):
    with pytest.raises(AssertionError):
        run_page(page)
