"""Imports an animated .glb in headless Blender, and compares its vertices with eddyline's own.

Usage: python scripts/check_blender.py BINARY   (scripts/test installs bpy and runs it)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from numpy.testing import assert_allclose

CELLS, SPACING, FRAMES, FPS = 24, 2, 40, 4


def bake(folder: str, line: str) -> None:
    sea = f"ocean --set ocean.loop={FRAMES / FPS} --frames {FRAMES} {line}"
    subprocess.run([Path(sys.argv[1]).resolve(), *sea.split()], cwd=folder, check=True, capture_output=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bake(folder, f"--size {CELLS} --set grid.extent={CELLS * SPACING} -o sea.glb")
        # The centres of this grid's cells are the mesh's vertices.
        grid = f"--size {CELLS + 1} --set grid.extent={(CELLS + 1) * SPACING} --set grid.origin=[-1,-1]"
        bake(folder, f"{grid} --backend reference -o sea.npy")
        surface = np.load(Path(folder) / "sea.npy")
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene.render.fps = FPS
        bpy.ops.import_scene.gltf(filepath=str(Path(folder) / "sea.glb"))

    z, x = SPACING * np.mgrid[: CELLS + 1, : CELLS + 1]
    for frame in (0, 1, 17, FRAMES - 1, FRAMES):
        bpy.context.scene.frame_set(frame)
        water = bpy.data.objects["water"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        got = np.array([water.matrix_world @ vertex.co for vertex in water.data.vertices])
        shift = surface[frame % FRAMES]
        # Blender's z is up, and its y is glTF's -z.
        expected = np.dstack([x + shift[..., 0], -(z + shift[..., 2]), shift[..., 1]]).reshape(-1, 3)
        assert_allclose(got, expected, rtol=0, atol=2e-5)
        print(f"Blender {bpy.app.version_string}, frame {frame}: within {np.abs(got - expected).max():.1e} m")


if __name__ == "__main__":
    main()
