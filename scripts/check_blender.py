"""Holds eddyline against headless Blender: a sea that Blender imports, and a level that it exports.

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
SEA = f"ocean --set ocean.loop={FRAMES / FPS} --frames {FRAMES}"


def bake(folder: str | Path, line: str) -> None:
    subprocess.run([Path(sys.argv[1]).resolve(), *line.split()], cwd=folder, check=True, capture_output=True)


def check_sea() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bake(folder, f"{SEA} --size {CELLS} --set grid.extent={CELLS * SPACING} -o sea.glb")
        # The centres of this grid's cells are the mesh's vertices.
        grid = f"--size {CELLS + 1} --set grid.extent={(CELLS + 1) * SPACING} --set grid.origin=[-1,-1]"
        bake(folder, f"{SEA} {grid} --backend reference -o sea.npy")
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


def check_level() -> None:
    """A tilted cone on a floor, under a scaled parent, and a bridge to leave out. Blender's rays give the heights."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=40, location=(10, -10, 0))
    floor = bpy.context.object
    bpy.ops.mesh.primitive_cone_add(vertices=7, radius1=9, depth=5, location=(-2, 1, 1), rotation=(0.2, 0.1, 1))
    bpy.context.object.parent = floor
    floor.scale = (1, 0.8, 1.5)
    bpy.context.view_layer.update()
    ground = np.random.default_rng(1).uniform(0, 20, (300, 2))
    scene = bpy.context.evaluated_depsgraph_get()
    expected = [bpy.context.scene.ray_cast(scene, (x, -z, 99), (0, 0, -1))[1].z for x, z in ground]
    bpy.ops.mesh.primitive_cube_add(size=6, location=(10, -10, 12))
    bpy.context.object.name = "Old bridge"

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bpy.ops.export_scene.gltf(filepath=str(folder / "level.glb"))
        bpy.ops.wm.obj_export(filepath=str(folder / "level.obj"))
        # Particles that are born under the terrain start on it.
        np.save(folder / "under.npy", np.insert(ground, 1, -99, axis=1))
        for name in ("level.glb", "level.obj"):
            keys = f"grid.extent = 20\nparticles.motion = 'inertial'\nterrain = {{ mesh = '{name}', exclude = 'Old*' }}"
            (folder / "r.toml").write_text(keys)
            bake(folder, "particles r.toml --points under.npy --time 0 -o on.npy")
            got = np.load(folder / "on.npy")[:, 1]
            assert_allclose(got, expected, rtol=0, atol=0.005)
            print(f"{name}: within {np.abs(got - expected).max():.1e} m of Blender's rays")


if __name__ == "__main__":
    check_sea()
    check_level()
