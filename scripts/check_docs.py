"""Runs every recipe and command in the README, the manual and the help, and holds each recipe against the schema."""

import json
import os
import re
import shutil
import tomllib
from typing import Any

import jsonschema
from baking import BINARY, ROOT, Baking, main

SCHEMA = json.loads((ROOT / "schema" / "recipe.schema.json").read_text())
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The Rust tests run these two, which are slow.
RUN_ELSEWHERE = ("eddyline demo", "eddyline verify")


def keys_of(schema: Any) -> set[str]:
    children = list(schema.values()) if isinstance(schema, dict) else schema if isinstance(schema, list) else []
    own = set(schema.get("properties", {})) if isinstance(schema, dict) else set()
    return own.union(*map(keys_of, children))


class Docs(Baking):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "examples" / "recipes", self.folder, dirs_exist_ok=True)
        shutil.copy(self.folder / "swamp-land.png", self.folder / "land.png")

    def run_line(self, line: str) -> None:
        command = line.split(" #")[0].strip()
        if command.startswith("eddyline view") and "--screenshot" not in command:
            command += " --window 160x100 --screenshot shot.png"
        if command.startswith("eddyline bench") and "--sizes" not in command:
            command += " --sizes 16" + ("" if "--only" in command else " --only crests")
        if command not in RUN_ELSEWHERE:
            path = f"PATH={BINARY.parent}{os.pathsep}{os.environ['PATH']}"
            self.run_in_folder("env", path, f"HOME={self.folder}", "bash", "-o", "pipefail", "-c", command)

    def test_the_pages(self) -> None:
        for page in PAGES:
            for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
                with self.subTest(page=page.name, block=text):
                    if language == "toml" and "[dependencies]" not in text:
                        name = text.splitlines()[0].removeprefix("# ")
                        jsonschema.validate(tomllib.loads(text), SCHEMA)
                        (self.folder / name).write_text(text)
                        self.assertIn(f" {name}", page.read_text().replace(text, ""), "no command bakes it")
                    for line in text.splitlines() if language == "sh" else []:
                        if not line.startswith(("cargo ", "scripts/", "python ")):
                            self.run_line(line)

    def test_the_help(self) -> None:
        (self.folder / ".local/share/bash-completion/completions").mkdir(parents=True)
        listing = self.run_in_folder(BINARY, "--help").stdout.split("Commands:")[1].split("Options:")[0]
        for command in [line.split()[0] for line in listing.strip().splitlines() if not line.startswith("  help")]:
            self.run_line(self.run_in_folder(BINARY, command, "--help").stdout.split("Example: ")[1])
            self.assertIn(f"`{command}", (ROOT / "docs" / "command-line.md").read_text())

    def test_the_schema(self) -> None:
        for folder in ("examples", "src", "studio/examples", "tests"):
            for recipe in (ROOT / folder).rglob("*.toml"):
                if recipe.name in ("keys.toml", "rustfmt.toml"):
                    continue
                jsonschema.validate(tomllib.loads(recipe.read_text()), SCHEMA)
        for mistake in ("noise.octave = 3", "noise.style = 'puffy'", "flow.inlet = [{ circle = { radius = 1 } }]"):
            self.assertRaises(jsonschema.ValidationError, jsonschema.validate, tomllib.loads(mistake), SCHEMA)
        words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", (ROOT / "docs" / "recipes.md").read_text()))))
        self.assertEqual(keys_of(SCHEMA) - words, set(), "keys that the reference lacks")

    def test_the_links(self) -> None:
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
                path = page.parent / target if target else page
                self.assertTrue(path.exists(), f"{page.name}: {target}")
                headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE) if anchor else [""]
                self.assertIn(anchor, [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings], page.name)


if __name__ == "__main__":
    main()
