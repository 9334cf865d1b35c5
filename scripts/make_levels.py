"""Makes the levels that the manual opens: valley.raw, canal.obj and headland-bay.png in examples/recipes.

Usage: python scripts/make_levels.py
"""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

FOLDER = Path(__file__).resolve().parent.parent / "examples" / "recipes"
# A cube's faces, anticlockwise from outside, by corners whose bits are x, y and z.
FACES = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


def ridges(x: Any, y: Any, wavelengths: Any, steepness: float, seed: int) -> Any:
    """Sharp-crested waves in random directions, added up."""
    random = np.random.default_rng(seed)
    heights = np.zeros_like(x)
    for wavelength in wavelengths:
        angle, phase = random.uniform(0, 2 * np.pi, 2)
        along = (x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / wavelength
        heights += steepness * wavelength * (0.64 - np.abs(np.sin(along / 2 + phase)))
    return heights


def valley() -> Any:
    """257² heights over 256 m, as shares of 60 m: a river that winds from left to right, past an island."""
    y, x = np.indices((257, 257), float)
    bumps = ridges(x, y, np.geomspace(170, 7, 90), 0.011, seed=4)
    from_river = np.abs(y - 128 - 44 * np.sin(x / 36 + 0.4))
    banks = 1 - np.exp(-((from_river / 48) ** 2))
    island = 9 * np.exp(-((x - 150) ** 2 / 220 + (y - 86) ** 2 / 40))
    return np.clip((4 + 34 * banks + (0.3 + 1.3 * banks) * bumps + island) / 60, 0, 1)


def bay() -> Any:
    """Heights in metres over 480 by 320 m: a rocky point along the top, a beach on the right, and a stack."""
    y, x = np.indices((320, 480), float) + 0.5
    crags = ridges(x, y, np.geomspace(110, 6, 80), 0.012, seed=11)
    inland = x - 415 + 0.0022 * (y - 190) ** 2
    beach = np.where(
        inland < 0, -9 * (1 - np.exp(inland / 150)) / 0.94, 6 * np.tanh(inland / 100 + (inland / 100) ** 2)
    )
    along_point = np.clip((x - 215) / 265, 0, 1)
    from_point = np.hypot(x - 215 - 265 * along_point, y - 92 + 70 * along_point**0.7) - 14 - 42 * along_point
    from_stack = np.hypot(x - 168, 1.3 * (y - 112)) - 7
    rock = np.zeros_like(x)
    apron = np.zeros_like(x)
    for distance, height in [(from_point + 3 * crags, 11 + 9 * along_point), (from_stack + 1.5 * crags, 15)]:
        rock = np.maximum(rock, height / (1 + np.exp(np.clip((distance + 4) / 4.5, -50, 50))))
        apron = np.maximum(apron, np.exp(-np.maximum(distance, 0) / 42))
    bed = np.maximum(beach, -9)
    return bed + 0.9 * apron * np.maximum(-bed, 0) + rock * (1 + 0.07 * crags) + 0.12 * crags * smooth(bed / 3)


def smooth(share: Any) -> Any:
    clipped = np.clip(share, 0, 1)
    return clipped**2 * (3 - 2 * clipped)


def canal() -> str:
    """A quay on each side of a canal 96 m long, with a dock, a jetty, and a bridge on two piers."""
    blocks = {
        "Bed": ((0, -4, 0), (96, -3, 48)),
        "Quay north": ((0, -3, 0), (96, 1, 10)),
        "Quay south west": ((0, -3, 36), (58, 1, 48)),
        "Quay south east": ((80, -3, 36), (96, 1, 48)),
        "Dock end": ((58, -3, 45), (80, 1, 48)),
        "Jetty": ((70, -3, 10), (73, 0.6, 19)),
        "Bridge deck": ((26, 3, 6), (36, 4, 40)),
        "Bridge pier north": ((27, -3, 17), (35, 3, 20)),
        "Bridge pier south": ((27, -3, 26), (35, 3, 29)),
    }
    lines = []
    for index, (name, corners) in enumerate(blocks.items()):
        lines.append(f"o {name}")
        lines += ["v " + " ".join(str(corners[bits >> axis & 1][axis]) for axis in range(3)) for bits in range(8)]
        lines += ["f " + " ".join(str(8 * index + corner + 1) for corner in face) for face in FACES]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    # The bottom row comes first, as in Unity's export.
    np.round(65535 * valley()[::-1]).astype("<u2").tofile(FOLDER / "valley.raw")
    (FOLDER / "canal.obj").write_text(canal())
    Image.fromarray(np.round(65535 * np.clip((bay() + 12) / 40, 0, 1)).astype("<u2")).save(FOLDER / "headland-bay.png")
