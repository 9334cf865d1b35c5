"""Runs an exported scene in its engine, and gives back pictures of it.

Each engine has a probe, which loads the scene as it was exported, takes each `Shot`, and changes nothing else.
"""

import base64
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / "target" / "tools"
PROBES = ROOT / "scripts" / "probes"
Triple = tuple[float, float, float]


@dataclass
class Camera:
    """An orthographic one, which sees a square of `height` metres, to `depth` metres away."""

    eye: Triple
    height: float
    ahead: Triple = (0, -1, 0)
    up: Triple = (0, 0, -1)
    depth: float = 40


@dataclass
class Shot:
    time: float
    # With none, it is the scene's own.
    camera: Camera | None = None
    size: tuple[int, int] = (256, 256)
    # A file in the project, in place of the water's flow map from this shot on.
    flow_map: str | None = None
    # The centres of level red squares, five pixels wide.
    markers: list[Triple] = field(default_factory=list)


class Engine:
    name: str
    # That of its shaders.
    extension: str
    # Where a project has the files that it loads.
    assets = "."

    def take(self, project: Path, shots: list[Shot]) -> list[Any]:
        """An array of rows, columns and RGB for each shot."""
        raise NotImplementedError

    def errors(self, folder: Path, shaders: dict[str, tuple[str, str]]) -> dict[str, float]:
        """Runs each shader's functions and statements for each `at` up to 64. Gives the largest `error`, up to 2."""
        raise NotImplementedError


def fragment(statements: str, pixel: str, color: str) -> str:
    """Red is half of the error. A NaN, or a shader that does not run, leaves green unset."""
    return f"int at = int({pixel}.x);\nfloat error = 0.0;\n{statements}\n{color} = vec4(error / 2.0, float(error >= 0.0), 0.0, 1.0);"


def largest_error(picture: Any) -> float:
    return float(picture[..., 0].max() / 127.5) if (picture[..., 1:] == [255, 0]).all() else float("inf")


def run(*words: str | Path, env: dict[str, str] | None = None) -> None:
    """An engine goes on after a shader fails to compile, so what it prints counts too."""
    done = subprocess.run(words, capture_output=True, text=True, check=False, timeout=900, env=env)
    printed = done.stdout + done.stderr
    if done.returncode != 0 or "ERROR" in printed:
        errors = "\n".join(re.findall(r".*ERROR.*\n.*", printed))
        raise RuntimeError(f"{words}\n{(errors or printed)[:6000]}")


def write_shots(folder: Path, shots: list[Shot]) -> list[Path]:
    named = [{"name": f"shot-{index}.png", **asdict(shot)} for index, shot in enumerate(shots)]
    (folder / "shots.json").write_text(json.dumps(named))
    return [folder / shot["name"] for shot in named]


def pixels(file: Path | io.BytesIO) -> Any:
    with Image.open(file) as image:
        return np.array(image.convert("RGB"), float)


