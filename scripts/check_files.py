"""Reads eddyline's files with other people's readers: NumPy, Pillow, OpenEXR, plyfile and Khronos's glTF validator."""

import numpy as np
import OpenEXR
from baking import Baking, main
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from plyfile import PlyData

VALIDATE = """import { validateBytes } from 'gltf-validator'; import { readFileSync } from 'fs';
    console.log(JSON.stringify(await validateBytes(new Uint8Array(readFileSync(process.argv[1])))))"""


class Files(Baking):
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

    def test_masks_and_height_maps_as_editors_save_them(self) -> None:
        land = np.zeros((48, 80), bool)
        land[16:32, 32:48] = True
        grey = Image.fromarray(255 * land.astype("u1"))
        forms = {
            "clean.png": grey, "one bit.png": grey.convert("1"), "deep.png": Image.fromarray(65535 * land.astype("u2")),
            "palette.PNG": grey.convert("RGB").quantize(2), "layer.png": Image.merge("LA", [grey, grey]),
            "côte.JPG": grey.convert("RGB"), "grey.jpeg": grey, "runs.tga": grey, "colour.TGA": grey.convert("RGBA"),
            "one bit.bmp": grey.convert("1"), "palette.bmp": grey.convert("P"),
        }  # fmt: skip
        for name, image in forms.items():
            image.save(self.folder / name, quality=100, **({"compression": "tga_rle"} if name == "runs.tga" else {}))
        OpenEXR.File({}, {"Y": land.astype("f2")}).write(str(self.folder / "half.EXR"))
        OpenEXR.File({}, {"RGB": np.dstack([land.astype("f4")] * 3)}).write(str(self.folder / "float.exr"))
        for key in ("mask", "water_level = 0.5\nheight_map"):
            results = {}
            for name in [*forms, "half.EXR", "float.exr"]:
                (self.folder / "r.toml").write_text(
                    f"grid.size = 32\nflow.uniform = [{{}}]\n[[obstacle]]\n{key} = '{name}'"
                )
                self.bake("flow r.toml -o f.npy")
                results[name] = self.read("f.npy")
                assert_array_equal(results[name], results["clean.png"], name)
            assert_array_equal(results["clean.png"][16, 16], 0)

    def test_a_field_in_either_width_and_either_order(self) -> None:
        field = np.random.default_rng(1).normal(size=(3, 4, 5, 3)).astype("f4")
        for form in (field, field.astype("f8"), np.asfortranarray(field), np.asfortranarray(field, "f8")):
            np.save(self.folder / "v.npy", form)
            self.bake("convert v.npy back.npy")
            assert_array_equal(self.read("back.npy"), field)

    def test_vertex_animation_texture(self) -> None:
        # The centres of this grid's cells are the vertices of the other's.
        self.bake("ocean --size 4 --set grid.extent=8 --frames 3 --fps 2 --vat v.exr")
        self.bake("ocean --size 5 --set grid.extent=10 --set grid.origin=[-1,-1] --frames 3 --fps 2 -o s.npy")
        expected = self.read("s.npy").reshape(3, 25, 7)
        assert_allclose(self.rgb("v.exr"), expected[..., :3], atol=1e-6)
        assert_allclose(self.rgb("v_normal.exr"), expected[..., 3:6], atol=1e-6)
        self.assertEqual([self.read("v.exr.json")[key] for key in ("vertices", "frames", "fps")], [25, 3, 2])

    def test_point_clouds(self) -> None:
        self.bake("particles bounce.toml --time 1 --frames 2 --fps 1 -o p.ply -o p.npy")
        for frame, rows in enumerate(self.read("p.npy")):
            points = PlyData.read(self.folder / f"p_{frame:04}.ply")["vertex"]
            self.assertEqual(len(points["id"]), 90 * (frame + 1))
            assert_array_equal(
                np.column_stack([points[name] for name in ("x", "y", "z", "vx", "vy", "vz")]), rows[points["id"]]
            )
            self.assertEqual([points[name][-1] for name in ("red", "alpha", "state")], [255, 255, 1], "the youngest")

    def test_meshes_pass_the_gltf_validator(self) -> None:
        self.bake("ocean classic-sea.toml -o classic.glb")
        self.bake("ocean open-sea.toml --size 16 --set grid.origin=[1e6,0] -o loop.glb --vat v.png")
        self.bake("ocean --size 16 --frames 1 -o still.glb")
        self.bake("ocean --mesh still.glb --frames 4 -o own.glb")
        self.bake("river --size 96x48 -o mean.glb")
        self.bake("river --size 96x48 --set river.loop=2 --frames 4 --triangles 900 -o river.glb")
        for name in ("classic.glb", "loop.glb", "v_mesh.glb", "still.glb", "own.glb", "mean.glb", "river.glb"):
            issues = self.node(VALIDATE, name)["issues"]
            self.assertEqual((issues["numErrors"], issues["numWarnings"]), (0, 0), f"{name}: {issues}")


if __name__ == "__main__":
    main()
