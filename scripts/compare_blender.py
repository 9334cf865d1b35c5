"""Times a frame of sea on a mesh in Blender's Ocean modifier and in eddyline, each on every core.

Both move the 256² vertices of a mesh that they are given, and give its normals and its foam, which does not linger.
Blender sums 256² modes, and eddyline 257².

Usage: python scripts/compare_blender.py target/release/eddyline   (needs PyPI's bpy)
"""

import statistics
import sys
import time

import bpy
from racing import HEADER, RUNS, bench, row


def time_blender() -> float:
    """The median milliseconds to evaluate a frame."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # A mesh of its own to displace, so that Blender is not charged for making one each frame.
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=255, y_subdivisions=255, size=50)
    plane = bpy.context.object
    ocean = plane.modifiers.new("ocean", "OCEAN")
    ocean.geometry_mode = "DISPLACE"
    # Its transform's side is the square of this.
    ocean.resolution = ocean.viewport_resolution = 16
    ocean.use_normals = ocean.use_foam = True
    ocean.foam_layer_name = "foam"
    times = []
    for frame in range(60):
        start = time.perf_counter()
        ocean.time = frame / 30
        plane.evaluated_get(bpy.context.evaluated_depsgraph_get())
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[10:])


def time_eddyline() -> float:
    (ours,) = bench(sys.argv[1], "--only", "ocean: a mesh")["comparisons"]
    return float(ours["ms"])


def main() -> None:
    runs = [(time_eddyline(), time_blender()) for _ in range(RUNS)]
    print(HEADER)
    print(row("A frame of sea on a mesh", f"Blender {bpy.app.version_string}'s Ocean modifier", runs))


if __name__ == "__main__":
    main()
