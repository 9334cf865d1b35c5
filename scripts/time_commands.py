"""Times whole commands on the shipped recipes, from recipe to file, with their peak memory.

Usage: python scripts/time_commands.py target/release/eddyline
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from racing import RUNS

RECIPES = Path(__file__).resolve().parent.parent / "examples" / "recipes"
COMMANDS = [
    "flow --size 4096 -o flow.png",
    "flow straits.toml -o flow.png",
    "flow straits.toml --size 4096 -o flow.png",
    "river mountain.toml --time 0 -o water.npy",
    "river mountain.toml -o flow.png -o water.glb",
    "ocean open-sea.toml --frames 240 -o sea.exr",
    "ocean headland.toml -o headland.coast",
    "noise --size 1024 -o noise.png",
    "noise --size 10240 -o noise.png",
    "noise --size 10240 -o noise.npy",
    "noise --size 10240 -o noise.exr",
]


def measure(binary: Path, command: str) -> tuple[float, float]:
    """Seconds, and MiB."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(RECIPES, folder, dirs_exist_ok=True)
        start = time.perf_counter()
        process = subprocess.Popen([binary, *command.split()], cwd=folder, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"eddyline {command} failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    (binary,) = sys.argv[1:]
    print("| `eddyline` … | Seconds | Their range | Peak memory, MiB |\n|---|---|---|---|")
    for command in COMMANDS:
        times, peaks = zip(*(measure(Path(binary).resolve(), command) for _ in range(RUNS)), strict=True)
        spread = f"{min(times):.2f} to {max(times):.2f}"
        print(f"| `{command}` | {statistics.median(times):.2f} | {spread} | {max(peaks):.0f} |", flush=True)


if __name__ == "__main__":
    main()
