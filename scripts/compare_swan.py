"""Holds a coast's significant wave heights against SWAN's, on one height map, and times both on one thread.

Usage: pip install numpy pillow; python scripts/compare_swan.py target/release/eddyline HEIGHT_MAP

`swan.exe` must be on the path: conda-forge has it. The height map is 16-bit, 800 by 600 m and from -16 to 24 m, with
the open sea along its top, 11 m deep.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from racing import RUNS

# SWAN's cells are 4 m, and its directions 5 degrees. Its spreading is one width for all frequencies, near eddyline's mean.
COLUMNS, ROWS = 200, 150
RECIPE = """grid = {{ size = [200, 150], extent = [800, 600] }}
terrain = {{ height_map = "bed.png", range = [-16, 24] }}
[ocean]
depth = 11
spectrum = {{ height = {height}, period = 10, direction = 90, spreading = 11.5 }}
coast = {{}}
"""
# The picture's top is SWAN's y = 0. There is no wind, bed friction or interaction of waves, which eddyline lacks too.
COMMANDS = """PROJECT 'coast' '1'
MODE STATIONARY TWODIMENSIONAL
CGRID REGULAR 2 2 0 796 596 199 149 CIRCLE 72 0.04 0.6 28
INPGRID BOTTOM REGULAR 2 2 0 199 149 4 4
READINP BOTTOM 1 'depth.txt' 3 0 FREE
BOUND SHAPESPEC JONSWAP 3.3 PEAK DSPR DEGREES
BOUNDSPEC SIDE S CONSTANT PAR {height} 10 90 25
BOUNDSPEC SIDE W CONSTANT PAR {height} 10 90 25
BOUNDSPEC SIDE E CONSTANT PAR {height} 10 90 25
GEN3
OFF QUADRUPL
OFF WCAPPING
BREAKING CONSTANT 1 0.73
BLOCK 'COMPGRID' NOHEADER 'heights.txt' LAYOUT 3 HSIGN
COMPUTE
STOP
"""


def seconds(folder: Path, *command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True, env=os.environ | {"RAYON_NUM_THREADS": "1"})
    return time.perf_counter() - start


def compare(folder: Path, depths: Any, height: float) -> None:
    (folder / "coast.toml").write_text(RECIPE.format(height=height))
    (folder / "INPUT").write_text(COMMANDS.format(height=height))
    bake = [str(Path(sys.argv[1]).resolve()), "ocean", "coast.toml", "--map", "wave-height=heights.npy"]
    ours = statistics.median(seconds(folder, *bake) for _ in range(RUNS))
    theirs = seconds(folder, "swan.exe")
    own = np.load(folder / "heights.npy").reshape(ROWS, COLUMNS)
    swan = np.array((folder / "heights.txt").read_text().split(), float).reshape(ROWS, COLUMNS)
    for name, low, high in [("Over 2 m", 2, np.inf), ("0.5 to 2 m", 0.5, 2)]:
        is_compared = (depths > low) & (depths <= high) & (swan >= 0)
        # SWAN's sides let in the open sea's waves at any depth, so the 100 m beside each is left out.
        is_compared[:, :25] = is_compared[:, -25:] = False
        differences = (own - swan)[is_compared] / height
        figures = [np.mean(differences), np.sqrt(np.mean(differences**2)), np.max(np.abs(differences))]
        shares = " | ".join(f"{it:.1%}" for it in figures)
        print(f"| {height} m | {name} | {shares} | {ours:.1f} s | {theirs:.0f} s |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Image.open(sys.argv[2]) as image:
        shutil.copy(sys.argv[2], Path(scratch) / "bed.png")
        ground = np.array(Image.fromarray(np.array(image, np.float32)).resize((COLUMNS, ROWS), Image.Resampling.BOX))
        bed = 16 - 40 * ground / 65535
        np.savetxt(Path(scratch) / "depth.txt", bed, "%.3f")
        print("| Sea | Depth | Mean | RMS | Worst | eddyline | SWAN |\n|---|---|---|---|---|---|---|")
        for significant in (0.5, 2.0):
            compare(Path(scratch), bed, significant)
