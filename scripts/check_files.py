"""Reads eddyline's files with other people's readers: NumPy, Pillow, OpenEXR and Khronos's glTF validator.

Usage: python scripts/check_files.py BINARY   (scripts/test installs the readers and runs it)
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

BINARY = Path(sys.argv[1]).resolve()
RECIPES = Path(__file__).resolve().parent.parent / "examples" / "recipes"
VALIDATE = """require('gltf-validator').validateBytes(new Uint8Array(require('fs').readFileSync(process.argv[1])))
    .then(report => console.log(JSON.stringify(report)))"""


class Files(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def bake(self, line: str) -> None:
        words = [str(RECIPES / word) if word.endswith(".toml") else word for word in line.split()]
        done = subprocess.run([str(BINARY), *words], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def read(self, name: str) -> Any:
        path = self.folder / name
        if path.suffix == ".json":
            return json.loads(path.read_text())
        if path.suffix == ".npy":
            return np.load(path)
        if path.suffix == ".exr":
            return {name: it.pixels for name, it in OpenEXR.File(str(path), separate_channels=True).channels().items()}
        with Image.open(path) as image:
            self.assertFalse({"gamma", "srgb", "icc_profile"} & set(image.info), "a colour-space chunk")
            return np.array(image)

    def rgb(self, name: str) -> Any:
        return np.dstack([self.read(name)[channel] for channel in "RGB"])

    def test_flow_map(self) -> None:
        self.bake("flow --size 48x32 -o f.png -o f.exr -o f.npy")
        velocity, sidecar = self.read("f.npy"), self.read("f.png.json")
        self.assertEqual((velocity.dtype, velocity.shape), (np.float32, (32, 48, 2)))
        assert_array_equal(self.rgb("f.exr")[..., :2], velocity)
        kept = np.linalg.norm(velocity, axis=2) <= sidecar["max_speed"]
        assert_allclose(
            self.read("f.png")[kept][:, :2], 127.5 * velocity[kept] / sidecar["max_speed"] + 127.5, atol=0.52
        )
        assert_allclose(sidecar["bounds"]["max"], [256, 256 * 32 / 48])

    def test_sixteen_bit_noise(self) -> None:
        self.bake("noise --size 48x32 --bits 16 -o n.png -o n.npy")
        assert_allclose(self.read("n.png") / 32767.5 - 1, self.read("n.npy")[..., 0], atol=1.6e-5)

    def test_ocean_maps(self) -> None:
        self.bake("ocean open-sea.toml --size 24 -o s.npy -o s.exr -o s.png --map normal=n.png")
        surface, channels = self.read("s.npy"), self.read("s.exr")
        names = ["R", "G", "B", "normal.X", "normal.Y", "normal.Z", "foam"]
        assert_array_equal(np.dstack([channels[name] for name in names]), surface)
        ((low, high),) = self.read("s.png.json")["ranges"]
        assert_allclose(low + (high - low) * self.read("s.png") / 65535, surface[..., 1], atol=(high - low) / 1e5)
        assert_allclose(self.read("n.png") / 127.5 - 1, surface[..., 3:6], atol=0.004)

    def test_points_as_numpy_saves_them(self) -> None:
        points = np.array([[1, 2], [30, -40], [500, 6]])
        results = []
        for form in (points, points.astype("f4"), points.astype(">f8"), np.asfortranarray(points, "f8")):
            np.save(self.folder / "p.npy", form)
            self.bake("noise --points p.npy -o n.npy")
            results.append(self.read("n.npy"))
        assert_array_equal(results[1:], results[:-1])

    def test_vertex_animation_texture(self) -> None:
        # The centres of this grid's cells are the vertices of the other's.
        self.bake("ocean --size 4 --set grid.extent=8 --frames 3 --fps 2 --vat v.exr")
        self.bake("ocean --size 5 --set grid.extent=10 --set grid.origin=[-1,-1] --frames 3 --fps 2 -o s.npy")
        expected = self.read("s.npy").reshape(3, 25, 7)
        assert_allclose(self.rgb("v.exr"), expected[..., :3], atol=1e-6)
        assert_allclose(self.rgb("v_normal.exr"), expected[..., 3:6], atol=1e-6)
        self.assertEqual([self.read("v.exr.json")[key] for key in ("vertices", "frames", "fps")], [25, 3, 2])

    def test_meshes_pass_the_gltf_validator(self) -> None:
        self.bake("ocean classic-sea.toml -o classic.glb")
        self.bake("ocean open-sea.toml --size 16 --set grid.origin=[1e6,0] -o loop.glb --vat v.png")
        self.bake("ocean --size 16 --frames 1 -o still.glb")
        self.bake("ocean --mesh still.glb --frames 4 -o own.glb")
        for name in ("classic.glb", "loop.glb", "v_mesh.glb", "still.glb", "own.glb"):
            done = subprocess.run(["node", "-e", VALIDATE, self.folder / name], capture_output=True, check=True)
            issues = json.loads(done.stdout)["issues"]
            self.assertEqual((issues["numErrors"], issues["numWarnings"]), (0, 0), f"{name}: {issues}")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
