"""Measuring motion between two pictures."""

import math
from typing import Any

import numpy as np


def motion(frames: list[Any], x: float, y: float, radius: int) -> Any:
    """Pixels moved right and down around a pixel of two grey frames, by Lucas and Kanade's method."""
    column, row = round(x), round(y)
    before, after = (it[row - radius : row + radius, column - radius : column + radius] for it in frames)
    slopes = np.stack(np.gradient((before + after) / 2)[::-1], axis=-1).reshape(-1, 2)
    # Straight crests say nothing of motion along them, so the shortest answer is taken.
    return np.linalg.lstsq(slopes, (before - after).ravel(), rcond=0.3)[0]


def degrees_between(moved: Any, expected: float) -> float:
    return abs((math.degrees(math.atan2(moved[1], moved[0])) - expected + 180) % 360 - 180)
