"""Runs exported scenes in real engines, and reads their pixels.

check_export.py BINARY [ENGINE ...] runs those of `engines.ENGINES`, or three.js alone.
"""

import math
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import sleep
from typing import Any

import numpy as np
from baking import BINARY, NODE_MODULES, Baking, main
from engines import ENGINES, Bevy, Camera, Engine, Shot, Triple, browsing
from numpy.testing import assert_allclose, assert_array_equal
from pictures import degrees_between, motion
from PIL import ImageGrab

THREE_VERSION = "import { REVISION } from 'three'; console.log(JSON.stringify(`0.${REVISION}.`))"
POND = "[grid]\nsize = 128\nextent = 64\n[flow]\nmax_speed = 2\n"
# Its centre is off the grid's, so that a map that is upside down fails too. The water is still far from it.
WHIRLPOOL = POND + "[[flow.vortex]]\ncenter = [26, 38]\nradius = 10\nspeed = 1.5\n"
CONTAINERS = {
    "threejs": ["deep.png --bits 16", "flow.exr", "flow.ktx2", "half.ktx2 --format rg16f"],
    "godot": ["deep.png --bits 16", "flow.exr", "half.dds --format rg16f", "packed.dds --format bc5"],
    "bevy": ["flow.png", "flow.ktx2", "flow.dds", "packed.dds --format bc5"],
}
SEA = "seed = 5\n[grid]\norigin = [{x}, {z}]\nextent = 5\n"
SPECTRUM = "[ocean.spectrum]\nheight = 0.9\nperiod = 4\ndirection = 35\n"
COAST = """
[grid]
size = 64
extent = 48
[terrain]
height_map = "slope.npy"
[ocean]
depth = 5
coast.level = 1.5
gerstner = [{ wavelength = 22, amplitude = 0.15, direction = 20 }]
wake = [{ points = [[0, 20], [40, 26]], speed = 4, length = 6, height = 0.05 }]
"""
# Three sparks in still eddies that differ on every axis. They are red, green and blue.
SPARKS = """
[grid]
size = [48, 32, 40]
origin = [2, 1, -9]
extent = [12, 8, 10]
[flow]
uniform = [{ velocity = [0.5, 0.3, -0.4] }]
curl = [{ scale = 8, octaves = 1, speed = 0.8, evolve = 0 }]
[particles]
emitter = [
  { point = [5, 3, -3], count = 1, size = 0.4, color = [1, 0, 0] },
  { point = [8, 5, -5], count = 1, size = 0.4, color = [0, 1, 0] },
  { point = [10, 3, -4], count = 1, size = 0.4, color = [0, 0, 1] },
]
"""


def where_is(picture: Any, channel: int) -> Any:
    """The middle of the pixels of one pure colour, as shares of the picture from its middle, to the right and up."""
    rows, columns = np.nonzero(2 * picture[..., channel] - picture.sum(axis=-1) > 120)
    return np.array([columns.mean() + 0.5, len(picture) - rows.mean() - 0.5]) / len(picture) - 0.5


