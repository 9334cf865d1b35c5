"""Opens examples/threejs in headless Chromium, and sees that the water moves as its recipe says."""

import base64
import io
import math
import shutil
from typing import Any

import numpy as np
from baking import NODE_MODULES, ROOT, Baking, main
from engines import browsing
from numpy.testing import assert_allclose
from pictures import degrees_between, motion
from PIL import Image

PIXELS_A_METRE = 8
# One frame passes first, since three.js updates its uniforms once in each.
DRAW = "async seconds => { await new Promise(requestAnimationFrame); return draw(seconds).toDataURL() }"


class Threejs(Baking):
    def film(self, times: list[float], query: str = "") -> list[Any]:
        with browsing(self.folder) as (page, address):
            page.goto(f"{address}{query}#paused")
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
            moved = motion(frames, x * PIXELS_A_METRE, y * PIXELS_A_METRE, 32)
            self.assertLess(degrees_between(moved, angle + 90), 25, f"at {angle} degrees")
        swell = motion(frames, (64 + 32) * PIXELS_A_METRE, 32 * PIXELS_A_METRE, 200) / PIXELS_A_METRE / 0.03
        self.assertLess(degrees_between(swell, 120), 3)
        self.assertAlmostEqual(float(np.hypot(*swell)), math.sqrt(9.81 * 16 / math.tau), delta=0.5)


if __name__ == "__main__":
    main()
