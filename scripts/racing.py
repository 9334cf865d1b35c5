"""What the comparisons share. A shared machine's speed drifts, so each ratio is the median of separate runs."""

import json
import subprocess
from typing import Any

RUNS = 5
HEADER = "| Work | ms | Against | ms | Gain | Its range |\n|---|---|---|---|---|---|"


def bench(binary: str, *arguments: str) -> Any:
    """The results of one run of `eddyline bench`."""
    return json.loads(subprocess.run([binary, "bench", "--json", *arguments], check=True, capture_output=True).stdout)


def row(work: str, against: str, runs: list[tuple[float, float]]) -> str:
    """Each run is eddyline's time and the other's, in ms. The times shown are those of the run of median gain."""
    by_gain = sorted((theirs / ours, ours, theirs) for ours, theirs in runs)
    gain, ours, theirs = by_gain[len(by_gain) // 2]
    spread = f"{by_gain[0][0]:.2f} to {by_gain[-1][0]:.2f}"
    return f"| {work} | {ours:.2f} | {against} | {theirs:.2f} | {gain:.2f}× | {spread} |"
