import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("COGENS_PROGRAM", ROOT / "build/cogens")).absolute()
MPI = {  # its ranks are all here, and may be root's
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
}


def command(*arguments, program=PROGRAM, status=0, **more):
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False, **more)
    assert done.returncode == status, done.stderr
    return done


def summary_of(*arguments, **more):
    return json.loads(command("run", *arguments, "--json", **more).stdout)


def untimed(summary):
    return {name: part for name, part in summary.items() if name != "run"}


def correlated_points(rows=150):
    return np.random.default_rng(1).multivariate_normal([50, -3], [[16, 1.7], [1.7, 0.25]], rows)


def write_csv(path, points, names):
    np.savetxt(path, points, "%.17g", ",", header=",".join(names), comments="")
