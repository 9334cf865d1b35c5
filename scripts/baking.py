"""What the checks by outside readers share. Each takes the binary as its argument; scripts/test runs them."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from PIL import Image

BINARY = Path(sys.argv[1]).resolve()
ROOT = Path(__file__).resolve().parent.parent
NODE_MODULES = ROOT / "target" / "tools" / "node_modules"


class Baking(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_in_folder(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stdout}\n{done.stderr}")
        return done

    def bake(self, line: str) -> str:
        """Gives the messages. A recipe that is not in the folder is one of the examples."""
        examples = ROOT / "examples" / "recipes"
        words = [
            examples / word if word.endswith(".toml") and not (self.folder / word).exists() else word
            for word in line.split()
        ]
        return self.run_in_folder(BINARY, *words).stderr

    def node(self, module: str, *arguments: str) -> Any:
        """Runs a module beside the installed packages, and gives the JSON that it prints."""
        if not (self.folder / "node_modules").exists():
            (self.folder / "node_modules").symlink_to(NODE_MODULES)
        return json.loads(self.run_in_folder("node", "--input-type=module", "--eval", module, *arguments).stdout)

    def read(self, name: str) -> Any:
        path = self.folder / name
        if path.suffix == ".json":
            return json.loads(path.read_text())
        if path.suffix == ".npy":
            return np.load(path)
        if path.suffix == ".exr":
            return {name: it.pixels for name, it in OpenEXR.File(str(path), separate_channels=True).channels().items()}
        with Image.open(path) as image:
            self.assertFalse({"gamma", "srgb", "icc_profile"} & set(image.info), "a colour-space chunk")
            return np.array(image)

    def rgb(self, name: str) -> Any:
        channels = self.read(name)
        return np.dstack([channels[channel] for channel in "RGB"])


def main(cases: list[type[unittest.TestCase]] | None = None) -> None:
    """Runs `cases`, or all in the script. CHECK_ONLY is a pattern that narrows them by name."""
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{os.environ.get('CHECK_ONLY', '')}*"]
    suites = map(loader.loadTestsFromTestCase, cases) if cases else loader.loadTestsFromModule(sys.modules["__main__"])
    result = unittest.TextTestRunner().run(unittest.TestSuite(suites))
    sys.exit(not (result.wasSuccessful() and result.testsRun))
