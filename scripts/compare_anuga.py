"""Races eddyline's mountain river against ANUGA, each on one thread and from the same settled water.

Usage: pip install anuga numpy; python scripts/compare_anuga.py target/release/eddyline
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import anuga
import numpy as np
from racing import HEADER, RUNS, bench, row

RECIPE = Path(__file__).resolve().parent.parent / "examples" / "recipes" / "mountain.toml"
CELL = 0.25
DISCHARGE = 25.0


def settled_water() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "water.npy"
        subprocess.run([sys.argv[1], "river", RECIPE, "--time", "0", "-o", path], check=True, capture_output=True)
        return np.load(path).astype(float)


def anuga_ms(water: Any) -> float:
    """It has as many triangles as the river has cells, and its fastest scheme."""
    domain = anuga.rectangular_cross_domain(256, 128, len1=128, len2=64)
    domain.set_store(False)
    domain.set_flow_algorithm("DE0")
    columns, rows = (domain.centroid_coordinates / CELL).astype(int).T
    height, depth, along_x, along_y, _ = water[rows, columns].T
    quantities = {"elevation": height - depth, "stage": height, "xmomentum": depth * along_x}
    for name, values in (quantities | {"ymomentum": depth * along_y}).items():
        domain.set_quantity(name, values, location="centroids")
    domain.set_quantity("friction", 0.035)
    wall = anuga.Reflective_boundary(domain)
    domain.set_boundary({"left": wall, "top": wall, "bottom": wall, "right": anuga.Dirichlet_boundary([-10, 0, 0])})
    wet_rows = np.flatnonzero(water[:, 0, 1] > 0.1)
    anuga.Inlet_operator(domain, [[CELL, CELL * wet_rows[0]], [CELL, CELL * wet_rows[-1]]], DISCHARGE)
    # The first second warms it up.
    clock = [time.perf_counter() for _ in domain.evolve(yieldstep=1.0, finaltime=3.0)]
    return 1e3 * (clock[-1] - clock[1]) / 2


def eddyline_ms() -> list[float]:
    """With foam, which ANUGA does not have, and without."""
    return [race["ms"] for race in bench(sys.argv[1], "--only", "river: a second")["comparisons"]]


if __name__ == "__main__":
    start = settled_water()
    runs = [(eddyline_ms(), anuga_ms(start)) for _ in range(RUNS)]
    print(HEADER)
    against = f"ANUGA {anuga.__version__}"
    print(row("A second of its water", against, [(water, theirs) for (_, water), theirs in runs]))
    print(row("The same, and its foam", against, [(both, theirs) for (both, _), theirs in runs]))
