"""Remakes the README's pictures.

Usage: pip install pillow; python scripts/gallery.py target/release/eddyline
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps, ImageSequence

ROOT = Path(__file__).resolve().parent.parent
SIZE = (480, 360)
MOST_BYTES = 3_000_000
PICTURES = {
    "straits.jpg": "flow straits.toml --preview",
    "sea.jpg": "ocean open-sea.toml --preview",
    "terrain.jpg": "view terrain.toml --window 1200x900 --screenshot",
    "swamp.webp": "flow swamp.toml --preview",
    "smoke.jpg": "particles smoke.toml --preview",
    "wind.jpg": "flow wind.toml --preview",
}


def draw(name: str, command: str, scratch: Path) -> None:
    source = scratch / ("picture.gif" if name.endswith(".webp") else "picture.png")
    subprocess.run([Path(sys.argv[1]).resolve(), *command.split(), source], cwd=ROOT / "examples/recipes", check=True)
    with Image.open(source) as image:
        first, *rest = (ImageOps.fit(it.convert("RGB"), SIZE) for it in ImageSequence.Iterator(image))
        animation = {"save_all": True, "append_images": rest, "duration": image.info["duration"]} if rest else {}
    first.save(ROOT / "docs/images" / name, quality=70 if rest else 88, **animation)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, command in PICTURES.items():
            draw(name, command, Path(folder))
    total = sum(path.stat().st_size for path in (ROOT / "docs/images").iterdir())
    print(f"{total} bytes in all")
    sys.exit(total > MOST_BYTES)
