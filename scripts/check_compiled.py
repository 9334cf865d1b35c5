"""Compiles what is written for Unity and Unreal, which cannot run here."""

import re

import numpy as np
import yaml
from baking import ROOT, Baking, main
from check_shaders import EXPORTS, write_recipes
from numpy.testing import assert_allclose

# The part of Unity's own struct that is used.
UNITY_TEXTURE = "struct UnityTexture2D { Texture2D tex; };\n"
SCENES = {
    "flow": "river.toml --size 64x32",
    "sea": "headland.toml --size 48x32 --set ocean.spectrum.waves=4 --set ocean.coast.cell=6 --triangles 200",
}


class Compiled(Baking):
    def compile(self, include: str, body: str = "", before: str = "") -> None:
        source = f'{before}#include "{include}"\n#include "{include}"\nfloat4 main() : SV_Target {{ {body} return 0; }}'
        (self.folder / "main.hlsl").write_text(source)
        self.run_in_folder("glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "-o", "main.spv", "main.hlsl")

    def once(self, name: str) -> None:
        """glslang does not know `#pragma once`."""
        for path in self.folder.glob(name):
            guard = re.sub(r"\W", "_", f"ONCE_{path.name}")
            text = path.read_text()
            self.assertIn("#pragma once", text)
            path.write_text(text.replace("#pragma once", f"#ifndef {guard}\n#define {guard}") + "\n#endif\n")

    def test_the_functions_for_nodes(self) -> None:
        write_recipes(self.folder)
        for name, recipe in EXPORTS.items():
            self.bake(f"shader {recipe} --engine unity -o unity.hlsl")
            self.compile("unity.hlsl", before=UNITY_TEXTURE)
            self.bake(f"shader {recipe} -o unreal.ush")
            self.once("unreal.ush")
            self.compile("unreal.ush")
            for file, suffix in (("unity.hlsl", "float"), ("unreal.ush", "unreal")):
                self.assertEqual(f"_{suffix}(float3 Position" in (self.folder / file).read_text(), name != "library")

    def test_unitys_folder(self) -> None:
        for water, recipe in SCENES.items():
            self.bake(f"export {recipe} --engine unity -o {water}")
            calls = "float3 p, n, c; float4 w; float a, s; WaterVertex_float(0, 0, p, w); WaterPixel_float(p, w, c, a, n, s);"
            self.compile(f"{water}/{water}/water.hlsl", calls)
            folder = self.folder / water
            script = (folder / water / f"{water.title()}.cs").read_text()
            declared = re.findall(
                r"^(?:float4?|Texture2D<float4>) (_\w+);", (folder / water / "water.hlsl").read_text(), re.MULTILINE
            )
            self.assertEqual(sorted(re.findall(r'"(_\w+)"', script)), sorted(declared))

            metas = {path.name: yaml.safe_load(path.read_text()) for path in (folder / water).glob("*.meta")}
            self.assertEqual(metas["flow.png.meta"]["TextureImporter"]["mipmaps"]["sRGBTexture"], 0)
            for reference in metas[f"{water.title()}.cs.meta"]["MonoImporter"]["defaultReferences"]:
                ((field, target),) = reference.items()
                self.assertIn(f"public Texture2D {field};", script)
                self.assertIn(
                    target["guid"], [meta["guid"] for name, meta in metas.items() if name.startswith(field[:-3])]
                )
        # Two exports share a project.
        scripts = [ROOT / "scripts" / "stubs" / "UnityEngine.cs", *self.folder.rglob("*.cs")]
        self.run_in_folder("mcs", "-target:library", "-warn:4", "-warnaserror", "-out:scripts.dll", *scripts)

        lines = (self.folder / "flow" / "flow" / "mesh.obj").read_text().splitlines()
        vertices = np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
        # Unity negates x as it imports, and its z is the recipe's -z.
        assert_allclose(
            [(vertices * [-1, 1, -1]).min(axis=0), (vertices * [-1, 1, -1]).max(axis=0)], [[0, 0, 0], [128, 0, 64]]
        )
        self.assertEqual((self.folder / "flow" / "particles" / "field.vf").read_bytes()[:4], b"VF_V")

    def test_unreals_steps(self) -> None:
        for water, recipe in SCENES.items():
            self.bake(f"export {recipe} --engine unreal -o {water}")
            self.once(f"{water}/{water}/*.ush")
            vertex, pixel = re.findall(r"```hlsl\nreturn (.*)\n", (self.folder / water / "README.md").read_text())
            inputs = "Texture2D Coast, Flow, Shore, Ripples; SamplerState FlowSampler, ShoreSampler, RipplesSampler;\n"
            pins = "float3 Position = 0, Normal = 0; float4 Wave; float Time = 0, Opacity, Roughness;"
            self.compile(f"{water}/{water}/water.ush", pins + vertex + pixel, inputs)


if __name__ == "__main__":
    main()