class Exported(Baking):
    engine: Engine

    def export(self, recipe: str, flags: str = "") -> str:
        (self.folder / "scene.toml").write_text(recipe)
        return self.bake(f"export scene.toml --engine {self.engine.name} -o out {flags}")

    def recipe(self) -> Path:
        """The one that was exported for a server."""
        return next((self.folder / "out").glob("*/scene.toml"))

    def take(self, shots: list[Shot]) -> list[Any]:
        return self.engine.take(self.folder / "out", shots)

    def map_for_engine(self, recipe: str, name_and_flags: str) -> str:
        """Bakes a flow map into the project, and gives its name there."""
        (self.folder / "map.toml").write_text(recipe)
        self.bake(f"flow map.toml --engine {self.engine.name} -o out/{self.engine.assets}/{name_and_flags}")
        return name_and_flags.split()[0]

    def whirls(self, maps: list[str | None]) -> list[Any]:
        """For each map, how many degrees the pattern's motion is off the whirlpool's, all around it."""
        camera = Camera((26, 20, 38), 32)
        shots = [Shot(time, camera, (512, 512), name) for name in maps for time in (1.2, 1.24)]
        pictures = [picture.mean(axis=-1) for picture in self.take(shots)]

        def errors(frames: list[Any]) -> Any:
            angles = np.radians(np.arange(10, 360, 45))
            moved = [motion(frames, 256 + 160 * math.cos(it), 256 + 160 * math.sin(it), 32) for it in angles]
            # A positive speed turns from +x toward +z, which is clockwise in the picture.
            return np.array(
                [degrees_between(found, math.degrees(it) + 90) for found, it in zip(moved, angles, strict=True)]
            )

        return [errors(pictures[at : at + 2]) for at in range(0, len(pictures), 2)]

    def test_the_pattern_follows_the_flow_in_every_container(self) -> None:
        self.export(WHIRLPOOL)
        right = [None, *(self.map_for_engine(WHIRLPOOL, it) for it in CONTAINERS[self.engine.name])]
        wrong = [self.map_for_engine(WHIRLPOOL, f"{axis}.png --flip-{axis}") for axis in "xy"]
        errors = self.whirls([*right, *wrong])
        for name, found in zip(right, errors, strict=False):
            self.assertLess(found.max(), 12, f"{name}: {found}")
        for name, found in zip(wrong, errors[len(right) :], strict=True):
            self.assertGreater(found.max(), 120, f"a planted sign error in {name}: {found}")

    def test_still_water_is_still(self) -> None:
        self.export(POND)
        maps = [None, *(self.map_for_engine(POND, it) for it in CONTAINERS[self.engine.name])]
        shots = [Shot(time, Camera((32, 20, 32), 24), flow_map=name) for name in maps for time in (0.3, 4.7)]
        first, *others = self.take(shots)
        self.assertGreater(first.mean(axis=-1).std(), 1, "it has no pattern to move")
        for shot, picture in zip(shots[1:], others, strict=True):
            assert_allclose(picture, first, atol=1, err_msg=str(shot))

    def test_a_river_runs_downstream(self) -> None:
        rows, columns = np.mgrid[0:64, 0:64] + 0.5
        # A trough along the diagonal, which falls toward +x and -z.
        np.save(self.folder / "trough.npy", 0.004 * (rows - columns) + 0.004 * (rows + columns - 64) ** 2)
        source = "source = [{ circle = { center = [8, 56], radius = 4 }, rate = 6 }]\nfoam.amount = 0"
        edges = 'edges = { left = "wall", bottom = "wall" }'
        self.export(
            f'grid = {{ size = 64, extent = 64 }}\nterrain.height_map = "trough.npy"\n[river]\n{edges}\n{source}'
        )
        shots = [Shot(time, Camera((34, 20, 30), 12)) for time in (1.2, 1.24)]
        moved = motion([picture.mean(axis=-1) for picture in self.take(shots)], 128, 128, 60)
        self.assertLess(degrees_between(moved, -45), 12, moved)

    def misplaced(
        self, middle: tuple[float, float], origin: tuple[int, int], times: list[float], name: str = "scene.toml"
    ) -> int:
        """Puts markers a millimetre over and under the server's surface, and counts those on the wrong side of it."""
        pixels = [(column, row) for column in range(20, 512, 43) for row in range(25, 512, 47)]
        points = [(middle[0] + (column - 255.5) / 128, middle[1] + (row - 255.5) / 128) for column, row in pixels]
        recipe = self.recipe().with_name(name)
        coordinates = [repr(part + shift) for point in points for part, shift in zip(point, origin, strict=True)]
        shots = []
        for time in times:
            printed = self.run_in_folder(BINARY.parent / "examples" / "server", recipe, str(time), *coordinates).stdout
            heights = np.array(printed.split(), float)
            self.assertGreater(np.ptp(heights), 0.02, "the sea is flat")
            for offset in (1e-3, -1e-3):
                markers: list[Triple] = [(x, y + offset, z) for (x, z), y in zip(points, heights, strict=True)]
                shots.append(Shot(time, Camera((middle[0], 5, middle[1]), 4, depth=10), (512, 512), markers=markers))
        is_red = [
            np.array([picture[row, column, 0] - picture[row, column, 1] > 235 for column, row in pixels])
            for picture in self.take(shots)
        ]
        return int(np.sum(~np.array(is_red[::2])) + np.sum(is_red[1::2]))

    def test_the_surface_is_the_servers_far_out_and_a_day_on(self) -> None:
        said = self.export(SEA.format(x=70000, z=-9000) + SPECTRUM + "[ocean]\nshortest = 0.5")
        self.assertNotIn("mm off", said)
        self.assertEqual("48 waves drawn from its spectrum" in said, self.engine.name != "bevy")
        self.assertEqual(self.misplaced((2.5, 2.5), (70000, -9000), [2.3, 86400.7]), 0)

    def test_the_surface_is_the_servers_on_a_coast(self) -> None:
        np.save(self.folder / "slope.npy", np.tile(np.linspace(-3.5, -0.5, 8), (8, 1)))
        self.export(COAST, "--triangles 200000")
        self.assertEqual(self.misplaced((17, 22), (0, 0), [6.1]), 0)

    def test_a_planted_sign_error_misplaces_the_surface(self) -> None:
        self.export(SEA.format(x=0, z=0) + "[[ocean.gerstner]]\nwavelength = 9\namplitude = 0.2\ndirection = 35")
        self.assertEqual(self.misplaced((2.5, 2.5), (0, 0), [2.3]), 0)
        # The engine's waves now run the other way along z, and the server's are as they were.
        server = self.recipe()
        kept = server.read_text()
        self.bake(f"export scene.toml --engine {self.engine.name} -o out --set ocean.gerstner[0].direction=-35")
        server.with_name("kept.toml").write_text(kept)
        self.assertGreater(self.misplaced((2.5, 2.5), (0, 0), [2.3], "kept.toml"), 100)

    def test_particles_ride_the_field_on_all_three_axes(self) -> None:
        self.export(SPARKS)
        self.bake("particles scene.toml --time 2 -o sparks.npy")
        wanted = self.read("sparks.npy")[:, :3]
        above = Camera((8, 20, -4), 16)
        beside = Camera((8, 5, 15), 16, ahead=(0, 0, -1), up=(0, 1, 0))
        pictures = self.take([Shot(2, camera, (512, 512)) for camera in (above, beside)])
        for spark in range(3):
            (x, north), (_, y) = (16 * where_is(picture, spark) for picture in pictures)
            assert_allclose([8 + x, 5 + y, -4 - north], wanted[spark], atol=0.05)

    def test_particles_land_and_end(self) -> None:
        emitters = """[
          { point = [2, 3, 2], velocity = [1, 0, 0], count = 1, size = 0.4, color = [1, 0, 0] },
          { point = [6, 3, 6], count = 1, size = 0.4, color = [0, 1, 0] },
          { point = [4, 3, 4], rate = 5, duration = 1, lifetime = 0.5, size = 0.4, color = [0, 0, 1] },
        ]"""
        scene = (
            "grid = { size = [32, 32, 32], extent = 8 }\nobstacle = [{ box = { min = [5, 0, 5], max = [7, 2, 7] } }]"
        )
        motion = 'motion = "inertial"\ngravity = [0, -9.81, 0]\nground = 0.5\nfriction = 0.5'
        self.export(f"{scene}\n[flow]\n[particles]\n{motion}\nemitter = {emitters}")
        beside = Camera((4, 4, 15), 8, ahead=(0, 0, -1), up=(0, 1, 0))
        early, late = self.take([Shot(time, beside, (512, 512)) for time in (0.9, 2)])
        # The ground and the box hide the lower half of each, and a half disc's middle is 4r/3π up.
        half_disc = 4 * 0.14 / (3 * math.pi)
        fall = math.sqrt(2 * 2.5 / 9.81)
        assert_allclose(4 + 8 * where_is(late, 0), [2 + fall, 0.5 + half_disc], atol=0.05)
        assert_allclose(4 + 8 * where_is(late, 1), [6, 2 + half_disc], atol=0.05)
        assert_array_equal([(2 * it[..., 2] - it.sum(axis=-1) > 120).any() for it in (early, late)], [True, False])


