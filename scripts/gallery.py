"""Remakes the pictures of the README and the manual, from the recipes that they show.

Usage: pip install -r scripts/requirements.txt; python scripts/gallery.py target/release/eddyline [NAME...]

The engines' pictures need what scripts/test --all, check_godot and check_bevy install and build.
studio.jpg is a screenshot.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from engines import ENGINES, Shot
from PIL import Image, ImageOps, ImageSequence

ROOT = Path(__file__).resolve().parent.parent
MAX_BYTES = 3_000_000
QUALITIES = {"headland.webp": 40, "swamp.webp": 40}
RIVER = "--size 512x384 --set grid.extent=64 --set flow.uniform.velocity=[1.5,0] --set flow.max_speed=3"
# Each command is given the file to write. The README's are cropped to one size, for its table.
README = {
    "straits.jpg": "flow straits.toml --preview",
    "sea.jpg": "ocean open-sea.toml --preview",
    "terrain.jpg": "view terrain.toml --window 1200x900 --screenshot",
    "swamp.webp": "flow swamp.toml --preview",
    "smoke.jpg": "particles smoke.toml --preview",
    "wind.jpg": "flow wind.toml --preview",
}
MANUAL = {
    "marsh-mask.jpg": None,
    "marsh.jpg": "flow marsh.toml --preview",
    "marsh-map.jpg": "flow marsh.toml -o",
    "torrent.jpg": "river torrent.toml --time 2 --preview",
    "torrent-maps.jpg": "river torrent.toml --map depth=1.png --map foam=2.png --map tangent-normal=3.png --bits 8 -o",
    "brook.jpg": "river brook.toml --time 2 --preview",
    "canal.jpg": "flow canal.toml --preview",
    "valley.jpg": "flow valley.toml --preview",
    "rockfall.jpg": "particles rockfall.toml --preview",
    "headland.webp": "ocean headland.toml --frames 32 --fps 5 --preview",
    "headland.jpg": "view headland.toml --window 1280x800 --time 3 --screenshot",
    "wake.jpg": "ocean squall.toml --time 36 --preview",
    "bay-maps.jpg": "ocean bay.toml --map wave-height=1.png --map surf=2.png --map height=3.png --bits 8 --map",
    "calm-sea.jpg": "ocean sea.toml --preview",
    "hills-fbm.jpg": "noise hills.toml --set noise.style=fbm --preview",
    "hills-billow.jpg": "noise hills.toml --set noise.style=billow --preview",
    "hills-ridged.jpg": "noise hills.toml --preview",
    "looping-smoke.jpg": "noise looping-smoke.toml --preview",
    "caustics.jpg": "noise caustics.toml --preview",
    "cumulus.jpg": "noise cumulus.toml --preview",
    "tornado.jpg": "particles tornado.toml --preview",
    "combed-bay.jpg": "flow combed-bay.toml --preview",
    "combed-bay-foam.jpg": "flow combed-bay.toml --map",
    "rapids.jpg": "flow rapids.toml --preview",
    "storm.jpg": "ocean storm.toml --preview",
    "fountain.jpg": "particles fountain.toml --time 4 --preview",
    "scene.jpg": "flow scene.toml --preview",
    "arrows.jpg": "calibrate -o",
    "river.jpg": "flow river.toml --preview",
    "river-map.jpg": "flow river.toml -o",
    "viewer.jpg": "view harbour.toml --screenshot",
    "rock-before.jpg": f"flow {RIVER} --set obstacle.circle={{center=[24,12],radius=5}} --preview",
    "rock-after.jpg": f"flow {RIVER} --set obstacle.circle={{center=[24,35],radius=5}} --preview",
    "library.jpg": f"flow {RIVER} --set obstacle.circle={{center=[24,24],radius=5}} "
    "--set flow.curl=[{scale=6,speed=0.3}] --preview",
}

# The engine that draws each, and its recipe.
EXPORTED = {
    "godot.jpg": ("godot-forward", "mountain.toml"),
    "threejs.jpg": ("threejs", "headland.toml"),
    "bevy.jpg": ("bevy", "open-sea.toml"),
}


def gather_recipes(folder: Path) -> None:
    shutil.copytree(ROOT / "examples/recipes", folder, dirs_exist_ok=True)
    shutil.copy(folder / "swamp-land.png", folder / "land.png")
    shutil.copy(ROOT / "src/cli/starters/ocean.toml", folder / "harbour.toml")
    for page in (ROOT / "docs").glob("*.md"):
        for name, text in re.findall(r"^```toml\n# (\S+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            (folder / name).write_text(text)


def tile(paths: list[Path]) -> Image.Image:
    """Four images of one size, two by two."""
    images = [Image.open(path).convert("RGB") for path in paths]
    width, height = images[0].size
    sheet = Image.new("RGB", (2 * width, 2 * height))
    for index, image in enumerate(images):
        sheet.paste(image, (index % 2 * width, index // 2 * height))
    return sheet


def draw(name: str, command: str | None, folder: Path) -> None:
    source = folder / "land.png"
    bounds = {"torrent.jpg": (960, 600), "headland.webp": (480, 300)}.get(name, (640, 400))
    if command:
        source = folder / ("picture.gif" if name.endswith(".webp") else "picture.png")
        kind = "foam" if "foam" in name else "depth"
        last = f"{kind}={source}" if command.endswith("--map") else source
        subprocess.run([Path(sys.argv[1]).resolve(), *command.split(), last], cwd=folder, check=True)
    if name.endswith("-maps.jpg"):
        tile([source, *(folder / f"{index}.png" for index in (1, 2, 3))]).save(source)
    with Image.open(source) as image:
        frames = (frame.convert("RGB") for frame in ImageSequence.Iterator(image))
        first, *rest = (
            ImageOps.fit(frame, (480, 360)) if name in README else ImageOps.contain(frame, bounds) for frame in frames
        )
        animation = {"save_all": True, "append_images": rest, "duration": image.info["duration"]} if rest else {}
    first.save(ROOT / "docs/images" / name, quality=QUALITIES.get(name, 70) if rest else 88, **animation)


def draw_in_engine(name: str, folder: Path) -> None:
    key, recipe = EXPORTED[name]
    engine = ENGINES[key]
    words = ["export", recipe, "--engine", engine.name, "-o", key]
    subprocess.run([Path(sys.argv[1]).resolve(), *words], cwd=folder, check=True)
    (pixels,) = engine.take(folder / key, [Shot(6, size=(960, 600))])
    picture = ImageOps.contain(Image.fromarray(pixels.astype("u1")), (640, 400))
    picture.save(ROOT / "docs/images" / name, quality=80)


if __name__ == "__main__":
    pictures = README | MANUAL
    with tempfile.TemporaryDirectory() as scratch:
        gather_recipes(Path(scratch))
        for name in sys.argv[2:] or [*pictures, *EXPORTED]:
            if name in EXPORTED:
                draw_in_engine(name, Path(scratch))
            else:
                draw(name, pictures[name], Path(scratch))
    total = sum(path.stat().st_size for path in (ROOT / "docs/images").iterdir())
    print(f"{total} bytes in all")
    sys.exit(total > MAX_BYTES)
