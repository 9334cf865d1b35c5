"""Makes the two levels that the manual opens: examples/recipes/valley.raw and canal.obj.

Usage: python scripts/make_levels.py
"""

from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).resolve().parent.parent / "examples" / "recipes"
# A cube's faces, anticlockwise from outside, by corners whose bits are x, y and z.
FACES = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


def valley() -> Any:
    """257² heights over 256 m, as shares of 60 m: a river that winds from left to right, past an island."""
    y, x = np.indices((257, 257), float)
    random = np.random.default_rng(4)
    bumps = np.zeros_like(x)
    for wavelength in np.geomspace(170, 7, 90):
        angle, phase = random.uniform(0, 2 * np.pi, 2)
        along = (x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / wavelength
        bumps += 0.011 * wavelength * (0.64 - np.abs(np.sin(along / 2 + phase)))
    from_river = np.abs(y - 128 - 44 * np.sin(x / 36 + 0.4))
    banks = 1 - np.exp(-((from_river / 48) ** 2))
    island = 9 * np.exp(-((x - 150) ** 2 / 220 + (y - 86) ** 2 / 40))
    return np.clip((4 + 34 * banks + (0.3 + 1.3 * banks) * bumps + island) / 60, 0, 1)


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
