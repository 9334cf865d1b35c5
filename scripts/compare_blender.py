"""Times a 256² frame with normals and foam in Blender's Ocean modifier and in eddyline.

Usage: python scripts/compare_blender.py target/release/eddyline   (needs PyPI's bpy)
"""

import json
import statistics
import subprocess
import sys
import time

import bpy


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


def main() -> None:
    command = [sys.argv[1], "bench", "--json", "--only", "256² frame"]
    (ours,) = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["comparisons"]
    theirs = time_blender()
    print(f"Blender {bpy.app.version_string}: {theirs:.1f} ms")
    print(f"eddyline: {ours['ms']:.2f} ms")
    print(f"ratio: {theirs / ours['ms']:.1f}")


if __name__ == "__main__":
    main()