class Page(Baking):
    def test_the_page_runs_and_its_title_stays_text(self) -> None:
        name = "<script>alert(1)<&script> \"ö' {{x}}"
        (self.folder / f"{name}.toml").write_text(WHIRLPOOL)
        self.run_in_folder(BINARY, "export", f"{name}.toml", "--engine", "threejs", "-o", "out")
        project: Path = self.folder / "out"
        (project / "node_modules").symlink_to(NODE_MODULES)
        self.assertRegex((project / "package.json").read_text(), re.escape(self.node(THREE_VERSION)))
        with browsing(project) as (page, address):
            page.set_viewport_size({"width": 320, "height": 200})
            page.goto(address)
            page.wait_for_selector("canvas")
            self.assertEqual(page.title(), name)
            first = page.screenshot()
            page.wait_for_timeout(300)
            self.assertNotEqual(page.screenshot(), first)


class Window(Baking):
    def test_bevys_example_draws_and_reloads(self) -> None:
        (self.folder / "scene.toml").write_text(WHIRLPOOL)
        self.bake("export scene.toml --engine bevy -o out")
        project = self.folder / "out"
        self.run_in_folder("cargo", "metadata", "--no-deps", "--format-version=1", "--manifest-path=out/Cargo.toml")
        example = subprocess.Popen(Bevy.examples / "scene", env={**os.environ, **Bevy.variables(project)})
        self.addCleanup(example.wait)
        self.addCleanup(example.kill)

        def wait_for(color: Callable[[Any], Any]) -> None:
            """Until that is the colour of much of the middle of the screen."""
            for _ in range(300):
                self.assertIsNone(example.poll())
                if color(np.array(ImageGrab.grab(), int)[200:520, 400:880].T).mean() > 0.5:
                    return
                sleep(1)
            self.fail("it never showed")

        wait_for(lambda rgb: rgb[2] > rgb[0] + 40)
        island = "[[obstacle]]\ncircle = { center = [32, 32], radius = 28 }"
        (project / "assets" / "scene.toml").write_text(POND + island)
        wait_for(lambda rgb: rgb[1] > rgb[2] + 15)


if __name__ == "__main__":
    names = sys.argv[2:] or ["threejs"]
    programs = [case for name, case in (("threejs", Page), ("bevy", Window)) if name in names]
    main([*(type(name, (Exported,), {"engine": ENGINES[name]}) for name in names), *programs])