class Godot(Engine):
    name = "godot"
    extension = "gdshaderinc"
    root = TOOLS / "godot"

    def __init__(self, renderer: str) -> None:
        self.renderer = renderer

    @contextmanager
    def ran(self, project: Path, script: str) -> Iterator[Path]:
        """A copy of the project, once Godot has imported it and run a probe in it."""
        with tempfile.TemporaryDirectory(dir=self.root / "tmp") as folder:
            copy = Path(folder)
            shutil.copytree(project, copy, dirs_exist_ok=True)
            shutil.copy(PROBES / script, copy)
            godot = ["godot", "--audio-driver", "Dummy", "--path", f"/tmp/{copy.name}"]
            run("chroot", self.root, *godot, "--headless", "--quiet", "--import")
            drawing = ["--rendering-method", self.renderer, "--resolution", "64x64", "--script", script]
            run("chroot", self.root, "xvfb-run", "--auto-servernum", *godot, *drawing)
            yield copy

    def take(self, project: Path, shots: list[Shot]) -> list[Any]:
        pictures = write_shots(project, shots)
        with self.ran(project, "probe.gd") as copy:
            return [pixels(copy / picture.name) for picture in pictures]

    def errors(self, folder: Path, shaders: dict[str, tuple[str, str]]) -> dict[str, float]:
        (folder / "project.godot").write_text("config_version=5")
        for name, (functions, statements) in shaders.items():
            (folder / f"{name}.gdshaderinc").write_text(functions)
            start = f'shader_type canvas_item;\n#include "{name}.gdshaderinc"\nuniform sampler2D coast;\n'
            (folder / f"{name}.gdshader").write_text(
                f"{start}void fragment() {{\n{fragment(statements, 'FRAGCOORD', 'COLOR')}\n}}"
            )
        with self.ran(folder, "fragment.gd") as copy:
            return {name: largest_error(pixels(copy / f"{name}.png")) for name in shaders}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def browsing(folder: Path) -> Iterator[tuple[Page, str]]:
    """A page in headless Chromium, and the address of `folder`. An error on the page is one here."""
    errors: list[str] = []
    handler = partial(Quiet, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        Thread(target=server.serve_forever, daemon=True).start()
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.set_default_timeout(300_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        try:
            yield page, f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
            if errors:
                raise RuntimeError("\n".join(errors)[:6000])


class Threejs(Engine):
    name = "threejs"
    extension = "glsl"

    @staticmethod
    def called(folder: Path, script: str, function: str, calls: list[list[Any]], suffix: str = "") -> list[Any]:
        """The picture that a probe's function gives for each list of arguments."""
        if not (folder / "node_modules").exists():
            (folder / "node_modules").symlink_to(TOOLS / "node_modules")
        shutil.copy(PROBES / script, folder)
        (folder / "probe.html").write_text((folder / "index.html").read_text().replace("main.js", script))
        with browsing(folder) as (page, address):
            page.goto(f"{address}probe.html{suffix}")
            call = f"async json => (await import('./{script}')).{function}(...JSON.parse(json))"
            urls = [page.evaluate(call, json.dumps(arguments)) for arguments in calls]
        return [pixels(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in urls]

    def take(self, project: Path, shots: list[Shot]) -> list[Any]:
        calls = [[asdict(shot)] for shot in shots]
        return self.called(project, "probe.js", "take", calls, "" if shots[0].camera else "#smooth")

    def errors(self, folder: Path, shaders: dict[str, tuple[str, str]]) -> dict[str, float]:
        shutil.copytree(ROOT / "integrations" / "threejs", folder, dirs_exist_ok=True)
        for name, (functions, statements) in shaders.items():
            body = fragment(statements, "gl_FragCoord", "color")
            (folder / f"{name}.frag").write_text(
                f"{functions}uniform sampler2D coast;\nout vec4 color;\nvoid main() {{\n{body}\n}}"
            )
        calls = [[name, (folder / f"{name}_coast.exr").exists()] for name in shaders]
        return dict(zip(shaders, map(largest_error, self.called(folder, "fragment.js", "draw", calls)), strict=True))


class Bevy(Engine):
    name = "bevy"
    assets = "assets"
    examples = ROOT / "target" / "bevy" / "debug" / "examples"

    @staticmethod
    def variables(project: Path) -> dict[str, str]:
        # With no display, OpenGL logs an error as it is passed over.
        return {"BEVY_ASSET_ROOT": str(project), "WGPU_BACKEND": "vulkan"}

    def take(self, project: Path, shots: list[Shot]) -> list[Any]:
        pictures = write_shots(project, shots)
        run(self.examples / "probe", project, env={**os.environ, **self.variables(project)})
        return [pixels(picture) for picture in pictures]


ENGINES = {
    "threejs": Threejs(),
    "godot-forward": Godot("forward_plus"),
    "godot-compatibility": Godot("gl_compatibility"),
    "bevy": Bevy(),
}
