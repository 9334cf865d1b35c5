"""Times pyamg and eddyline on the same 1024² Danish straits system, to the same residual, on one thread each.

Usage: python scripts/compare_pyamg.py target/release/eddyline   (needs PyPI's pyamg and threadpoolctl)
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyamg
from numpy.typing import NDArray
from racing import HEADER, RUNS, bench, row
from scipy import sparse
from threadpoolctl import threadpool_limits

TOLERANCE = 1e-6
SETUPS: dict[str, Callable[..., Any]] = {
    "Ruge-Stüben": pyamg.ruge_stuben_solver,
    "Ruge-Stüben with a second pass": partial(pyamg.ruge_stuben_solver, CF=("RS", {"second_pass": True})),
    "smoothed aggregation": pyamg.smoothed_aggregation_solver,
}


def assemble(cells: NDArray[np.float64]) -> tuple[sparse.csr_matrix, NDArray[np.float64]]:
    """The matrix and right-hand side of the water's cells alone."""
    east, south, ground, rhs = (cells[..., channel].ravel() for channel in range(4))
    index = np.arange(rhs.size).reshape(cells.shape[:2])
    ends = np.concatenate([np.roll(index, -1, axis).ravel() for axis in (1, 0)])
    starts = np.tile(index.ravel(), 2)
    links = sparse.coo_matrix((np.concatenate([east, south]), (starts, ends)), shape=(rhs.size,) * 2).tocsr()
    links = links + links.T
    diagonal = np.asarray(links.sum(axis=1)).ravel() + ground
    water = np.flatnonzero(diagonal)
    matrix = (sparse.diags(diagonal) - links).tocsr()[water][:, water]
    matrix.eliminate_zeros()
    return matrix, rhs[water]


def time_pyamg(setup: Callable[..., Any], matrix: sparse.csr_matrix, rhs: NDArray[np.float64]) -> tuple[float, int]:
    """Milliseconds to set up and to solve with CG, and the iterations."""
    residuals: list[float] = []
    start = time.perf_counter()
    pressure = setup(matrix).solve(rhs, tol=TOLERANCE, accel="cg", residuals=residuals)
    elapsed = time.perf_counter() - start
    if np.linalg.norm(rhs - matrix @ pressure) > 2 * TOLERANCE * np.linalg.norm(rhs):
        sys.exit("pyamg did not converge")
    return 1e3 * elapsed, len(residuals) - 1


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    arguments = ["--only", "Danish", "--sizes", "1024"]
    with tempfile.TemporaryDirectory() as folder:
        system = Path(folder) / "system.npy"
        (ours,) = bench(sys.argv[1], *arguments, "--system", str(system))["solves"]
        matrix, rhs = assemble(np.load(system).astype(np.float64))
    print(f"{rhs.size} unknowns, to a residual of {TOLERANCE}\n\n{HEADER}")
    runs: dict[str, list[tuple[float, float]]] = {}
    threadpool_limits(1)
    for _ in range(RUNS):
        our_ms = bench(sys.argv[1], *arguments)["solves"][0]["solve_ms"]
        for name, setup in SETUPS.items():
            their_ms, iterations = time_pyamg(setup, matrix, rhs)
            against = f"pyamg {pyamg.__version__}, {name}, {iterations} iterations"
            runs.setdefault(against, []).append((our_ms, their_ms))
    for against, times in runs.items():
        print(row(f"The solve, {ours['iterations']} iterations", against, times))


if __name__ == "__main__":
    main()
