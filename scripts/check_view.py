"""Opens the viewer's real window under Xvfb, and uses it as an artist would."""

import os
import subprocess
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from baking import BINARY, Baking, main
from PIL import Image, ImageDraw, ImageGrab

SIDE = 400
RECIPE = "grid.size = 96\nflow.uniform = [{}]\n[[obstacle]]\nmask = 'land.png'\n"
LEFT, RIGHT = (110, 260), (290, 260)


def is_land(screen: Any, place: tuple[int, int]) -> bool:
    red, _, blue = screen[place[1], place[0]]
    return bool(red > blue)


class Viewer(Baking):
    def start(self, *words: Any, **options: Any) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(words, cwd=self.folder, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def paint_island(self, place: tuple[int, int]) -> None:
        mask = Image.new("L", (SIDE, SIDE))
        ImageDraw.Draw(mask).circle(place, 45, fill=255)
        mask.save(self.folder / "draft.png")
        (self.folder / "draft.png").replace(self.folder / "land.png")

    def save_recipe(self, text: str) -> None:
        """Replaces it in one step, since a busy machine can leave a truncated file empty for any length of time."""
        draft = self.folder / "draft"
        draft.write_text(text)
        draft.replace(self.folder / "r.toml")

    def screen(self) -> Any:
        return np.array(ImageGrab.grab((0, 0, SIDE, SIDE), xdisplay=os.environ["DISPLAY"]))

    def until(self, what: str, holds: Callable[[Any], Any]) -> Any:
        for _ in range(1200):
            if holds(screen := self.screen()):
                return screen
            time.sleep(0.1)
        self.fail(f"waited for {what}\n{(self.folder / 'log').read_text()}")

    def until_still(self) -> Any:
        """Gives the picture under the caption, once it has not changed for a second."""
        seen: list[Any] = []

        def is_still(screen: Any) -> bool:
            seen.append(screen[100:])
            return len(seen) > 10 and all((it == seen[-1]).all() for it in seen[-10:])

        return self.until("a pause", is_still)[100:]

    def changes(self, *action: str) -> None:
        before = self.until_still()
        self.run_in_folder("xdotool", *action)
        self.until(" ".join(action), lambda screen: (screen[100:] != before).mean() > 0.1)

    def test_the_window(self) -> None:
        # With -r, a held key does not repeat. A reset, after a screen grab, could turn the viewer away.
        options = ["-r", "-noreset", "-displayfd", "1", "-screen", "0", "640x480x24"]
        server = self.start("Xvfb", *options, stdout=subprocess.PIPE)
        assert server.stdout
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
        os.environ.pop("WAYLAND_DISPLAY", None)
        self.paint_island(LEFT)
        self.save_recipe(RECIPE)
        with (self.folder / "log").open("w") as log:
            viewer = self.start(BINARY, "view", "r.toml", "--window", f"{SIDE}x{SIDE}", stderr=log)
        first = self.until("the island", lambda it: is_land(it, LEFT) and not is_land(it, RIGHT))
        self.until("moving water", lambda it: (it[100:] != first[100:]).mean() > 0.1)

        self.paint_island(RIGHT)
        self.until("the repainted mask", lambda it: is_land(it, RIGHT) and not is_land(it, LEFT))
        self.save_recipe(RECIPE + "invrt = true\n")
        broken = self.until("a red caption", lambda it: it[1, 1, 0] > 120)
        self.assertTrue(is_land(broken, RIGHT), "the last good scene")
        self.assertIn("r.toml, line 5", (self.folder / "log").read_text())
        self.save_recipe(RECIPE + "invert = true\n")
        self.until("the mended recipe", lambda it: is_land(it, LEFT) and not is_land(it, RIGHT))
        self.save_recipe(RECIPE)
        self.until("the first recipe", lambda it: is_land(it, RIGHT))

        # A key that is down when the window gains focus was meant for another window.
        self.run_in_folder("xdotool", "keydown", "Escape")
        self.run_in_folder("xdotool", "search", "--name", "r.toml", "windowfocus", "--sync")
        self.run_in_folder("xdotool", "sleep", "2", "keyup", "Escape")
        self.run_in_folder("xdotool", "mousemove", "200", "200", "key", "space")
        self.changes("key", "Right")
        self.changes("key", "l")
        self.changes("key", "o")
        self.changes("click", "4")
        for button in "13":
            drag = ["mousemove_relative", "5", "5", "sleep", "0.2", "mousemove_relative", "--", "20", "-20"]
            self.changes("mousedown", button, *drag, "mouseup", button)
        self.changes("key", "3")
        shown = self.until_still()
        self.run_in_folder("xdotool", "key", "s")
        self.until("the screenshot", lambda _: (self.folder / "eddyline-1.png").exists())
        np.testing.assert_array_equal(self.read("eddyline-1.png")[100:], shown)
        self.run_in_folder("xdotool", "key", "Escape")
        self.assertEqual(viewer.wait(60), 0)


if __name__ == "__main__":
    main()
