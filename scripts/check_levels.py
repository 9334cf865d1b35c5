"""Height maps and masks as other people's writers save them: Pillow, tifffile, OpenEXR and NumPy."""

from typing import Any

import numpy as np
import OpenEXR
import tifffile
from baking import Baking, main
from numpy.testing import assert_allclose
from PIL import Image

# Whole metres up to 255, so that every depth holds them.
HEIGHTS = np.random.default_rng(1).integers(0, 256, (24, 40))
SCENE = """grid = { size = [40, 24], extent = [40, 24] }
particles = { motion = "inertial", gravity = [0, -10, 0] }
[terrain]
"""


class Levels(Baking):
    def ground(self, name: str, keys: str = "") -> Any:
        """The height at each cell's centre, by particles that are born under it and start on it."""
        rows, columns = np.indices(HEIGHTS.shape).reshape(2, -1) + 0.5
        np.save(self.folder / "under.npy", np.column_stack([columns, np.full_like(rows, -999), rows]))
        (self.folder / "r.toml").write_text(f"{SCENE}height_map = '{name}'\n{keys}")
        self.bake("particles r.toml --points under.npy --time 0 -o on.npy")
        return self.read("on.npy")[:, 1].reshape(HEIGHTS.shape)

    def assert_ground(self, name: str, keys: str = "", expected: Any = HEIGHTS) -> None:
        assert_allclose(self.ground(name, keys), expected, atol=0.02, err_msg=f"{name} {keys}")

    def test_tiff_at_each_depth_and_compression(self) -> None:
        depths = [(HEIGHTS.astype("u1"), "range = [0, 255]"), ((257 * HEIGHTS).astype("u2"), "range = [0, 255]")]
        for samples, keys in [*depths, (HEIGHTS.astype("i4"), ""), (HEIGHTS.astype("f4"), "")]:
            for compression in ("raw", "tiff_lzw", "tiff_adobe_deflate", "packbits"):
                predictor = {317: 3 if samples.dtype == "f4" else 2} if "tiff" in compression else {}
                Image.fromarray(samples).save(self.folder / "a.tif", compression=compression, tiffinfo=predictor)
                self.assert_ground("a.tif", keys)

    def test_tiff_as_surveys_lay_it_out(self) -> None:
        path = self.folder / "a.TIFF"
        tifffile.imwrite(path, (HEIGHTS - 99).astype(">i2"), tile=(16, 16), compression="zlib", bigtiff=True)
        self.assert_ground(path.name, expected=HEIGHTS - 99)
        tifffile.imwrite(path, HEIGHTS[::-1].astype("f8"), extratags=[(274, "H", 1, 4, False)])
        self.assert_ground(path.name)
        bands = np.stack([0 * HEIGHTS, HEIGHTS, 9 + 0 * HEIGHTS]).astype("f4")
        tifffile.imwrite(path, bands, photometric="rgb", planarconfig="separate")
        self.assert_ground(path.name, "channel = 'green'")
        gaps = np.where(HEIGHTS < 9, 65535, HEIGHTS).astype("u2")
        tifffile.imwrite(path, gaps, extratags=[(42113, "s", 0, "65535", False)])
        self.assert_ground(path.name, "range = [0, 65535]\nfill = 4", np.where(HEIGHTS < 9, 4, HEIGHTS))

    def test_webp(self) -> None:
        Image.fromarray(HEIGHTS.astype("u1")).save(self.folder / "a.webp", lossless=True)
        self.assert_ground("a.webp", "range = [0, 255]")
        # Lossy, and far smaller than any PNG of its size.
        Image.new("L", (2000, 2000), 128).save(self.folder / "flat.webp")
        assert_allclose(self.ground("flat.webp", "range = [0, 255]"), 128, atol=1.5)

    def test_arrays_of_every_type(self) -> None:
        for kind in ("u1", "<u2", ">u2", "u4", "u8", "i2", ">i4", "i8", "f2", ">f4"):
            np.save(self.folder / "a.npy", HEIGHTS.astype(kind))
            self.assert_ground("a.npy")
        np.save(self.folder / "a.npy", (HEIGHTS - 128).astype("i1"))
        self.assert_ground("a.npy", expected=HEIGHTS - 128)

    def test_an_exrs_passes_and_parts(self) -> None:
        heights, other = HEIGHTS.astype("f4"), np.full(HEIGHTS.shape, 7, "f4")
        passes = {f"ViewLayer.{name}.{part}": other for name in ("AO", "Diffuse") for part in "RGB"}
        passes |= {f"ViewLayer.Combined.{part}": heights for part in "RGB"} | {"ViewLayer.Mist.Z": heights + 1}
        OpenEXR.File({}, passes).write(str(self.folder / "a.exr"))
        self.assert_ground("a.exr")
        for name in ("ViewLayer.Mist.Z", "Mist.Z"):
            self.assert_ground("a.exr", f"channel = '{name}'", HEIGHTS + 1)
        parts = [OpenEXR.Part({}, {"Y": other}, "beauty"), OpenEXR.Part({}, {"Z": heights}, "depth")]
        OpenEXR.File(parts).write(str(self.folder / "b.exr"))
        self.assert_ground("b.exr", expected=other)
        self.assert_ground("b.exr", "channel = 'depth.Z'")


if __name__ == "__main__":
    main()
