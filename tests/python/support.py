import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("COGENS_PROGRAM", ROOT / "build/cogens")).absolute()


def command(*arguments, program=PROGRAM, status=0, **more):
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False, **more)
    assert done.returncode == status, done.stderr
    return done


def summary_of(*arguments, **more):
    return json.loads(command("run", *arguments, "--json", **more).stdout)


def correlated_points(rows=150):
    return np.random.default_rng(1).multivariate_normal([50, -3], [[16, 1.7], [1.7, 0.25]], rows)


def write_csv(path, points, names):
    np.savetxt(path, points, "%.17g", ",", header=",".join(names), comments="")
