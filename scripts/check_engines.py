"""Each engine's signs and axes, and the containers, through Pillow, OpenEXR, ktx-parse and decoders written from the formats' layouts."""

import json
import re
import struct
from typing import Any

import numpy as np
from baking import Baking, main
from numpy.testing import assert_allclose, assert_array_equal
from pictures import degrees_between
from PIL import Image

KTX = """import { read } from 'ktx-parse'; import { readFileSync } from 'fs';
    const it = read(readFileSync(process.argv[1]));
    console.log(JSON.stringify({ ...it, levels: it.levels.map(level => Buffer.from(level.levelData).toString('hex')) }))"""
# Runs Babylon's own particle system on a map's RGBA. A particle starts at rest at each place, in front of a camera
# that sees 2 units each way, and this prints how far each has gone.
BABYLON = """import B from 'babylonjs'; const [side, texels, places] = JSON.parse(process.argv[1]);
    B.Logger.LogLevels = B.Logger.NoneLogLevel;
    const scene = new B.Scene(new B.NullEngine()), camera = new B.FreeCamera('', new B.Vector3(0, 0, -9), scene);
    Object.assign(camera, { mode: B.Camera.ORTHOGRAPHIC_CAMERA, orthoLeft: -1, orthoRight: 1, orthoBottom: -1, orthoTop: 1 });
    scene.render();
    const system = new B.ParticleSystem('', places.length, scene), waiting = [...places];
    Object.assign(system, { emitter: B.Vector3.Zero(), manualEmitCount: places.length, minEmitPower: 0, maxEmitPower: 0 });
    Object.assign(system, { minLifeTime: 9, maxLifeTime: 9, flowMap: new B.FlowMap(side, side, Uint8ClampedArray.from(texels)) });
    system.startPositionFunction = (_, position) => position.set(...waiting.shift(), 0);
    system.start();
    for (let step = 0; step < 10; step++) system.animate(true);
    const moved = system.particles.map((it, at) => [it.position.x - places[at][0], it.position.y - places[at][1]]);
    process.stdout.write(JSON.stringify(moved), () => process.exit())"""
# Which way the pattern moves when red, and then green, is high. Right is +x, and down is the world's +z.
HIGH = {
    "threejs": "right down", "bevy": "right down", "godot": "right down", "unreal": "right down",
    "crest": "right up", "unity": "right up", "source": "left up", "babylon": "right up",
}  # fmt: skip
# What the world's +x, +y (up) and +z are in each engine.
Y_UP, Y_UP_LEFT_HANDED = np.eye(3), np.diag([1, 1, -1])
SPACES = {
    "threejs": Y_UP, "bevy": Y_UP, "godot": Y_UP,
    "unity": Y_UP_LEFT_HANDED, "crest": Y_UP_LEFT_HANDED, "babylon": Y_UP_LEFT_HANDED,
    "unreal": np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]]), "source": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
}  # fmt: skip


