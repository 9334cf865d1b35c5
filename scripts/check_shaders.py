"""Every shader that is shipped or exported, through Tint as a browser has it, and through glslangValidator."""

import re
from pathlib import Path

from baking import ROOT, Baking, main

TINT = """import { create } from 'webgpu'; import { readFileSync } from 'fs';
    const gpu = create(['backend=null']), device = await (await gpu.requestAdapter()).requestDevice(), found = {};
    device.pushErrorScope('validation');
    for (const name of process.argv.slice(1)) {
        const { messages } = await device.createShaderModule({ code: readFileSync(name, 'utf8') }).getCompilationInfo();
        found[name] = messages.filter(it => it.type != 'info').map(it => `${it.lineNum}: ${it.message}`);
    }
    process.stdout.write(JSON.stringify(found), () => process.exit())"""
EXPORTS = {
    "library": "",
    "clouds": "clouds.toml",
    "volume": "smoke.toml --set noise.style=ridged --set grid.tile=true",
    "cells": "caustics.toml",
    "packed": "cumulus.toml --set noise.warp.strength=4",
    "tornado": "tornado.toml --set flow.loop=8",
    "classic": "classic-sea.toml",
    "drawn": "open-sea.toml --set ocean.spectrum.waves=24 --prefix open_sea",
    "coast": "headland.toml --set ocean.spectrum.waves=8 --set ocean.coast.cell=4 --set ocean.weather.time=9",
    "wake": "classic-sea.toml --set ocean.wake.points=[[0,0],[50,9]] --set grid.tile=false",
    "walls": "walls.toml",
    "empty": "empty.toml",
}


def write_recipes(folder: Path) -> None:
    """Those of `EXPORTS` that are no example."""
    (folder / "walls.toml").write_text("obstacle = [{ polygon = [[0, 0], [9, 0], [4, 7]] }]\nflow.curl = [{}]")
    (folder / "empty.toml").write_text("[noise]\n[flow]\n[ocean]")


class Shaders(Baking):
    def assert_tint_accepts(self, sources: dict[str, str]) -> None:
        for name, source in {**sources, "wrong": "fn a() { let b = 1u + 1.0; }"}.items():
            (self.folder / f"{name}.wgsl").write_text(source)
        found = self.node(TINT, *(f"{name}.wgsl" for name in [*sources, "wrong"]))
        self.assertTrue(found.pop("wrong.wgsl"))
        self.assertEqual({name: messages for name, messages in found.items() if messages}, {})

    def test_what_is_shipped(self) -> None:
        files = {f"{it.parent.name}/{it.stem}": it.read_text() for it in (ROOT / "shaders").glob("*/*.wgsl")}
        rust = "".join(path.read_text() for path in (ROOT / "src").rglob("*.rs"))
        joins = [re.findall(r'"(.+?)"', it) for it in re.findall(r"static \w+: Shader =\s*shader!\(([^)]+)\)", rust)]
        # The viewer joins the library's public strings to files of its own.
        viewer = re.findall(r"wgsl::([A-Z_]+),|shaders/(view/\w+)", (ROOT / "src/view/drawing/painter.rs").read_text())
        joins.append([own or f"lib/{public.lower()}" for public, own in viewer])
        joins += [[name] for name in files if name.startswith("lib/")] + [["scene/water"], ["scene/no_waves"]]
        # These need a recipe's constants. check_export.py runs them.
        partial = {name for name in files if name.startswith("export/")} | {"scene/maps", "scene/particles"}
        self.assertEqual({name for join in joins for name in join}, set(files) - partial)
        self.assert_tint_accepts({join[-1].replace("/", "-"): "".join(files[name] for name in join) for join in joins})

    def test_what_is_exported(self) -> None:
        write_recipes(self.folder)
        sources = {}
        for name, recipe in EXPORTS.items():
            self.bake(f"shader {recipe} -o s.wgsl -o s.glsl -o s.hlsl -o s.metal")
            texts = {it.suffix: it.read_text() for it in self.folder.glob("s.*")}
            sources[name] = texts[".wgsl"]
            for function in re.findall(r"^fn (\w+)", texts[".wgsl"], re.MULTILINE):
                if "_own_" not in function:
                    self.assertEqual([it for it, text in texts.items() if f" {function}(" not in text], [], function)
            (self.folder / "s.frag").write_text(texts[".glsl"] + "void main() {}")
            self.run_in_folder("glslangValidator", "-l", "s.frag")
            (self.folder / "s.hlsl").write_text(texts[".hlsl"] + "float4 main() : SV_Target { return 0; }")
            self.run_in_folder("glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "-o", "s.spv", "s.hlsl")
            self.bake(f"shader {recipe} --engine threejs -o es.glsl")
            (self.folder / "s.frag").write_text(
                f"#version 300 es\n{(self.folder / 'es.glsl').read_text()}void main() {{}}"
            )
            self.run_in_folder("glslangValidator", "-l", "s.frag")
            (self.folder / "s.spv").unlink()
            (self.folder / "s.frag").unlink()
        self.assert_tint_accepts({**sources, "together": sources["library"] + sources["classic"] + sources["drawn"]})

    def test_exports_with_different_prefixes_compile_together(self) -> None:
        circles = ", ".join(f"{{ circle = {{ center = [{3 * at}, 9], radius = 1 }} }}" for at in range(86))
        (self.folder / "rocks.toml").write_text(f"obstacle = [{circles}]\n[noise]\n[[flow.curl]]\n[[ocean.crest]]")
        names = {"a": "rocks.toml --prefix a", "b": "rocks.toml --prefix b", "library": ""}
        for name, recipe in names.items():
            self.bake(f"shader {recipe} -o {name}.wgsl -o {name}.glsl -o {name}.hlsl -o {name}.metal")

        def texts(language: str) -> list[str]:
            return [(self.folder / f"{name}.{language}").read_text() for name in names]

        self.assert_tint_accepts({"together": "".join(texts("wgsl"))})
        first, *rest = texts("glsl")
        (self.folder / "s.frag").write_text(first + "".join(it.split("\n", 1)[1] for it in rest) + "void main() {}")
        self.run_in_folder("glslangValidator", "-l", "s.frag")
        (self.folder / "s.hlsl").write_text("".join(texts("hlsl")) + "float4 main() : SV_Target { return 0; }")
        self.run_in_folder("glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "-o", "s.spv", "s.hlsl")
        # There is no Metal compiler here, so no file may declare what another does.
        declared = [
            set(re.findall(r"^(?:struct |[\w:]+ |constant \S+ )(\w+)(?:\(| [{=])", it, re.MULTILINE))
            for it in texts("metal")
        ]
        self.assertTrue(all(declared))
        self.assertEqual(len(set().union(*declared)), sum(map(len, declared)))


if __name__ == "__main__":
    main()
