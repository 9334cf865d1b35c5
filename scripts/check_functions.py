"""Runs what `eddyline shader` writes for three.js and for Godot, and holds it to the reference's values.

check_functions.py BINARY [ENGINE ...] runs those of `engines.ENGINES` but Bevy, or three.js alone.
"""

import re
import sys
from typing import Any

import numpy as np
from baking import Baking, main
from check_shaders import EXPORTS, write_recipes
from engines import ENGINES, Engine

TIME = 3.5
COUNT = 64
# As a share of a result's scale. It is the bound that the kernels keep.
TOLERANCE = 1e-4
SIGNATURE = r"^\w+ ((?!\w+_own_)\w+_(noise|flow|water))\(vec(\d) \w+(.*)\) {"


def table(name: str, rows: Any) -> str:
    padded = np.pad(rows.astype("f4"), [(0, 0), (0, 4 - rows.shape[1])])
    vectors = (f"vec4({', '.join(f'{it:.8e}' for it in row)})" for row in padded)
    return f"vec4 {name}[{COUNT}] = vec4[{COUNT}]({', '.join(vectors)});"


class Functions(Baking):
    engine: Engine

    def comparison(self, name: str, recipe: str, functions: str) -> str:
        """Statements that raise `error` to the worst of each function's errors at point number `at`."""
        statements = []
        for function, kind, size, rest in re.findall(SIGNATURE, functions, re.MULTILINE):
            points = np.random.default_rng(3).uniform(1, 190 if name == "coast" else 11, (COUNT, int(size)))
            np.save(self.folder / "points.npy", points.astype("f4").astype("f8"))
            part = "ocean" if kind == "water" else kind
            flags = re.sub(r"--prefix \w+", "", recipe)
            self.bake(f"{part} {flags} --points points.npy --time {TIME} --backend reference -o wanted.npy")
            wanted = self.read("wanted.npy")[:, :4]

            arguments = (f", {TIME}" if "time" in rest else "") + (", coast" if "coast" in rest else "")
            found = f"{function}(points[at].{'xyz'[: int(size)]}{arguments})"
            if kind == "water":
                found = f"vec4({found}.displacement.y, {found}.normal)"
            if name == "packed" and kind == "noise":
                values = (found.replace("_noise", f"_noise{it}") + ".x" for it in ("", "_green", "_blue", "_alpha"))
                found = f"vec4({', '.join(values)})"
            bound = TOLERANCE * max(np.abs(wanted).max(), 1e-3)
            error = f"distance({found}, wanted[at].{'xyzw'[: wanted.shape[1]]}) / {bound:.8e}"
            statements += ["{", table("points", points), table("wanted", wanted), f"error = max(error, {error});", "}"]
        self.assertEqual(bool(statements), name != "library", name)
        return "\n".join(statements)

    def test_each_function_gives_the_references_values(self) -> None:
        write_recipes(self.folder)
        shaders = {}
        for name, recipe in EXPORTS.items():
            file = f"{name}.{self.engine.extension}"
            self.bake(f"shader {recipe} --engine {self.engine.name} -o {file}")
            functions = (self.folder / file).read_text()
            shaders[name] = functions, self.comparison(name, recipe, functions)
        functions, statements = shaders["walls"]
        shaders["planted"] = functions, statements.replace("distance(", "distance(vec2(1.0, -1.0) * ")
        errors = self.engine.errors(self.folder, shaders)
        self.assertGreater(errors.pop("planted"), 1.9)
        self.assertEqual({name: error for name, error in errors.items() if error > 1}, {})


if __name__ == "__main__":
    main([type(name, (Functions,), {"engine": ENGINES[name]}) for name in sys.argv[2:] or ["threejs"]])
