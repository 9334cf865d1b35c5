"""Times whole commands on large levels, which it makes: meshes, a mask, and crowds of circles and vortices.

Usage: python scripts/time_levels.py target/release/eddyline
"""

import json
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

EXTENT = 1024
# This many corners a side make a million triangles.
CORNERS = 709
CURRENT = "[[flow.uniform]]\nvelocity = [1, 0]\n"


def hills() -> tuple[Any, Any]:
    """The vertices and triangles of rolling ground, of which half is above zero."""
    z, x = np.indices((CORNERS, CORNERS)) * EXTENT / (CORNERS - 1)
    vertices = np.dstack([x, 20 * np.sin(x / 50) * np.sin(z / 70), z]).reshape(-1, 3)
    first = np.arange(CORNERS**2).reshape(CORNERS, CORNERS)[:-1, :-1].reshape(-1, 1)
    triangles = first + np.array([0, CORNERS, 1, 1, CORNERS, CORNERS + 1])
    return vertices.astype("<f4"), triangles.reshape(-1, 3).astype("<u4")


def write_meshes(folder: Path) -> None:
    vertices, triangles = hills()
    with (folder / "hills.obj").open("w") as file:
        np.savetxt(file, vertices, "v %.6f %.6f %.6f")
        np.savetxt(file, triangles + 1, "f %d %d %d")
    (folder / "hills.bin").write_bytes(vertices.tobytes() + triangles.tobytes())
    bounds = {"min": vertices.min(0).tolist(), "max": vertices.max(0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(vertices), **bounds},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": triangles.size},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertices.nbytes},
            {"buffer": 0, "byteOffset": vertices.nbytes, "byteLength": triangles.nbytes},
        ],
        "buffers": [{"uri": "hills.bin", "byteLength": vertices.nbytes + triangles.nbytes}],
    }
    (folder / "hills.gltf").write_text(json.dumps(document))


def write_mask(folder: Path) -> None:
    """The tops of the same hills as white land, at eight texels to a metre."""
    metres = np.arange(8 * EXTENT, dtype="f4") / 8
    land = 20 * np.outer(np.sin(metres / 70), np.sin(metres / 50)) > 12
    Image.fromarray(land.astype("u1") * 255).save(folder / "hills.png")


def scattered(entry: str, count: int) -> str:
    """That many copies of a recipe's entry, each with another place for the word PLACE."""
    places = np.random.default_rng(1).uniform(0, EXTENT, (count, 2)).round(2)
    return "".join(entry.replace("PLACE", str(place)) for place in places.tolist())


def cases() -> dict[str, str]:
    """The tables of each flow that is timed."""
    tables = {}
    for mesh in ["hills.gltf", "hills.obj"]:
        tables[f"{mesh} as terrain"] = f'[terrain]\nmesh = "{mesh}"\n[[flow.downhill]]\n'
        tables[f"{mesh} cut for obstacles"] = f'[[obstacle]]\nmesh = "{mesh}"\nwater_level = 12\n{CURRENT}'
    tables["An 8192² mask"] = f'[[obstacle]]\nmask = "hills.png"\n{CURRENT}'
    circle = "[[obstacle]]\ncircle = { center = PLACE, radius = 0.8 }\n"
    for count in [10_000, 30_000, 60_000]:
        tables[f"{count:,} circles"] = CURRENT + scattered(circle, count)
    vortex = "[[flow.vortex]]\ncenter = PLACE\nradius = 4\nspeed = 1\n"
    for count in [1_000, 4_000]:
        tables[f"{count:,} vortices"] = scattered(vortex, count)
    return tables


def seconds(*words: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(words, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    (binary,) = sys.argv[1:]
    print("| A flow map from | Seconds | Their range |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_meshes(folder)
        write_mask(folder)
        recipe = folder / "level.toml"
        for case, tables in cases().items():
            recipe.write_text(f"version = 1\n[grid]\nsize = 1024\nextent = {EXTENT}\n{tables}")
            runs = [seconds(binary, "flow", recipe, "-o", folder / "flow.png") for _ in range(RUNS)]
            print(f"| {case} | {statistics.median(runs):.2f} | {min(runs):.2f} to {max(runs):.2f} |", flush=True)


if __name__ == "__main__":
    main()
