"""Opens examples/threejs in headless Chromium, and sees that the water moves as its recipe says."""

import base64
import io
import math
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

import numpy as np
from baking import NODE_MODULES, ROOT, Baking, main
from numpy.testing import assert_allclose
from PIL import Image
from playwright.sync_api import sync_playwright

PIXELS_A_METRE = 8
# One frame passes first, since three.js updates its uniforms once in each.
DRAW = "async seconds => { await new Promise(requestAnimationFrame); return draw(seconds).toDataURL() }"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def motion(frames: list[Any], x: float, y: float, radius: int) -> Any:
    """Pixels moved right and down around a point in metres, by Lucas and Kanade's method."""
    column, row = round(x * PIXELS_A_METRE), round(y * PIXELS_A_METRE)
    before, after = (it[row - radius : row + radius, column - radius : column + radius] for it in frames)
    slopes = np.stack(np.gradient((before + after) / 2)[::-1], axis=-1).reshape(-1, 2)
    # Straight crests say nothing of motion along them, so the shortest answer is taken.
    return np.linalg.lstsq(slopes, (before - after).ravel(), rcond=0.3)[0]


def degrees_between(moved: Any, expected: float) -> float:
    return abs((math.degrees(math.atan2(moved[1], moved[0])) - expected + 180) % 360 - 180)


class Threejs(Baking):
    def film(self, times: list[float], query: str = "") -> list[Any]:
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(self.folder)))
        Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        with sync_playwright() as playwright:
            flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
            page.on("pageerror", lambda error: print(error))
            page.goto(f"http://127.0.0.1:{server.server_port}/{query}#paused")
            page.wait_for_function("'draw' in window")
            page.evaluate(DRAW, 0)
            pictures = [base64.b64decode(page.evaluate(DRAW, time).split(",")[1]) for time in times]
        return [np.array(Image.open(io.BytesIO(picture)).convert("L"), float) for picture in pictures]

    def test_the_page(self) -> None:
        for name in ("index.html", "scene.toml"):
            shutil.copy(ROOT / "examples" / "threejs" / name, self.folder)
        (self.folder / "node_modules").symlink_to(NODE_MODULES)
        for line in (self.folder / "index.html").read_text().splitlines():
            if line.strip().startswith("eddyline "):
                self.bake(line.strip().removeprefix("eddyline ").split("(")[0])
        frames = self.film([1.235, 1.265])
        assert_allclose(self.film([1.235], "?flow.ktx2")[0], frames[0], atol=2, err_msg="the KTX2 and the PNG")

        # Around the whirlpool's ring, clockwise in the picture.
        for angle in range(0, 360, 45):
            x, y = 26 + 13 * math.cos(math.radians(angle)), 38 + 13 * math.sin(math.radians(angle))
            self.assertLess(degrees_between(motion(frames, x, y, 32), angle + 90), 25, f"at {angle} degrees")
        swell = motion(frames, 64 + 32, 32, 200) / PIXELS_A_METRE / 0.03
        self.assertLess(degrees_between(swell, 120), 3)
        self.assertAlmostEqual(float(np.hypot(*swell)), math.sqrt(9.81 * 16 / math.tau), delta=0.5)


if __name__ == "__main__":
    main()