class Engines(Baking):
    def ktx(self, name: str, kind: str, channels: int) -> tuple[Any, list[Any]]:
        file = self.node(KTX, name)
        self.assertEqual(file["dataFormatDescriptor"][0]["transferFunction"], 1, "linear")
        size = np.array([max(file["pixelDepth"], 1), file["pixelHeight"], file["pixelWidth"]])
        levels = [np.frombuffer(bytes.fromhex(level), kind) for level in file["levels"]]
        return file, [it.reshape(*np.maximum(size >> index, 1), channels) for index, it in enumerate(levels)]

    def dds(self, name: str, dxgi_format: int, kind: str) -> Any:
        data = (self.folder / name).read_bytes()
        self.assertEqual(
            (data[:4], data[84:88], struct.unpack_from("<I", data, 128)[0]), (b"DDS ", b"DX10", dxgi_format)
        )
        return np.frombuffer(data[148:], kind)

    def fga(self, name: str) -> tuple[Any, Any]:
        numbers = np.array([float(word) for word in (self.folder / name).read_text().split(",") if word.strip()])
        return numbers[9:].reshape(*numbers[2::-1].astype(int), 3), numbers[3:9].reshape(2, 3)

    def vf(self, name: str) -> Any:
        data = (self.folder / name).read_bytes()
        return np.frombuffer(data[10:], "<f4").reshape(
            *struct.unpack_from("<3H", data, 4)[::-1], {b"VF_V": 3, b"VF_F": 1}[data[:4]]
        )

    def test_a_flow_map_moves_the_right_way_in_each_engine(self) -> None:
        for engine, ways in HIGH.items():
            signs = np.array([1 if way in ("right", "down") else -1 for way in ways.split()])
            for velocity in ([1, 0], [0, 1], [0, 0]):
                flow = f"--set flow.uniform.velocity=[{velocity[0]},{velocity[1]}] --set flow.max_speed=1"
                said = self.bake(f"flow --size 4 {flow} --engine {engine} -o f.png -o f.exr")
                texel = self.read("f.png")[2, 1]
                assert_array_equal(texel[:2], [{1: 255, 0: 128, -1: 0}[it] for it in signs * velocity], engine)
                assert_array_equal(self.rgb("f.exr")[2, 1, :2], 0.5 + signs * velocity / 2)
                self.assertIn(f"to import the .png in {engine}", said)
                if engine in ("unity", "babylon"):
                    self.assertEqual(texel[-1], 255 * sum(velocity), "the influence")

    def test_babylons_particles_go_the_way_of_the_flow(self) -> None:
        # The whirlpool is off the centre, so that a map that is upside down fails too.
        (self.folder / "whirl.toml").write_text(
            "grid = { size = 64, extent = 64 }\nflow.vortex = [{ center = [26, 38], radius = 10 }]"
        )
        angles = np.radians(np.arange(10, 360, 45))
        # The screen's y is up, and the map's down.
        places = np.stack([26 + 10 * np.cos(angles) - 32, 32 - 38 - 10 * np.sin(angles)], axis=-1) / 32

        def worst_degrees(flags: str) -> float:
            self.bake(f"flow whirl.toml --engine babylon -o f.png {flags}")
            moved = self.node(BABYLON, json.dumps([64, self.read("f.png").ravel().tolist(), places.tolist()]))
            return max(degrees_between([x, -y], np.degrees(it) + 90) for (x, y), it in zip(moved, angles, strict=True))

        self.assertLess(worst_degrees(""), 6)
        for planted in ("--flip-x", "--flip-y"):
            self.assertGreater(worst_degrees(planted), 120)

    def test_a_vertex_animation_decodes_as_openvats_shader_for_godot_does(self) -> None:
        sea = "ocean --set ocean.gerstner.direction=60 --frames 3 --fps 2"
        # The centres of this grid's cells are the vertices of the other's.
        self.bake(f"{sea} --size 5 --set grid.extent=10 --set grid.origin=[-1,-1] -o s.npy")
        expected = self.read("s.npy").reshape(3, 25, 7)
        for name, bound in (("v.exr", 1e-5), ("v.png --bits 8", 0.01)):
            said = self.bake(f"{sea} --size 4 --set grid.extent=8 --engine godot --vat {name}")
            low, high = (np.array(json.loads(it)) for it in re.findall(r"_values to (\[.*?])", said))
            texels = self.rgb(name) if name == "v.exr" else self.read("v.png") / 255
            # The upper half is remapped offsets and the lower normals, both on Blender's axes.
            decoded = [low + texels[:3] * (high - low), 2 * texels[3:] - 1]
            assert_allclose(
                np.dstack([it[..., [0, 2, 1]] * [1, 1, -1] for it in decoded]), expected[..., :6], atol=bound
            )
            mesh = (self.folder / "v_mesh.glb").read_bytes()
            assert_allclose(np.frombuffer(mesh[-8:], "<f4"), [24.5 / 25, 0.5 / 6], err_msg="the last second UV")

    def test_each_sign_flips_alone_and_zero_stays_128(self) -> None:
        for flags, expected in [
            ("--flip-x", [0, 128]),
            ("--flip-y", [255, 128]),
            ("--engine source --flip-x", [255, 128]),
        ]:
            self.bake(f"flow --size 4 --set flow.uniform.velocity=[1,0] {flags} -o f.png")
            assert_array_equal(self.read("f.png")[0, 0, :2], expected)

    def test_godot_gets_foam_and_phase(self) -> None:
        self.bake("flow river.toml --size 128x64 --engine godot -o f.png --map foam=foam.png --map phase=phase.png")
        assert_array_equal(self.read("f.png")[..., 2:], np.dstack([self.read("foam.png"), self.read("phase.png")]))

    def test_a_volume_and_the_sea_are_on_each_engines_axes(self) -> None:
        sea = "ocean --size 4 --set ocean.gerstner.direction=60 --set ocean.spectrum.waves=2"
        self.bake(f"{sea} -o s.npy")
        for engine, space in SPACES.items():
            for axis, velocity in enumerate(("[1,0,0]", "[0,1,0]", "[0,0,1]")):
                self.bake(f"flow --size 2x2x2 --set flow.uniform.velocity={velocity} --engine {engine} -o v.ktx2")
                assert_array_equal(2 * self.ktx("v.ktx2", "<f2", 4)[1][0][1, 0, 1, :3] - 1, space[axis], engine)
            self.bake(f"{sea} --engine {engine} --map displacement=d.exr --map displacement=d.dds --map normal=n.png")
            unit, surface = {"unreal": 100, "source": 1 / 0.0254}.get(engine, 1), self.read("s.npy")
            assert_allclose(self.rgb("d.exr"), unit * surface[..., :3] @ space, rtol=1e-6)
            assert_allclose(self.dds("d.dds", 10, "<f2").reshape(4, 4, 4)[..., :3], self.rgb("d.exr"), rtol=1e-3)
            assert_allclose(self.read("n.png") / 127.5 - 1, surface[..., 3:6] @ space, atol=0.004)

    def test_a_field_of_its_own_indices_keeps_up_and_its_lengths(self) -> None:
        z, y, x = np.meshgrid(np.arange(4), np.arange(3), np.arange(2), indexing="ij")
        np.save(self.folder / "i.npy", np.stack([x, y, z], axis=-1).astype("f4"))
        for name in ("i.fga", "i.vf"):
            self.bake(f"convert i.npy {name}")
        vectors, bounds = self.fga("i.fga")
        self.assertEqual((vectors.shape, bounds.tolist()), ((3, 4, 2, 3), [[0, 0, 0], [200, 400, 300]]))
        assert_array_equal(
            vectors, 100 * np.stack(np.meshgrid(*map(np.arange, (3, 4, 2)), indexing="ij")[::-1], axis=-1)
        )
        assert_array_equal(self.vf("i.vf"), np.stack([x, y, z - 3], axis=-1))

    def test_a_mirrored_curl_keeps_no_divergence(self) -> None:
        self.bake("flow --size 40x32x24 --set grid.extent=20 -o c.fga -o c.vf -o c.npy")
        self.bake("noise --size 4x3x2 -o n.vf -o n.npy")
        assert_allclose(self.vf("n.vf")[::-1, ..., 0], self.read("n.npy")[..., 0])
        for field in (self.fga("c.fga")[0], self.vf("c.vf")):
            terms = np.array([np.gradient(field[..., axis], axis=2 - axis)[1:-1, 1:-1, 1:-1] for axis in range(3)])
            self.assertLess(np.linalg.norm(terms.sum(axis=0)) / np.linalg.norm(terms), 0.05)

    def test_two_channel_containers_and_their_mipmaps(self) -> None:
        flow = "flow --size 24x16 --set grid.extent=6 --set flow.max_speed=4"
        self.bake(f"{flow} -o f.npy -o f.png -o f.ktx2 -o f.dds --mipmaps")
        file, levels = self.ktx("f.ktx2", "u1", 2)
        self.assertEqual(
            (file["vkFormat"], [it.shape[1:3] for it in levels]), (16, [(16, 24), (8, 12), (4, 6), (2, 3), (1, 1)])
        )
        assert_array_equal(levels[0][0], self.read("f.png")[..., :2])
        assert_allclose(
            levels[2][0], (self.read("f.npy") * 127.5 / 4 + 127.5).reshape(4, 4, 6, 4, 2).mean(axis=(1, 3)), atol=0.52
        )
        assert_array_equal(self.dds("f.dds", 49, "u1"), np.concatenate([it.ravel() for it in levels]))

        for flag, expected in (("", 0.5 + self.read("f.npy") / 8), ("--signed", self.read("f.npy"))):
            self.bake(f"{flow} --format rg16f {flag} -o h.ktx2 -o h.dds")
            assert_allclose(self.ktx("h.ktx2", "<f2", 2)[1][0][0], expected, rtol=5e-4, atol=1e-4)
            assert_allclose(self.dds("h.dds", 34, "<f2").reshape(16, 24, 2), expected, rtol=5e-4, atol=1e-4)

        self.bake(f"{flow} --format bc5 -o b.dds -o b.ktx2")
        assert_allclose(self.read("b.dds")[..., :2].astype(int), levels[0][0], atol=3)
        file = self.node(KTX, "b.ktx2")
        self.assertEqual((file["vkFormat"], file["levels"][0]), (141, self.dds("b.dds", 83, "u1").tobytes().hex()))
        self.bake("flow --size 8 --set flow.uniform.velocity=[0,0] --format bc5 -o still.dds")
        assert_array_equal(self.read("still.dds")[..., :2], 128)

    def test_volumes_and_atlases(self) -> None:
        self.bake("flow --size 4x5x6 --set flow.max_speed=5 --mipmaps -o v.npy -o v.ktx2 -o v.dds -o v.png -o v.exr")
        expected, (file, levels) = self.read("v.npy"), self.ktx("v.ktx2", "<f2", 4)
        self.assertEqual((file["vkFormat"], [it.shape[:3] for it in levels]), (97, [(6, 5, 4), (3, 2, 2), (1, 1, 1)]))
        assert_allclose(10 * levels[0][..., :3].astype("f4") - 5, expected, atol=3e-3)
        assert_array_equal(self.dds("v.dds", 10, "<f2"), np.concatenate([it.ravel() for it in levels]))
        self.assertEqual(self.read("v.png.json")["atlas"], {"slices": 6, "columns": 3, "rows": 2})
        pages = np.vstack([np.hstack(expected[:3]), np.hstack(expected[3:])])
        assert_array_equal(self.rgb("v.exr"), pages)
        assert_allclose(self.read("v.png"), 127.5 + 25.5 * pages, atol=0.52)

    def test_files_made_elsewhere(self) -> None:
        Image.new("RGB", (4, 4), (255, 255, 0)).save(self.folder / "painted.dds")
        self.bake("convert painted.dds p.npy --from-engine source")
        assert_allclose(self.read("p.npy")[0, 0], [-1, -1])
        rows = "".join(f"{index}00,0,-50,\r\n" for index in range(4))
        (self.folder / "houdini.FGA").write_bytes(
            f"\ufeff2.000000,1.000000,2.000000,\r\n-100,0,0,\r\n100,100,400,\r\n{rows}".encode()
        )
        self.bake("convert houdini.FGA h.npy")
        assert_allclose(self.read("h.npy"), [[[[0, -0.5, 0], [1, -0.5, 0]], [[2, -0.5, 0], [3, -0.5, 0]]]])


if __name__ == "__main__":
    main()
