"""Paints the stroke of examples/recipes/combed-bay.toml: an eddy that fills the bay, on a transparent layer."""

from pathlib import Path

import numpy as np
from PIL import Image

METRES_PER_TEXEL = 0.5
CENTER = (65.5, 43.0)
RADII = (24.0, 15.5)


def stroke() -> Image.Image:
    rows, columns = np.mgrid[0:128, 0:256]
    x = ((columns + 0.5) * METRES_PER_TEXEL - CENTER[0]) / RADII[0]
    y = ((rows + 0.5) * METRES_PER_TEXEL - CENTER[1]) / RADII[1]
    radius = np.hypot(x, y)
    # Along the ellipses: downstream beside the river, and upstream beside the shore.
    along = np.stack([-y * RADII[0], x * RADII[1]])
    velocity = along / np.hypot(*along) * np.tanh(2.2 * radius)
    fade = np.clip((np.where(y > 0, 1 + 0.5 * y, 1) * 1.15 - radius) / 0.45, 0, 1)
    alpha = fade * fade * (3 - 2 * fade)
    color = np.where(alpha > 0, 0.5 + velocity / 2, 0.5)
    texels = np.stack([*color, np.zeros_like(alpha), alpha], axis=-1)
    return Image.fromarray(np.round(255 * texels).astype(np.uint8))


if __name__ == "__main__":
    stroke().save(Path(__file__).resolve().parent.parent / "examples/recipes/combed-bay-stroke.png", optimize=True)
