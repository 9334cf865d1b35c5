"""Races eddyline's tracers against NVIDIA Warp's curlnoise, each on one CPU thread.

Usage: pip install warp-lang numpy; python scripts/compare_warp.py target/release/eddyline
"""

import statistics
import sys
import time
from typing import Any

import numpy as np
import warp as wp
from racing import HEADER, RUNS, bench, row

POINTS = 1 << 20


def advance(points: Any, seed: wp.uint32) -> None:
    index = wp.tid()
    points[index] += 0.1 * wp.curlnoise(seed, points[index] / 32.0, wp.uint32(3), 2.0, 0.5)


def warp_ms() -> float:
    # Warp reads a kernel's types from its annotations, and they are values that mypy cannot take.
    advance.__annotations__["points"] = wp.array(dtype=wp.vec3)
    kernel = wp.kernel(advance, enable_backward=False)
    points = wp.array(np.random.default_rng(1).uniform(0, 64, (POINTS, 3)), dtype=wp.vec3, device="cpu")
    runs = []
    for _ in range(6):
        start = time.perf_counter()
        wp.launch(kernel, dim=POINTS, inputs=[points, wp.uint32(7)], device="cpu")
        runs.append(1e3 * (time.perf_counter() - start))
    return statistics.median(runs[1:])


def eddyline_ms() -> float:
    (race,) = bench(sys.argv[1], "--only", "tracers:")["comparisons"]
    return float(race["ms"])


if __name__ == "__main__":
    runs = [(eddyline_ms(), warp_ms()) for _ in range(RUNS)]
    print(HEADER)
    print(row("An Euler step of 2²⁰ tracers", f"NVIDIA Warp {wp.__version__}'s curlnoise", runs))
